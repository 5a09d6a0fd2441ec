package glob

import (
	"errors"

	"github.com/tfsynth/tfsynth/internal/diag"
)

// Select returns the set of stacks that the patterns choose; no patterns choose all.
// A pattern that matches nothing is an error.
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
	return chosen, errors.Join(errs...)
}
