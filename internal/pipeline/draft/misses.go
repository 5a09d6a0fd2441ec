package draft

import (
	"errors"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/project"
)

// Miss is a setting that is meant for some stack, or some part of one, and has found none. In another environment it may.
type Miss struct {
	// Setting is the same in every environment.
	Setting string
	*diag.Diagnostic
}

// Unmatched returns the entries of the project file that are meant for none of some stacks.
func Unmatched(drafts []Draft, p *project.Project, formerNames map[string][]string) (misses []Miss) {
	names := Names(drafts)
	for _, e := range p.Unmatched(project.Roster{Names: names, Former: formerNames}) {
		warning := diag.Warningf(e.Where, "%s: no stack matches %q", e.Section, e.Pattern).WithFix("%s", diag.Choices(e.Pattern, names))
		misses = append(misses, Miss{Setting: e.Section + " " + e.Pattern, Diagnostic: warning})
	}
	return misses
}

// Names lists the stacks'.
func Names(drafts []Draft) (names []string) {
	for _, d := range drafts {
		names = append(names, d.Name)
	}
	return names
}

// Raise reports the misses that are warnings, and returns those that are errors.
func Raise(misses []Miss, report func(*diag.Diagnostic)) error {
	var errs []error
	for _, m := range misses {
		if m.Severity != diag.Error {
			report(m.Diagnostic)
		} else if !slices.Contains(errs, error(m.Diagnostic)) {
			errs = append(errs, m.Diagnostic)
		}
	}
	return errors.Join(errs...)
}
