package deploy

import (
	"errors"
	"slices"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/refactor"
)

// checkCrossings stops an apply before one stack makes a second of something protected, or another destroys the first.
// A plan is told of those that leave a stack which it does not look at.
func (r *run) checkCrossings() error {
	isPartialPlan := r.action == Plan && len(r.chosen) < len(r.all)
	if r.action != Apply && !isPartialPlan || r.RefreshOnly || r.Destroying || len(r.all) < 2 {
		return nil
	}
	protected := map[string][]string{}
	for _, t := range r.all {
		if own := slices.Concat(t.config.Protected, r.trails[t.name].Protected); len(own) > 0 && t.initErr == nil && !t.module {
			protected[t.name] = own
		}
	}
	if !r.mayHaveCrossed(protected) {
		return nil
	}
	protection := map[string]refactor.Protection{}
	for name, resources := range protected {
		protection[name] = refactor.NewProtection(resources)
	}
	var errs []error
	for _, t := range r.all {
		crossings, err := r.leaving(t)
		var endangered []string
		for _, c := range crossings {
			to := r.named(c.ToStack)
			switch isProtected := protection[t.name].Covers(c.From) || protection[to.name].Covers(c.To); {
			case !c.Named || !isProtected || !t.chosen && !to.chosen:
			case r.action == Apply:
				endangered = append(endangered, c.From)
			case !t.chosen:
				to.arriving = append(to.arriving, c)
			}
		}
		if len(endangered) > 0 {
			err = r.protectedError(t, endangered)
		}
		errs = append(errs, diag.Locate("stack "+t.name, err))
	}
	return errors.Join(errs...)
}

// leaving finds what goes from a stack to another, without a plan. One that is not chosen may need settings that this run lacks.
func (r *run) leaving(t *target) ([]refactor.Crossing, error) {
	if t.initErr != nil || t.module || !t.chosen && r.IgnoreMissing {
		return nil, nil //nolint:nilerr // a failed init is reported at the stack's turn
	}
	snapshot, err := t.snapshot()
	if err != nil && t.chosen {
		return nil, err
	}
	return refactor.InState(t.name, snapshot, t.declaredAddresses(), r.Out.Document(t.name)).Crossings(r.neighboursOf(t)), nil
}

// mayHaveCrossed reports whether a protected resource is in its stack's state but not declared there, or the other way round.
func (r *run) mayHaveCrossed(protected map[string][]string) bool {
	for _, t := range r.all {
		if len(protected[t.name]) == 0 {
			continue
		}
		isDeclared := func(address string) bool { return t.config.Declares(refactor.TopOf(address)) }
		if !t.chosen && !slices.ContainsFunc(protected[t.name], func(address string) bool { return !isDeclared(address) }) {
			continue // reading it may take settings that this run does not have
		}
		snapshot, err := t.snapshot()
		holds := refactor.Holder(snapshot)
		isAstray := func(address string) bool { return holds(address) != isDeclared(address) }
		if err != nil || slices.ContainsFunc(protected[t.name], isAstray) {
			return true
		}
	}
	return false
}
