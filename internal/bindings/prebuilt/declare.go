package prebuilt

import (
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/pin"
	"github.com/tfsynth/tfsynth/internal/pipeline/render"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// Versions returns those of the imported packages' providers.
func (u *Use) Versions() lock.Entries {
	versions := lock.Entries{}
	for _, p := range u.Imported() {
		address, _ := addr.ParseProvider(p.Provider.Source) // Declare reports a bad one
		versions[address] = lock.Entry{Version: p.Provider.Version}
	}
	return versions
}

// Declare returns the project with the providers of the imported packages, declared so that some stacks stay as they are.
func (u *Use) Declare(stacks []render.Rendered) (*project.Project, error) {
	if len(u.Imported()) == 0 {
		return u.project, nil
	}
	p, err := u.language.settled()
	if err != nil {
		return nil, err
	}
	for _, imported := range u.Imported() {
		if p, err = declare(p, imported, stacks); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func declare(p *project.Project, imported Package, stacks []render.Rendered) (*project.Project, error) {
	built := imported.Provider
	parsed, err := project.ParseProvider(built.Source)
	if err != nil {
		return nil, diag.Locate(imported.Name, err)
	}
	d := project.Declaration{List: project.ProvidersKey, Index: -1, Source: built.Source}
	if parsed.Name != built.Name {
		d.Name = built.Name
	}
	pins, spellings := usesOf(built.Name, stacks)
	switch existing := p.ProviderNamed(built.Name); {
	case existing == nil:
		d.Constraint = constraintFor(built.Version, pins)
	case existing.Address.Short() != parsed.Address.Short():
		const message = "the name %q means %s, and in %s it means %s"
		return nil, diag.Errorf(existing.Where, message, built.Name, existing.Source, imported.Name, built.Source).
			WithFix("rename this entry")
	case existing.Typed == built.Source || spellings[existing.Typed]:
		return p, nil
	default: // the bindings write the source as the entry spells it
		d.Index = existing.Index
		d.Constraint = existing.Constraint.String()
		d.Anew = true
	}
	return p.With(d)
}

// usesOf returns what some stacks write for a provider's local name: the versions, and the sources.
func usesOf(name string, stacks []render.Rendered) (pins []pin.Pin, spellings map[string]bool) {
	spellings = map[string]bool{}
	for _, s := range stacks {
		spellings[s.Required().Get(name, "source").Str()] = true
		for _, p := range s.Decision.Providers {
			if p.Name == name {
				pins = append(pins, p)
			}
		}
	}
	return pins, spellings
}

// constraintFor leaves an upgrade room, from a version to the end of its major one.
// It gives up each bound that a policy would write, since none was written so far.
func constraintFor(version pinning.Version, pins []pin.Pin) string {
	major, _, _ := strings.Cut(version.String(), ".")
	ofMajor, _ := pinning.Parse(pinning.Provider, "~> "+major+".0") // it is a number
	constraint := ofMajor.WithFloor(version)
	for _, p := range pins {
		written, _ := pinning.Parse(pinning.Provider, p.Written)
		if written.Floor().Compare(version) < 0 && p.FollowsDeclaration {
			return ""
		}
		if written.Exact().IsZero() {
			constraint = ">= " + version.String()
		}
	}
	return constraint
}
