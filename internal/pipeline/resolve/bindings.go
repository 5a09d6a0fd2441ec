package resolve

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// Bind chooses versions for bindings, before any stack is known. It works out no lock.
// Inherited are the versions of bindings that another generator has made.
func (r *Resolver) Bind(ctx context.Context, providers []Need, modules []ModuleNeed, inherited lock.Entries) (a Answers, err error) {
	if a.Modules, err = r.chooseModules(ctx, modules, Question{}); err != nil {
		return a, err
	}
	var open []Answer
	for _, need := range providers {
		previous := r.old.For(lock.BindingsKey, need.Provider)
		if previous.Version.IsZero() {
			previous = inherited.Find(need.Provider)
		}
		// A project that has no lock yet may have one in some stack's folder.
		for _, stack := range r.installed.Stacks() {
			if previous.Version.IsZero() {
				previous = r.installedIn(stack).Find(need.Provider)
			}
		}
		open = append(open, Answer{Need: need, Previous: previous})
	}
	a.Providers, err = r.choose(ctx, open)
	return a, err
}

// Moves reports whether any answer differs from a version that is locked.
func (a Answers) Moves() bool {
	providerMoves := func(p Answer) bool { return !p.Previous.Version.IsZero() && p.Previous.Version != p.Chosen.Version }
	moduleMoves := func(m ModuleAnswer) bool { return !m.Previous.IsZero() && !m.Previous.Is(m.Chosen) }
	return slices.ContainsFunc(a.Providers, providerMoves) || slices.ContainsFunc(a.Modules, moduleMoves)
}

// AreLocked reports whether every answer is the version that was in use.
func (a Answers) AreLocked() bool {
	providerIsNew := func(p Answer) bool { return p.Previous.Version != p.Chosen.Version }
	moduleIsNew := func(m ModuleAnswer) bool { return !m.Previous.Is(m.Chosen) }
	return !slices.ContainsFunc(a.Providers, providerIsNew) && !slices.ContainsFunc(a.Modules, moduleIsNew)
}

// AsLocked returns the answers with the versions that were in use so far, where there were any.
func (a Answers) AsLocked() Answers {
	locked := Answers{Providers: slices.Clone(a.Providers), Modules: slices.Clone(a.Modules)}
	for i, answer := range locked.Providers {
		if !answer.Previous.Version.IsZero() {
			locked.Providers[i].Chosen = answer.Previous
		}
	}
	for i, answer := range locked.Modules {
		locked.Modules[i].Chosen = cmp.Or(answer.Previous, answer.Chosen)
	}
	return locked
}

// Outgrown reports whether the project file excludes a version that is locked.
func (r *Resolver) Outgrown() bool {
	for _, declared := range r.project.Providers {
		for _, entry := range r.old.Ordinary(declared.Address.On(r.engine.Host())) {
			if !r.project.ProviderFor("", declared.Address, entry.Version).Constraint.Allows(entry.Version) {
				return true
			}
		}
	}
	for key, locked := range r.old.Modules {
		declarations := slices.DeleteFunc(slices.Clone(r.project.Modules), func(m project.Module) bool {
			return m.Address() != locked.Source || !m.IsRegistry()
		})
		allows := func(m project.Module) bool { return m.Constraint(pinning.TofuModule).Allows(locked.Version) }
		if len(declarations) > 0 && !lock.IsOverrideKey(key) && !slices.ContainsFunc(declarations, allows) {
			return true
		}
	}
	return false
}

// Any returns a release that suits a need, preferring a locked one.
func (r *Resolver) Any(ctx context.Context, need Need) (lock.Entry, error) {
	answers, err := r.choose(ctx, []Answer{{Need: need}})
	if err != nil {
		return lock.Entry{}, err
	}
	return answers[0].Chosen, nil
}

// LockBindings enters what Bind has answered in the old locks.
func (r *Resolver) LockBindings(ctx context.Context, bound Answers) (s Solution, err error) {
	s.All.Modules = bound.Modules
	if s.All.Providers, s.Locks, err = r.lockProviders(ctx, bound.Providers, bound.Providers, Selector{}); err != nil {
		return s, err
	}
	r.lockModules(&s)
	s.Bindings = s.All
	return s, nil
}

// enterBindings keeps the bindings at the shared version, or at the stacks' where they have all left that one.
// It decides only in a run that moves something, so that one stage does not undo what another has written.
func (r recorder) enterBindings(p addr.Provider, ordinary, bound []Answer, pruned bool) {
	declarationsAllow := func(v pinning.Version) bool {
		return slices.ContainsFunc(bound, func(b Answer) bool { return b.Provider == p && b.Terms.Constraint().Allows(v) })
	}
	moved := slices.ContainsFunc(ordinary, func(a Answer) bool { return a.Upgraded || a.Previous.Version != a.Chosen.Version })
	entry := r.Providers[lock.BindingsKey].Find(p)
	shared := r.Shared.Find(p)
	if moved || pruned {
		entry = mostFitting(ordinary).Chosen
		if slices.ContainsFunc(ordinary, func(a Answer) bool { return a.Chosen.Version == shared.Version }) {
			entry = shared
		}
	}
	if entry.Version != shared.Version && declarationsAllow(entry.Version) {
		r.set(lock.BindingsKey, p, entry)
	} else {
		r.unset(lock.BindingsKey, p)
	}
}

// followed moves the bindings to their locked versions, where their declarations allow that.
func followed(before, answered Answers, locks lock.State) Answers {
	after := Answers{Providers: slices.Clone(before.Providers), Modules: answered.Modules}
	for i, bound := range after.Providers {
		if entry := locks.For(lock.BindingsKey, bound.Provider); bound.Terms.Constraint().Allows(entry.Version) {
			after.Providers[i].Chosen = entry
		} else if own := answered.Provider(bound.Provider); !own.Chosen.Version.IsZero() {
			after.Providers[i].Chosen = own.Chosen
		}
	}
	return after
}
