package guard

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/project"
)

// Heirs stops a stack that has taken another's state under a new name, and would go without what is on file under the old one.
func Heirs(f Facts, gone []target.Gone) error {
	var errs []error
	for _, g := range gone {
		if g.Heir == "" || !f.Stacks.Named(g.Heir).Chosen || f.Moved.LastName(g.Name) != g.Name {
			continue
		}
		fix := fmt.Sprintf("if it was renamed, run `tfsynth refactor --move %s=%s`", g.Name, g.Heir)
		errs = append(errs, droppedEntries(f.Project.Dropped(f.Roster(), g.Name, g.Heir), g.Name, g.Heir, fix))
		if f.Moved.Mentions(g.Name) {
			const message = "has lines for stack %s, and stack %s would take that state without them"
			errs = append(errs, diag.Errorf(refactor.FileName, message, g.Name, g.Heir).WithFix("%s", fix))
		}
	}
	return errors.Join(errs...)
}

// Rename refuses to record a stack's new name if the project file would then give it less than it had.
func Rename(f Facts, from, to string) error {
	roster := f.Roster()
	roster.Former[to] = slices.Concat(roster.Former[from], []string{from})
	return droppedEntries(f.Project.Dropped(roster, from, to), from, to, "give "+to+" an entry of its own, or narrow this one")
}

func droppedEntries(entries []project.Entry, from, to, fix string) error {
	const message = "%s: %q is meant for stack %s, and stack %s would take that state without it"
	var errs []error
	for _, e := range entries {
		errs = append(errs, diag.Errorf(e.Where, message, e.Section, e.Pattern, from, to).WithFix("%s", fix))
	}
	return errors.Join(errs...)
}
