package resolve

import (
	"context"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// Question is what a whole project asks for. It covers all stacks, selected or not, so that the locks stay whole.
type Question struct {
	Sets     []*require.Set
	Children Children
	// Bindings is what Bind has answered.
	Bindings Answers
	// Upgrade selects what moves, and Prune whose unused entries leave the locks.
	Upgrade, Prune Selector
	// Trusted selects the modules whose content is taken as it is now, whatever hash their version has had.
	Trusted Selector
	Limits  Limits
	// Promotion is nil for an upgrade to the newest releases.
	Promotion *Promotion
}

// Solve chooses the modules' versions, and then the providers', which the modules have a say in.
func (r *Resolver) Solve(ctx context.Context, q Question) (Solution, error) {
	s := Solution{Stacks: map[string]Answers{}}
	fromChildren, err := r.solveModules(ctx, q, &s)
	if err != nil {
		return s, err
	}
	open := r.openNeeds(q, fromChildren)
	if err := q.Promotion.promote(open, q.Limits); err != nil {
		return s, err
	}
	if s.All.Providers, s.Locks, err = r.lockProviders(ctx, open, q.Bindings.Providers, q.Prune); err != nil {
		return s, err
	}
	r.lockModules(&s)
	s.Pruned, s.Unused = r.prune(s.Locks, r.unused(s.Locks, s.All), q.Prune)
	s.Candidates = r.candidates(q, s)
	for _, answer := range s.All.Providers {
		own := s.Stacks[answer.Stack]
		own.Providers = append(own.Providers, answer)
		s.Stacks[answer.Stack] = own
	}
	s.Bindings = followed(q.Bindings, s.Stacks[""], s.Locks)
	delete(s.Stacks, "")
	return s, nil
}

// SolveModules is Solve, short of the providers.
func (r *Resolver) SolveModules(ctx context.Context, q Question) (Solution, error) {
	s := Solution{Stacks: map[string]Answers{}, Locks: r.old.Clone()}
	if _, err := r.solveModules(ctx, q, &s); err != nil {
		return s, err
	}
	r.lockModules(&s)
	return s, nil
}

// solveModules goes down one level of remote calls at a time, since only a module's content tells what it calls.
// It returns the providers that each stack's modules need.
func (r *Resolver) solveModules(ctx context.Context, q Question, s *Solution) ([][]require.Provider, error) {
	var needs []ModuleNeed
	for _, bound := range q.Bindings.Modules {
		needs = append(needs, bound.ModuleNeed)
	}
	for {
		providers, open, err := q.Children.Needs(ctx, s.Revision)
		for _, call := range open {
			needs = append(needs, r.needOf(call, q.Sets, s.Stacks[call.Stack]))
		}
		if err != nil || len(needs) == 0 {
			return providers, err
		}
		answers, err := r.chooseModules(ctx, needs, q)
		if err != nil {
			return nil, err
		}
		s.All.Modules = append(s.All.Modules, answers...)
		for _, answer := range answers {
			s.Stacks[answer.Stack] = Answers{Modules: append(s.Stacks[answer.Stack].Modules, answer)}
		}
		needs = nil
	}
}

// needOf takes what has been answered for the call's stack so far.
func (r *Resolver) needOf(call require.Remote, sets []*require.Set, answered Answers) ModuleNeed {
	set := sets[slices.IndexFunc(sets, func(set *require.Set) bool { return set.Stack == call.Stack })]
	n := ModuleNeed{
		Stack:      call.Stack,
		Call:       call.Path,
		Module:     call.Source,
		Names:      append(call.Names(), call.Path),
		Terms:      call.Terms(),
		Where:      call.Where,
		Overridden: call.Forced != nil && call.Source.IsRegistry(),
		isIndirect: !call.IsWritten,
		fromApp:    set.FromApp,
	}
	n.isRange = call.Forced != nil || r.project.Pinning.For(call.Stack).ModuleRule(call.Names()...).Policy != pinning.PolicyExact
	if call.Swap != nil {
		n.Terms = call.Swap.Terms()
		n.Overridden = true
		n.IsSwapped = true
	}
	if call.Outer != nil {
		n.outer = &answered.Modules[slices.IndexFunc(answered.Modules, func(a ModuleAnswer) bool { return a.Call == call.Outer.Path })]
	}
	return n
}

// openNeeds lists what is asked of providers, with what each has used so far.
func (r *Resolver) openNeeds(q Question, fromChildren [][]require.Provider) (open []Answer) {
	for i, set := range q.Sets {
		inFolder := sync.OnceValue(func() lock.Entries { return r.installedIn(set.Stack) })
		for _, need := range r.needsOf(set, fromChildren[i]) {
			if set.FromApp && need.overrideKey() == "" {
				need.stageRange = need.Terms.Without(require.ProjectFile).Without(require.Bindings).Constraint()
				need.stageKey = r.stageKey(need)
			}
			previous := r.lockedFor(need)
			if previous.Version.IsZero() {
				previous = inFolder().Find(need.Provider)
			}
			open = append(open, Answer{Need: need, Previous: previous})
		}
	}
	// The bindings' versions stay locked where no stack keeps them so.
	ofStacks := open
	for _, bound := range q.Bindings.Providers {
		if !slices.ContainsFunc(ofStacks, func(a Answer) bool {
			return a.Provider == bound.Provider && len(a.Outranked) == 0 && a.overrideKey() == ""
		}) {
			open = append(open, Answer{Need: bound.Need, Previous: bound.Previous})
		}
	}
	for i := range open {
		open[i].Upgraded = q.Upgrade.Matches(open[i].candidate()) && !r.engine.InDevelopment(open[i].Provider)
		open[i].limit = q.Limits.ceiling(open[i].Subject(), open[i].Previous.Version)
	}
	return open
}

// stageKey sets a need apart once its own constraint has refused the stack's version, which another stage may still be on.
func (r *Resolver) stageKey(n Need) string {
	own := n.stageRange
	if own.IsZero() {
		return ""
	}
	key := lock.ConstraintKey(n.Stack, own.String())
	common := r.old.For(n.Stack, n.Provider).Version
	if r.has(key, n.Provider) || !common.IsZero() && !own.Allows(common) {
		return key
	}
	return ""
}

// has reports whether the old locks have an entry under a key.
func (r *Resolver) has(key string, p addr.Provider) bool {
	return !r.old.Providers[key].Find(p).Version.IsZero()
}

// lockedFor returns the entry that a need has used. A stack that has only had overrides goes on from the newest of those,
// and so does a new constraint from the entries of earlier ones.
func (r *Resolver) lockedFor(n Need) lock.Entry {
	if r.has(n.stageKey, n.Provider) {
		return r.old.Providers[n.stageKey].Find(n.Provider)
	}
	for _, entry := range r.old.Constrained(n.Stack, n.Provider) {
		if n.stageKey != "" && n.Terms.Constraint().Allows(entry.Version) {
			return entry
		}
	}
	for _, entry := range []lock.Entry{r.old.Providers[n.overrideKey()].Find(n.Provider), r.old.For(n.Stack, n.Provider)} {
		if !entry.Version.IsZero() {
			return entry
		}
	}
	for _, entry := range r.old.Overridden(n.Stack, n.Provider) {
		if n.Terms.Constraint().Allows(entry.Version) {
			return entry
		}
	}
	return lock.Entry{}
}

func (r *Resolver) installedIn(stack string) lock.Entries {
	file, _ := r.installed.Lock(stack) // if it is damaged, writing the output says so
	return file.Entries
}

// needsOf joins all that a stack, the user's files in it and its child modules ask of each provider.
func (r *Resolver) needsOf(set *require.Set, fromChildren []require.Provider) (sorted []Need) {
	needs := map[addr.Provider]Need{}
	for _, p := range set.Providers {
		n := needs[p.Address]
		n.Names = append(n.Names, p.Names()...)
		n.Forced = append(n.Forced, p.Narrowed...)
		if p.Forced == nil {
			n.Terms = append(n.Terms, p.Declared...)
		} else {
			n.Terms = append(n.Terms, p.Forced.Term)
			n.Outranked = append(n.Outranked, p.Declared...)
		}
		if bound := p.Bindings.Constraint.Exact(); !bound.IsZero() && (p.Forced == nil || p.Forced.Constraint.Allows(bound)) {
			n.Terms = append(n.Terms, p.Bindings)
		}
		needs[p.Address] = n
	}
	for _, p := range slices.Concat(set.Indirect(), fromChildren) {
		n, known := needs[p.Address]
		if declared := r.project.ProviderFor("", p.Address, pinning.Version{}); declared != nil && !known {
			n.Names = []string{declared.Name}
			n.Terms = require.Declared(declared.Constraint, declared.Where)
		}
		n.Terms = append(n.Terms, p.Declared...)
		n.Indirect = append(n.Indirect, p.Declared...)
		needs[p.Address] = n
	}
	redirected := slices.ContainsFunc(set.Calls, func(c require.Call) bool { return c.Redirected })
	for _, p := range addr.SortedProviders(needs) {
		n := needs[p]
		n.Stack = set.Stack
		n.Provider = p
		n.Forced = slices.Concat(n.Forced, n.Terms.From(require.CodeOverride), n.Terms.From(require.FileOverride))
		if children := n.Terms.From(require.ChildModule); redirected && !children.Constraint().IsZero() {
			n.Forced = append(n.Forced, children...)
		}
		sorted = append(sorted, n)
	}
	return sorted
}

// candidates lists all that an upgrade could name.
func (r *Resolver) candidates(q Question, s Solution) (all []Candidate) {
	for _, a := range s.All.Providers {
		all = append(all, a.candidate())
	}
	for _, a := range s.All.Modules {
		all = append(all, a.candidate())
	}
	for _, u := range s.Pruned {
		all = append(all, r.candidateOf(u))
	}
	for _, p := range r.project.Providers {
		all = append(all, ProviderCandidate(p.Address, p.Name))
	}
	for _, m := range r.project.Modules {
		all = append(all, moduleCandidate(m.Name, m.Address()))
	}
	for _, set := range q.Sets {
		for _, c := range set.Calls {
			if c.Swap != nil {
				all = append(all, moduleCandidate(c.Names()...))
			}
		}
	}
	return all
}
