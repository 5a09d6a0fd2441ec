package bounds

import (
	"errors"
	"path"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/history"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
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
	// literal is where it can be edited, and digest that of the file. An app's has neither.
	literal summary.Literal
	digest  string
}

func requiredAt(literal summary.Literal) (Required, error) {
	c, err := pinning.Parse(pinning.Module, literal.Text)
	if err != nil {
		return Required{}, diag.Errorf(literal.Where, "%s: %v", grammar.RequiredVersion, err)
	}
	digest, err := fsutil.DigestFile(literal.File.Path)
	return Required{Constraint: c, Where: literal.Where, literal: literal, digest: digest}, err
}

// FloorOfFolder reads the files that an engine would.
func FloorOfFolder(f validate.HandWritten, tofu bool) (floor EngineFloor, err error) {
	floor.Tofu = tofu
	floor.Own, err = floor.addFolder(f.Dir, f.Label)
	return floor, errors.Join(err, floor.addChildren(f.Children))
}

// FloorOfStack is for the stack as it would be written.
func FloorOfStack(s validate.Subject, tofu bool) (EngineFloor, error) {
	floor := EngineFloor{Tofu: tofu, admitted: s.Set.Engine.Constraint}
	carried := func(ref fileref.Ref) (files []config.File) {
		for _, file := range s.Files {
			if file.Kind == filetree.File && ref.Means(file.Name) {
				files = append(files, config.File{Path: file.Source, Name: file.Name})
			}
		}
		return append(files, history.InFolder(s.Folder, s.FolderLabel)(ref)...)
	}
	reader := config.NewReader(tofu, nil)
	blocks, err := reader.JSON(s.Where(nil), s.Doc.InOrder(), nil)
	versions, invalid := reader.JSON(s.Where(nil), s.Versions.InOrder(), nil)
	floor.uses = history.In(append(blocks, versions...), carried)
	for i, u := range floor.uses {
		if s.Kind != stack.Plain && u.Block[0] != "" {
			floor.uses[i].Where = s.PositionOf(u.Block...) // the lines of an app's output mean nothing to its author
		}
	}
	beside, unread := floor.add(s.User.Files, carried)
	floor.Own = append(requiredByStack(s), beside...)
	return floor, errors.Join(err, invalid, unread, floor.addChildren(s.Children))
}

func requiredByStack(s validate.Subject) []Required {
	term := s.Set.Engine
	switch {
	case term.Constraint.IsZero():
		return nil
	case term.Origin.Kind != require.InStack:
		return []Required{{Constraint: term.Constraint, Where: term.Origin.Where}}
	case s.Kind == stack.Plain:
		doc, _ := textfile.ReadObject(s.Source, s.Label, textfile.MaxStack) // it has been read before
		if n := doc.Get(grammar.Terraform, grammar.RequiredVersion); n.Is(jsondoc.String) {
			file := config.File{Path: s.Source, Name: s.Label}
			literal := summary.Literal{Text: n.Text, Where: s.Where(n), File: file, Start: int(n.Start), End: int(n.End)}
			if r, err := requiredAt(literal); err == nil {
				return []Required{r}
			}
		}
	}
	return []Required{{Constraint: term.Constraint, Where: s.PositionOf(grammar.Terraform, grammar.RequiredVersion)}}
}

func (f *EngineFloor) addChildren(children modtree.Reached) error {
	var errs []error
	for _, m := range children.All {
		if len(m.Files) > 0 {
			_, err := f.addFolder(filepath.Dir(m.Files[0].Path), path.Dir(m.Files[0].Name))
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func (f *EngineFloor) addFolder(dir, label string) ([]Required, error) {
	files := summary.Files(dir, label, f.Tofu)
	if len(files) == 0 {
		files = summary.Files(dir, label, true) // which Terraform then lacks the means to read
	}
	return f.add(files, history.InFolder(dir, label))
}

// add takes in a module, and returns what that requires.
func (f *EngineFloor) add(files []config.File, locate history.Locate) (required []Required, _ error) {
	uses, err := history.InFiles(files, f.Tofu, locate)
	if err != nil {
		return nil, err
	}
	f.uses = append(f.uses, uses...)
	m, _ := summary.Load(files) // what is wrong with it has no bearing on this
	for _, literal := range m.RequiredVersions() {
		r, err := requiredAt(literal)
		if err != nil {
			return nil, err
		}
		f.admitted = f.admitted.And(r.Constraint)
		required = append(required, r)
	}
	return required, nil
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
		since := f.since(u)
		if since.IsZero() {
			last = since
			break
		}
		last = slices.MaxFunc([]pinning.Version{last, since}, pinning.Version.Compare)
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
	earliest := grammar.FirstTerraform
	if f.Tofu {
		earliest = grammar.FirstOpenTofu
	}
	first, _ := pinning.ParseVersion(earliest)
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
