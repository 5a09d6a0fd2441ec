package guard

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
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
	neighbours := f.neighbours()
	if !slices.ContainsFunc(neighbours, func(n refactor.Neighbour) bool { return !n.Protection().IsEmpty() }) {
		return nil, nil
	}
	// Reading a stack that is not chosen takes time, and perhaps settings that this run does not have.
	looksAtAll := !r.IgnoreMissing && slices.ContainsFunc(f.Stacks, f.hasProtectedAstray)
	arrivals := Arrivals{}
	var errs []error
	for _, s := range f.Stacks {
		if !f.isUsable(s) || !looksAtAll && !s.Chosen || s.Chosen && r.Action != request.Apply {
			continue
		}
		crossings, err := f.leaving(s, neighbours)
		crossings = slices.DeleteFunc(crossings, func(c refactor.Crossing) bool {
			return !c.IsProtected || !s.Chosen && !f.Stacks.Named(c.ToStack).Chosen
		})
		if r.Action == request.Apply && len(crossings) > 0 {
			errs = append(errs, diag.Locate(s.Where(), f.crossingError(s, crossings)))
			continue
		}
		for _, c := range crossings {
			if !c.IsByName { // which may as well be a rename in a stack that has no plan to show it
				arrivals[c.ToStack] = append(arrivals[c.ToStack], c)
			}
		}
		errs = append(errs, diag.Locate(s.Where(), err))
	}
	return arrivals, errors.Join(errs...)
}

// crossingError is nil unless one of them is protected.
func (f Facts) crossingError(s *target.Stack, crossings []refactor.Crossing) error {
	var addresses, details []string
	for _, c := range crossings {
		if c.IsProtected {
			addresses = append(addresses, c.From)
			details = append(details, c.String())
		}
	}
	if len(addresses) == 0 {
		return nil
	}
	return f.protectedError(s, addresses).WithDetail(strings.Join(details, "\n")).
		WithFix("%s to see how to keep it; to destroy it on purpose, run `%s`", refactorFix, f.destroyCommand(s, "ADDRESS"))
}

func (f Facts) isUsable(s *target.Stack) bool { return !s.IsModule && !f.InitFailed[s.Name] }

// protectedIn lists what a stack protects or did, at the addresses that its moves lead to.
func protectedIn(s *target.Stack) (addresses []string) {
	for _, address := range slices.Concat(s.ProtectedAsWritten(), s.History.Protected) {
		addresses = append(addresses, s.Config.AfterMoves(address))
	}
	return sorted.Set(addresses)
}

// hasProtectedAstray reports whether a protected resource is in a stack's state but not declared there, or the other way round.
func (f Facts) hasProtectedAstray(s *target.Stack) bool {
	protected := protectedIn(s)
	isUndeclared := func(address string) bool { return !s.Config.AccountsFor(addr.TopOf(address)) }
	if !f.isUsable(s) || len(protected) == 0 {
		return false
	}
	if slices.ContainsFunc(protected, isUndeclared) {
		return true
	}
	if !s.Chosen {
		return false
	}
	snapshot, err := f.StateOf(s.Name)
	holds := refactor.Holder(snapshot)
	return err != nil || slices.ContainsFunc(protected, func(address string) bool { return !holds(addr.TopOf(address)) })
}

// leaving finds what goes from a stack to another, without a plan.
func (f Facts) leaving(s *target.Stack, neighbours []refactor.Neighbour) ([]refactor.Crossing, error) {
	snapshot, err := f.StateOf(s.Name)
	if err != nil && s.Chosen {
		return nil, err
	}
	var dropped []string
	if s.Chosen { // and so has its modules installed
		dropped = s.Unaccounted(s.History.Protected)
	}
	return crossingsOf(refactor.InState(s.Name, snapshot, s.Config, dropped), s, neighbours), nil
}

func crossingsOf(found refactor.Findings, s *target.Stack, all []refactor.Neighbour) []refactor.Crossing {
	others := slices.DeleteFunc(slices.Clone(all), func(n refactor.Neighbour) bool { return n.Name == s.Name })
	return found.Crossings(refactor.NewProtection(protectedIn(s)), others)
}

func (f Facts) neighbours() (all []refactor.Neighbour) {
	for _, s := range f.Stacks {
		if !f.isUsable(s) {
			continue
		}
		all = append(all, refactor.Neighbour{
			Name:       s.Name,
			Config:     s.Config,
			Document:   s.Document,
			Protection: sync.OnceValue(func() refactor.Protection { return refactor.NewProtection(protectedIn(s)) }),
			State: func() (state.Snapshot, bool) {
				snapshot, err := f.StateOf(s.Name)
				return snapshot, err == nil
			},
		})
	}
	return all
}
