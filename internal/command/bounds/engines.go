package bounds

import (
	"errors"
	"path"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/history"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/pinning"
)

// EngineFloor is what a stack or a folder needs of one engine, and what it asks for.
type EngineFloor struct {
	Tofu bool
	uses []history.Use
	// Own are its required_version constraints. Admitted also has those of its child modules.
	Own      []Required
	admitted pinning.Constraint
}

// Required is a required_version.
type Required struct {
	Constraint pinning.Constraint
	Where      string
	// literal is where it can be edited, in a module's files. An app's has neither.
	literal summary.Literal
	in      *summary.Module
}

// FloorOfFolder reads the files that an engine would.
func FloorOfFolder(f validate.HandWritten, tofu bool) (EngineFloor, error) {
	floor := EngineFloor{Tofu: tofu}
	own, err := floor.add(summary.Files(f.Dir, f.Label, tofu))
	floor.Own = own
	return floor, errors.Join(err, floor.addChildren(f.Children))
}

// FloorOfStack is for the stack as it would be written.
func FloorOfStack(s validate.Subject, tofu bool) (EngineFloor, error) {
	floor := EngineFloor{Tofu: tofu, admitted: s.Set.Engine.Constraint}
	where := func(keys []string, _ *jsondoc.Node) string { return s.PositionOf(keys...) }
	var errs []error
	for _, doc := range []*jsondoc.Node{s.Doc, s.Versions} {
		blocks, err := config.NewReader(tofu, nil).JSON(s.Where(nil), doc.InOrder(), where)
		floor.uses = append(floor.uses, history.In(blocks)...)
		errs = append(errs, err)
	}
	own, err := floor.add(s.User.Files)
	floor.Own = append(requiredByStack(s), own...)
	return floor, errors.Join(append(errs, err, floor.addChildren(s.Children))...)
}

func requiredByStack(s validate.Subject) []Required {
	term := s.Set.Engine
	if term.Constraint.IsZero() {
		return nil
	}
	if term.Origin.Kind != require.InStack {
		return []Required{{Constraint: term.Constraint, Where: term.Origin.Where}}
	}
	if s.Kind == stack.Plain {
		if m, err := summary.Load([]config.File{{Path: s.Source, Name: s.Label}}); err == nil && len(m.RequiredVersions()) > 0 {
			required, _ := requiredIn(m) // it has been read before
			return required
		}
	}
	return []Required{{Constraint: term.Constraint, Where: s.PositionOf(grammar.Terraform, grammar.RequiredVersion)}}
}

func (f *EngineFloor) addChildren(children modtree.Reached) error {
	var errs []error
	for _, m := range children.All {
		if len(m.Files) > 0 {
			_, err := f.add(summary.Files(filepath.Dir(m.Files[0].Path), path.Dir(m.Files[0].Name), f.Tofu))
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// add takes in a module, and returns what that requires.
func (f *EngineFloor) add(files []config.File) ([]Required, error) {
	uses, err := history.InFiles(files, f.Tofu)
	if err != nil {
		return nil, err
	}
	f.uses = append(f.uses, uses...)
	m, _ := summary.Load(files) // what is wrong with it has no bearing on this
	required, err := requiredIn(m)
	for _, r := range required {
		f.admitted = f.admitted.And(r.Constraint)
	}
	return required, err
}

func requiredIn(m *summary.Module) (all []Required, _ error) {
	for _, literal := range m.RequiredVersions() {
		c, err := pinning.Parse(pinning.Module, literal.Text)
		if err != nil {
			return nil, diag.Errorf(literal.Where, "%s: %v", grammar.RequiredVersion, err)
		}
		all = append(all, Required{Constraint: c, Where: literal.Where, literal: literal, in: m})
	}
	return all, nil
}

// Joined returns the floor of several stacks together. It has no constraints.
func Joined(floors []EngineFloor) EngineFloor {
	joined := EngineFloor{Tofu: floors[0].Tofu}
	for _, f := range floors {
		joined.uses = append(joined.uses, f.uses...)
	}
	return joined
}

// since returns no version for a part that the engine does not have.
func (f EngineFloor) since(u history.Use) pinning.Version {
	text := u.Terraform
	if f.Tofu {
		text = u.OpenTofu
	}
	v, _ := pinning.ParseVersion(text)
	return v
}

// Needs returns the parts that the engine lacks, or else those that came last, each once. The version is theirs.
func (f EngineFloor) Needs() (last pinning.Version, parts []history.Use) {
	for _, u := range f.uses {
		if last = slices.MaxFunc([]pinning.Version{last, f.since(u)}, pinning.Version.Compare); f.since(u).IsZero() {
			last = pinning.Version{}
			break
		}
	}
	for _, u := range f.uses {
		isListed := slices.ContainsFunc(parts, func(listed history.Use) bool { return listed.Part == u.Part })
		if f.since(u) == last && !isListed {
			parts = append(parts, u)
		}
	}
	return last, parts
}

// Oldest returns the first release that has all that is in use, if there is one.
func (f EngineFloor) Oldest() pinning.Version {
	last, parts := f.Needs()
	if last.IsZero() && len(parts) > 0 {
		return last
	}
	first, _ := pinning.ParseVersion(map[bool]string{false: grammar.FirstTerraform, true: grammar.FirstOpenTofu}[f.Tofu])
	return slices.MaxFunc([]pinning.Version{first, last}, pinning.Version.Compare)
}

// Declared is its Own constraints together.
func (f EngineFloor) Declared() (declared pinning.Constraint) {
	for _, r := range f.Own {
		declared = declared.And(r.Constraint)
	}
	return declared
}

// IsTooLow reports whether a required_version lets in a release that lacks something. For OpenTofu that may be one of the
// Terraform that it comes from.
func (f EngineFloor) IsTooLow() bool { return len(f.Own) > 0 && f.admitsOlder(f.admitted) }

func (f EngineFloor) admitsOlder(c pinning.Constraint) bool {
	last, _ := f.Needs()
	older, err := pinning.Parse(pinning.Module, "< "+last.String())
	return err == nil && c.And(older).Satisfiable()
}
