package glob

import (
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
)

// Select returns the set of stacks that the patterns choose; no patterns choose all.
// A pattern that matches nothing is an error. So is one that brings back what a "!" leaves out, unless it does so by name.
func Select(patterns, stacks []string) (map[string]bool, error) {
	if len(patterns) == 0 && len(stacks) > 0 {
		patterns = []string{"*"}
	}
	chosen := map[string]bool{}
	var errs []error
	for _, pattern := range patterns {
		matched := Filter(pattern, stacks)
		if len(matched) == 0 {
			errs = append(errs, diag.Errorf("", "no stack matches %q", pattern).WithFix("%s", diag.Choices(pattern, stacks)))
		}
		for _, name := range matched {
			chosen[name] = true
		}
	}
	return chosen, errors.Join(append(errs, checkExclusions(patterns, stacks, chosen))...)
}

// checkExclusions catches `destroy '!prod' '!qa'`. Patterns add up, as they do for CDKTF, so that would be every stack.
func checkExclusions(patterns, stacks []string, chosen map[string]bool) error {
	for _, pattern := range patterns {
		excluded, negated := strings.CutPrefix(pattern, "!")
		if !negated || slices.Contains(stacks, pattern) {
			continue
		}
		for _, name := range Filter(excluded, stacks) {
			if chosen[name] && !slices.Contains(patterns, name) {
				return diag.Errorf("", "%q leaves out stack %s, but another pattern chooses it", pattern, name).
					WithFix("patterns add up, so say it in one, such as '!{a,b}' or 'prod-{a,b}'")
			}
		}
	}
	return nil
}

// CheckSpared is for a command that changes infrastructure. It refuses a "!" that leaves out nothing, as a misspelt one would.
func CheckSpared(patterns, stacks []string) error {
	var errs []error
	for _, pattern := range patterns {
		excluded, negated := strings.CutPrefix(pattern, "!")
		if negated && len(Filter(pattern, stacks)) == len(stacks) && !slices.Contains(stacks, pattern) {
			errs = append(errs, diag.Errorf("", "%q leaves out no stack", pattern).WithFix("%s", diag.Choices(excluded, stacks)))
		}
	}
	return errors.Join(errs...)
}
