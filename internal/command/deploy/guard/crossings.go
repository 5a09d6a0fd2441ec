package guard

import (
	"errors"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// Arrivals has, by stack, the protected resources that come to it from a stack which is not chosen.
type Arrivals map[string][]refactor.Crossing

// Crossings stops an apply before one stack makes a second of something protected, or another destroys the first.
// A plan is told of those that leave a stack which it does not look at.
func Crossings(f Facts) (Arrivals, error) {
	r := f.Request
	isPartialPlan := r.Action == request.Plan && len(f.Graph.Order) < len(f.Stacks)
	if r.Action != request.Apply && !isPartialPlan || r.RefreshOnly || r.Destroying || len(f.Stacks) < 2 {
		return nil, nil
	}
	if !slices.ContainsFunc(f.Stacks, f.hasProtectedAstray) {
		return nil, nil
	}
	protection := map[string]refactor.Protection{}
	for _, s := range f.Stacks {
		protection[s.Name] = refactor.NewProtection(f.protectedIn(s))
	}
	arrivals := Arrivals{}
	var errs []error
	for _, s := range f.Stacks {
		crossings, err := f.leaving(s)
		var endangered []string
		for _, c := range crossings {
			to := f.Stacks.Named(c.ToStack)
			isProtected := protection[s.Name].Covers(c.From) || protection[to.Name].Covers(c.To)
			switch {
			case !c.Named || !isProtected || !s.Chosen && !to.Chosen:
			case r.Action == request.Apply:
				endangered = append(endangered, c.From)
			case !s.Chosen:
				arrivals[to.Name] = append(arrivals[to.Name], c)
			}
		}
		if len(endangered) > 0 {
			err = f.protectedError(s, endangered)
		}
		errs = append(errs, diag.Locate(s.Where(), err))
	}
	return arrivals, errors.Join(errs...)
}

func (f Facts) isUsable(s *target.Stack) bool { return !s.IsModule && !f.InitFailed[s.Name] }

func (f Facts) protectedIn(s *target.Stack) []string {
	if !f.isUsable(s) {
		return nil
	}
	return slices.Concat(s.Config.Protected, s.History.Protected)
}

// hasProtectedAstray reports whether a protected resource is in a stack's state but not declared there, or the other way round.
func (f Facts) hasProtectedAstray(s *target.Stack) bool {
	protected := f.protectedIn(s)
	isUndeclared := func(address string) bool { return !s.Config.Declares(addr.TopOf(address)) }
	// Reading a stack that is not chosen may take settings that this run does not have.
	if len(protected) == 0 || !s.Chosen && !slices.ContainsFunc(protected, isUndeclared) {
		return false
	}
	snapshot, err := f.StateOf(s.Name)
	holds := refactor.Holder(snapshot)
	return err != nil || slices.ContainsFunc(protected, func(address string) bool { return holds(address) == isUndeclared(address) })
}

// leaving finds what goes from a stack to another, without a plan.
func (f Facts) leaving(s *target.Stack) ([]refactor.Crossing, error) {
	if !f.isUsable(s) || !s.Chosen && f.Request.IgnoreMissing {
		return nil, nil
	}
	snapshot, err := f.StateOf(s.Name)
	if err != nil && s.Chosen {
		return nil, err
	}
	return refactor.InState(s.Name, snapshot, s.Config.Declared(), s.Document()).Crossings(f.neighboursOf(s)), nil
}

func (f Facts) neighboursOf(s *target.Stack) (neighbours []refactor.Neighbour) {
	for _, other := range f.Stacks {
		if other.Name == s.Name || !f.isUsable(other) {
			continue
		}
		neighbours = append(neighbours, refactor.Neighbour{
			Name:     other.Name,
			Declared: other.Config.Declared(),
			Document: other.Document,
			Protects: func(address string) bool {
				isInside := func(protected string) bool { return addr.Within(protected, address) }
				return slices.ContainsFunc(f.protectedIn(s), isInside) || slices.ContainsFunc(f.protectedIn(other), isInside)
			},
			State: func() (state.Snapshot, bool) {
				snapshot, err := f.StateOf(other.Name)
				return snapshot, err == nil
			},
		})
	}
	return neighbours
}
