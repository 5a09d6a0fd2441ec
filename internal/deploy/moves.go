package deploy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/grammar"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/refactor"
	"github.com/tfsynth/tfsynth/internal/state"
	"github.com/tfsynth/tfsynth/internal/tfconfig"
)

// declaredAddresses lists the addresses of a stack's resources and module calls.
func (t *target) declaredAddresses() (addresses []string) {
	for address := range t.config.Resources {
		if strings.Count(address, ".") == 1 {
			addresses = append(addresses, address)
		}
	}
	for name := range t.config.Calls {
		addresses = append(addresses, grammar.Module+"."+name)
	}
	slices.Sort(addresses)
	return addresses
}

// protected lists what has prevent_destroy, and what had it when it was last declared. The stack must be initialised.
func (r *run) protected(t *target) []string {
	configs := map[string]*tfconfig.Module{"": t.config}
	now, earlier := slices.Clone(t.config.Protected), r.trails[t.name].Protected
	for _, installed := range t.data.Modules(t.folder) {
		prefix := installed.Address + "."
		wasProtected := slices.ContainsFunc(earlier, func(address string) bool { return strings.HasPrefix(address, prefix) })
		isCalled := t.config.Calls[strings.Split(prefix, ".")[1]] != nil
		if isCalled && (wasProtected || tfconfig.Mention(tfconfig.Files(installed.Dir, "", r.Engine.Tofu), "prevent_destroy")) {
			configs[prefix] = r.moduleIn(installed.Dir)
			for _, address := range configs[prefix].Protected {
				now = append(now, prefix+address)
			}
		}
	}
	var undeclared []string
	for _, address := range earlier {
		names := strings.Split(address, ".")
		own := strings.Join(names[max(0, len(names)-2):], ".")
		if config := configs[strings.TrimSuffix(address, own)]; config == nil || !config.Resources[own] {
			undeclared = append(undeclared, address)
		}
	}
	if len(undeclared) > 0 {
		now = append(now, refactor.Unaccounted(undeclared, r.Out.Document(t.name))...)
	}
	return slices.Compact(slices.Sorted(slices.Values(now)))
}

func (r *run) neighboursOf(t *target) (neighbours []refactor.Neighbour) {
	for _, other := range r.all {
		if other == t || other.module || other.initErr != nil {
			continue
		}
		neighbours = append(neighbours, refactor.Neighbour{
			Name: other.name, Declared: other.declaredAddresses(),
			Document: sync.OnceValue(func() *jsondoc.Node { return r.Out.Document(other.name) }),
			State: func() (state.Snapshot, bool) {
				snapshot, err := other.firstSnapshot()
				return snapshot, err == nil
			},
		})
	}
	return neighbours
}

// findMoves looks through a plan that destroys something.
func (r *run) findMoves(t *target, plan []byte) {
	t.found = refactor.InPlan(t.name, plan, func() *jsondoc.Node { return r.Out.Document(t.name) }, r.given)
	t.endangered = t.found.Endangered(r.trails[t.name].Protected)
	t.crossings = t.found.Crossings(r.neighboursOf(t))
}

const refactorFix = "run `tfsynth refactor`"

// notices are what a stack's plan does not say, though it may be why it destroys something.
func (t *target) notices() (lines []string) {
	for _, line := range t.found.Lines() {
		lines = append(lines, fmt.Sprintf("In stack %s, %s; %s to keep it.", t.name, line, refactorFix))
	}
	for _, c := range slices.Concat(t.crossings, t.arriving) {
		lines = append(lines, fmt.Sprintf("%s has probably moved from stack %s to stack %s; %s to see how to keep it.", c.From, c.FromStack, c.ToStack, refactorFix))
	}
	if unexplained := t.unexplained(); unexplained != nil {
		lines = append(lines, fmt.Sprintf("In stack %s, %s; %s.", t.name, unexplained.Message, unexplained.Fix))
	}
	return lines
}

// unexplained tells why apply will refuse a plan in which no move was found, and is nil if it will not.
func (t *target) unexplained() *diag.Diagnostic {
	if len(t.endangered) == 0 || len(t.found.Lines()) > 0 {
		return nil
	}
	return diag.Warningf("stack "+t.name, "%s had prevent_destroy and another of its type is new, so apply will not destroy it", strings.Join(t.endangered, ", ")).
		WithFix("%s with --move OLD=NEW if it has moved, or else `tfsynth destroy %s --target ADDRESS`", refactorFix, t.name)
}

func protectedError(t *target, addresses []string) error {
	return diag.Errorf("", "this would destroy %s, which prevent_destroy has protected, and it looks like a move", strings.Join(addresses, ", ")).
		WithFix("%s, with --move OLD=NEW if it does not find it; to destroy it on purpose, run `tfsynth destroy %s --target ADDRESS` first", refactorFix, t.name)
}

// checkCrossings stops an apply before one stack makes a second of something protected, or another destroys the first.
// A plan is told of those that leave a stack which it does not look at.
func (r *run) checkCrossings() error {
	isPartialPlan := r.action == Plan && len(r.chosen) < len(r.all)
	if r.action != Apply && !isPartialPlan || r.RefreshOnly || len(r.Targets) > 0 || len(r.all) < 2 {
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
	var errs []error
	for _, t := range r.all {
		crossings, err := r.leaving(t)
		var endangered []string
		for _, c := range crossings {
			to := r.named(c.ToStack)
			switch isProtected := covers(protected[t.name], c.From) || covers(protected[to.name], c.To); {
			case !c.Named || !isProtected || !t.chosen && !to.chosen:
			case r.action == Apply:
				endangered = append(endangered, c.From)
			case !t.chosen:
				to.arriving = append(to.arriving, c)
			}
		}
		if len(endangered) > 0 {
			err = protectedError(t, endangered)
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
	snapshot, err := t.firstSnapshot()
	if err != nil && t.chosen {
		return nil, err
	}
	return refactor.InState(t.name, snapshot, t.declaredAddresses(), r.Out.Document(t.name)).Crossings(r.neighboursOf(t)), nil
}

func covers(protected []string, address string) bool {
	return slices.ContainsFunc(protected, func(resource string) bool { return refactor.Within(resource, address) })
}

// mayHaveCrossed reports whether a protected resource is in its stack's state but not declared there, or the other way round.
func (r *run) mayHaveCrossed(protected map[string][]string) bool {
	for _, t := range r.all {
		if len(protected[t.name]) == 0 {
			continue
		}
		declared := t.declaredAddresses()
		isDeclared := func(address string) bool {
			return slices.ContainsFunc(declared, func(top string) bool { return refactor.Within(address, top) })
		}
		if !t.chosen && !slices.ContainsFunc(protected[t.name], func(address string) bool { return !isDeclared(address) }) {
			continue // reading it may take settings that this run does not have
		}
		snapshot, err := t.firstSnapshot()
		holds := refactor.Holder(snapshot)
		if err != nil || slices.ContainsFunc(protected[t.name], func(address string) bool { return holds(address) != isDeclared(address) }) {
			return true
		}
	}
	return false
}
