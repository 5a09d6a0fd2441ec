package require

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/pinning"
)

// FromFolder reads Terraform files that people wrote. Kind says whose they are. The set is of use even with an error.
func FromFolder(m *summary.Module, kind OriginKind, e Engine) (*Set, error) {
	s := &Set{}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(m.Requirements)) {
		p, err := folderProvider(name, m.Requirements[name], kind)
		if err != nil {
			errs = append(errs, diag.Locate(m.Requirements[name].Where, fmt.Errorf("provider %s: %w", name, err)))
		} else if p.Address != addr.BuiltIn {
			p.Address = p.Address.On(e.Host())
			s.Providers = append(s.Providers, p)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Calls)) {
		c, err := folderCall(name, m.Calls[name], kind, e)
		errs = append(errs, err)
		s.Calls = append(s.Calls, c)
	}
	if b := m.Backend; b != nil {
		s.Backends = []Backend{{
			Backend:  state.Backend{Type: b.Type, Config: b.Config},
			Origin:   Origin{kind, b.Where},
			Replaces: b.Override,
		}}
	}
	return s, errors.Join(errs...)
}

func folderCall(name string, call *summary.Call, kind OriginKind, e Engine) (Call, error) {
	c := Call{Name: name, Where: call.Where, Source: addr.Module{Source: call.Source}, Version: call.Version}
	c.Computed = call.Computed || call.Source == ""
	source, _ := addr.ParseModule(call.Source) // only a tfr:// source fails, and the engines refuse every one
	if c.Computed || !source.IsRegistry() || source.Source != call.Source {
		return c, nil
	}
	c.Source = source
	if call.Version == "" {
		return c, nil
	}
	constraint, err := parseVersion(e.ModuleDialect(), jsondoc.NewString(call.Version), c.Where, "the version of module "+name)
	c.Declared = Terms{{Constraint: constraint, Origin: Origin{Kind: kind, Where: c.Where}}}
	return c, err
}

func folderProvider(name string, entry *summary.Requirement, kind OriginKind) (p Provider, err error) {
	p = Provider{Name: name, Address: addr.Implied(name), Aliases: entry.Aliases, Implied: entry.Implied}
	if entry.Source != "" {
		if p.Address, err = addr.ParseProvider(entry.Source); err != nil {
			return p, err
		}
	}
	for _, literal := range entry.Constraints {
		c, err := pinning.Parse(pinning.Provider, literal.Text)
		if err != nil {
			return p, err
		}
		p.Declared = append(p.Declared, Term{c, Origin{kind, literal.Where}})
	}
	if len(p.Declared) == 0 {
		p.Declared = Terms{{Origin: Origin{kind, entry.Where}}}
	}
	return p, nil
}

// Unevaluated warns of a call that cannot be followed.
func (c Call) Unevaluated() *diag.Diagnostic {
	const message = "module %s has a source or version that is not a literal, so neither it nor the providers that it needs are locked"
	return diag.Warningf(c.Where, message, c.Name)
}
