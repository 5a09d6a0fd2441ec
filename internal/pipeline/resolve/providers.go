package resolve

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// choose returns the answers with Chosen filled in. Those that an override decides come last, so that they narrow no other.
func (r *Resolver) choose(ctx context.Context, open []Answer) ([]Answer, error) {
	answers := slices.Clone(open)
	var free, forced []*Answer
	var errs []error
	for i, a := range answers {
		switch {
		case !a.Terms.Constraint().Satisfiable():
			errs = append(errs, diag.Errorf("", "no version of provider %s can meet all that is asked of it", a.Provider.Short()).
				WithDetail(a.Terms.String()).WithFix("%s", noMatchFix(a.Terms.Constraint())))
		case a.overrideKey() == "":
			free = append(free, &answers[i])
		default:
			forced = append(forced, &answers[i])
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if err := r.chooseAmong(ctx, free, r.old.Ordinary); err != nil {
		return nil, err
	}
	if err := r.chooseAmong(ctx, forced, r.old.All); err != nil {
		return nil, err
	}
	// Hashes are kept while the version stands. A promoted one has those that it came with.
	all := slices.Concat(free, forced)
	all = slices.DeleteFunc(all, func(n *Answer) bool { return !n.promoted.Version.IsZero() })
	known := r.known(all, r.old.All)
	for _, n := range all {
		if !slices.ContainsFunc(known[n.Provider], n.Chosen.Equal) {
			known[n.Provider] = append(known[n.Provider], n.Chosen)
		}
	}
	for _, n := range all {
		for _, entry := range known[n.Provider] {
			n.Chosen = n.Chosen.Merge(entry)
		}
	}
	return answers, nil
}

// known lists the releases that need no question to the engine, in the order of preference.
func (r *Resolver) known(needs []*Answer, locked func(addr.Provider) []lock.Entry) map[addr.Provider][]lock.Entry {
	known := map[addr.Provider][]lock.Entry{}
	for _, n := range needs {
		if _, listed := known[n.Provider]; !listed {
			known[n.Provider] = append(locked(n.Provider), r.selected[n.Provider]...)
		}
		if !n.Previous.Version.IsZero() && !slices.ContainsFunc(known[n.Provider], n.Previous.Equal) {
			known[n.Provider] = append(known[n.Provider], n.Previous)
		}
	}
	return known
}

func (r *Resolver) chooseAmong(ctx context.Context, needs []*Answer, locked func(addr.Provider) []lock.Entry) error {
	known := r.known(needs, locked)
	var unsettled []*Answer
	for _, n := range needs {
		candidates := known[n.Provider]
		if n.overrideKey() != "" {
			candidates = append(r.old.Overridden(n.Stack, n.Provider), candidates...)
		}
		if !n.Terms.Constraint().Allows(n.Previous.Version) {
			candidates = slices.Concat(candidates, r.lockedElsewhere(n.Provider))
		}
		if !n.settle(candidates) && !r.engine.InDevelopment(n.Provider) {
			unsettled = append(unsettled, n)
		}
	}
	return r.ask(ctx, unsettled)
}

// settle answers the need from known entries if it can. Otherwise it works out what to ask the engine.
func (n *Answer) settle(known []lock.Entry) bool {
	required := n.Terms.Constraint()
	preferred := required.And(n.Outranked.Constraint())
	n.wanted = slices.Clone(n.Terms)
	n.Chosen = lock.Entry{}
	if required.Allows(n.Previous.Version) {
		n.Chosen = n.Previous
	}
	if !n.promoted.Version.IsZero() {
		n.Chosen = n.promoted
		return true
	}
	if n.Upgraded && required.Exact().IsZero() {
		n.keepTo(">= ", "the lock, since an upgrade never moves down")
		if n.wanted.Constraint().And(n.limit).Satisfiable() && !n.limit.IsZero() {
			n.wanted = append(n.wanted, require.Term{Constraint: n.limit, Origin: require.Origin{Kind: require.Lock, Where: "--prove"}})
		}
		return false
	}
	for _, entry := range known {
		if n.Chosen.Version.IsZero() && preferred.Allows(entry.Version) {
			n.Chosen = entry
		}
		n.Chosen = n.Chosen.Merge(entry)
	}
	if len(n.Chosen.Hashes) > 0 {
		return true
	}
	n.keepTo("", "the lock, which `tfsynth upgrade` moves")
	return false
}

// keepTo adds to what is wanted a comparison with the chosen version, if there is one.
func (n *Answer) keepTo(operator, why string) {
	if c, err := pinning.Parse(pinning.Provider, operator+n.Chosen.Version.String()); err == nil {
		n.wanted = append(n.wanted, require.Term{Constraint: c, Origin: require.Origin{Kind: require.Lock, Where: why}})
	}
}

// group is needs for one provider that can share a version.
type group struct {
	needs      []*Answer
	constraint pinning.Constraint
	strict     bool // outranked terms are left out
}

func (g *group) join(n *Answer) bool {
	own := n.wanted.Constraint()
	if preferred := own.And(n.Outranked.Constraint()); !g.strict && preferred.Satisfiable() {
		own = preferred
	}
	joined := g.constraint.And(own)
	// Joined terms would let a prerelease through for needs that did not name it.
	exact := joined.Exact()
	losesPrerelease := exact.IsPrerelease() && (!own.Allows(exact) || len(g.needs) > 0 && !g.constraint.Allows(exact))
	if !joined.Satisfiable() || losesPrerelease {
		return false
	}
	g.needs = append(g.needs, n)
	g.constraint = joined
	return true
}

// loosen returns groups that ask for less, after no release suited this one, or nil if nothing can give.
func (g *group) loosen() []*group {
	var groups []*group
	byConstraint := map[string]*group{}
	for _, n := range g.needs {
		key := n.wanted.Constraint().String()
		if byConstraint[key] == nil {
			byConstraint[key] = &group{strict: true}
			groups = append(groups, byConstraint[key])
		}
		byConstraint[key].join(n)
	}
	if len(groups) == 1 && groups[0].constraint.String() == g.constraint.String() {
		return nil
	}
	return groups
}

// ask runs one init for all providers, and a further one only for each version that cannot be shared.
func (r *Resolver) ask(ctx context.Context, open []*Answer) error {
	queues := map[addr.Provider][]*group{}
	for _, n := range open {
		if !slices.ContainsFunc(queues[n.Provider], func(g *group) bool { return g.join(n) }) {
			alone := &group{}
			if !alone.join(n) {
				alone.needs = []*Answer{n}
				alone.constraint = n.wanted.Constraint()
			}
			queues[n.Provider] = append(queues[n.Provider], alone)
		}
	}
	for len(queues) > 0 {
		constraints := map[addr.Provider]string{}
		var names []string
		for _, p := range addr.SortedProviders(queues) {
			constraints[p] = queues[p][0].constraint.String()
			names = append(names, p.Short().String())
		}
		if err := r.engine.Missing(); err != nil {
			return err
		}
		done := r.engine.Step("Resolving %s with %s init", strings.Join(names, ", "), r.engine.Name())
		selected, err := r.engine.Select(ctx, constraints, nil)
		done()
		if err != nil {
			if err = r.retreat(ctx, queues, err); err != nil {
				return err
			}
			continue
		}
		for p, queue := range queues {
			r.selected[p] = append(r.selected[p], selected[p])
			for _, n := range queue[0].needs {
				n.Chosen = selected[p]
			}
			queues[p] = queue[1:]
			if len(queue) == 1 {
				delete(queues, p)
			}
		}
	}
	return nil
}

// retreat handles a failed init: it loosens the groups that had no match, or explains why it cannot.
func (r *Resolver) retreat(ctx context.Context, queues map[addr.Provider][]*group, cause error) error {
	failure, ok := errors.AsType[*engine.Failure](cause)
	if !ok {
		return cause
	}
	var errs []error
	loosened := false
	for _, p := range addr.SortedProviders(queues) {
		g := queues[p][0]
		var terms require.Terms
		for _, n := range g.needs {
			terms = append(terms, n.wanted...)
		}
		if failure.HasNoReleaseOf(p) {
			if groups := g.loosen(); groups != nil {
				queues[p] = append(groups, queues[p][1:]...)
				loosened = true
				continue
			}
			errs = append(errs, diag.Errorf("", "no release of provider %s matches %q", p.Short(), g.constraint).
				WithDetail(terms.String()+"\n"+r.nearestReleases(ctx, p, g.constraint)).WithFix("%s", noMatchFix(g.constraint)))
		} else if failure.Concerns(p) {
			errs = append(errs, diag.Errorf("", "%s cannot install provider %s", r.engine.Name(), p.Short()).
				WithDetail(terms.String()+"\n"+failure.Output).
				WithFix("check its source in terraformProviders, and the engine's network or mirror settings"))
		}
	}
	if len(errs) == 0 && !loosened {
		return cause
	}
	return errors.Join(errs...)
}
