package resolve

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// Promotion has an upgrade take its versions from another environment, and ask no registry.
type Promotion struct {
	From string
	// Answers are all that its stacks and bindings use.
	Answers Answers
}

// provider returns the release that a need is promoted to, and none if the other environment does not use the provider.
func (p *Promotion) provider(n Need) (lock.Entry, error) {
	users := slices.DeleteFunc(slices.Clone(p.Answers.Providers), func(a Answer) bool {
		return a.Provider != n.Provider || a.Chosen.Version.IsZero() || a.Stack == "" && n.Stack != ""
	})
	if len(users) == 0 {
		return lock.Entry{}, nil
	}
	rank := func(a Answer) []int {
		return []int{count(a.Stack == n.Stack), count(n.Terms.Constraint().Allows(a.Chosen.Version)), count(alike(a.Terms, n.Terms))}
	}
	closest := slices.MaxFunc(users, func(a, b Answer) int {
		return cmp.Or(slices.Compare(rank(a), rank(b)), a.Chosen.Version.Compare(b.Chosen.Version))
	})
	return closest.Chosen, p.check("provider "+n.Provider.Short().String(), closest.Chosen.Version, n.Terms)
}

// module is provider for a call. Stacks may have other names in each environment, so the call's name counts too.
func (p *Promotion) module(n ModuleNeed) (lock.Revision, error) {
	users := slices.DeleteFunc(slices.Clone(p.Answers.Modules), func(a ModuleAnswer) bool {
		return a.Module.Origin() != n.Module.Origin() || a.Stack == "" && n.Stack != ""
	})
	if len(users) == 0 {
		return lock.Revision{}, nil
	}
	rank := func(a ModuleAnswer) []int {
		return []int{count(a.key() == n.key()), count(n.takes(a.Chosen)), count(a.Call == n.Call), count(alike(a.Terms, n.Terms))}
	}
	closest := slices.MaxFunc(users, func(a, b ModuleAnswer) int {
		return cmp.Or(slices.Compare(rank(a), rank(b)), a.Chosen.Compare(b.Chosen))
	})
	switch {
	case n.takes(closest.Chosen):
		return closest.Chosen, nil
	case n.outer != nil && !n.outer.Upgraded:
		return lock.Revision{}, nil // the module that calls it stays, and asks for another
	}
	return closest.Chosen, p.check("module "+n.Module.Origin(), closest.Chosen.Version, n.Terms)
}

func alike(a, b require.Terms) bool { return a.Constraint().String() == b.Constraint().String() }

func (p *Promotion) check(subject string, v pinning.Version, terms require.Terms) error {
	if terms.Constraint().Allows(v) {
		return nil
	}
	return diag.Errorf("", "%s has %s at %s, which this environment's constraints refuse; nothing was promoted", p.From, subject, v).
		WithDetail(terms.String()).WithFix("change the constraint, or name what is to be promoted")
}

// promote gives each need that is to move the other environment's release. One that it does not use stays where it is.
func (p *Promotion) promote(open []Answer, limits Limits) error {
	if p == nil {
		return nil
	}
	var errs []error
	for i := range open {
		if a := &open[i]; a.Upgraded {
			var err error
			a.promoted, err = p.provider(a.Need)
			if limits.has(a.Subject()) {
				a.promoted = lock.Entry{}
			}
			a.Upgraded = !a.promoted.Version.IsZero()
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}
