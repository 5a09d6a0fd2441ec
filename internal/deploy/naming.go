package deploy

import (
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/refactor"
)

// Naming no stack means all of them. That must never be what makes a run destroy more than was meant.

func (r *run) requireNameToDestroy() error {
	if r.action != Destroy || len(r.Stacks) > 0 || len(r.chosen) < 2 {
		return nil
	}
	return diag.Errorf("", "destroy needs to be told which stacks, since there are several: %s", strings.Join(names(r.chosen), ", ")).
		WithFix("name them, or pass '*' for all")
}

// requireNameForAddresses needs the stacks initialised, since one may have an address only in its state.
func (r *run) requireNameForAddresses() error {
	if len(r.Stacks) > 0 || len(r.chosen) < 2 {
		return nil
	}
	var errs []error
	for _, address := range slices.Concat(r.Targets, r.Replace) {
		var owners []string
		for _, t := range r.chosen {
			has, err := t.has(address)
			if err != nil {
				return diag.Locate("stack "+t.name, err)
			}
			if has {
				owners = append(owners, t.name)
			}
		}
		if len(owners) > 1 {
			errs = append(errs, diag.Errorf("", "several stacks have %s: %s", address, strings.Join(owners, ", ")).
				WithFix("name the stack that is meant, or pass '*' for all"))
		}
	}
	return errors.Join(errs...)
}

func (t *target) has(address string) (bool, error) {
	if t.config.Declares(refactor.TopOf(address)) {
		return true, nil
	}
	if t.initErr != nil {
		return false, nil //nolint:nilerr // it will not be planned
	}
	snapshot, err := t.snapshot()
	return refactor.Holder(snapshot)(address), err
}
