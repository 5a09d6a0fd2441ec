package resolve

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/pinning"
)

const parallelLookups = 8

func (r *Resolver) chooseModules(ctx context.Context, needs []ModuleNeed, upgrade Selector, promotion *Promotion) ([]ModuleAnswer, error) {
	locks := indexModules(r.old.Modules, needs)
	answers := make([]ModuleAnswer, len(needs))
	var open []*ModuleAnswer
	var errs []error
	for i, n := range needs {
		var installed pinning.Version
		if n.entryIn(r.old.Modules) == "" {
			installed = r.installedModule(n)
		}
		previous := cmp.Or(locks.versionFor(n), installed, locks.acrossBindings(n))
		answers[i] = ModuleAnswer{
			ModuleNeed: n,
			Previous:   previous,
			Chosen:     previous,
			Upgraded:   upgrade.Matches(moduleCandidate(n.Names...)),
		}
		isSettled, err := r.settleModule(&answers[i], promotion)
		errs = append(errs, err)
		if !isSettled {
			open = append(open, &answers[i])
		}
		answers[i].Adopted = isSettled && !answers[i].Upgraded && answers[i].Chosen == installed
	}
	if err := r.lookUp(ctx, open); err != nil {
		return nil, err
	}
	for _, a := range open {
		constraint := a.Terms.Constraint()
		published := r.published[a.Module.Address()]
		// A version that the registry has withdrawn stays, since an upgrade never moves down.
		a.Chosen = constraint.Select(append([]pinning.Version{a.Previous}, published...))
		if a.Chosen.IsZero() {
			errs = append(errs, a.noMatch(published))
		}
	}
	return answers, errors.Join(errs...)
}

// settleModule answers a need without a registry if it can.
func (r *Resolver) settleModule(a *ModuleAnswer, promotion *Promotion) (isSettled bool, err error) {
	if a.Upgraded && promotion != nil {
		promoted, err := promotion.module(a.ModuleNeed)
		if a.Upgraded = !promoted.IsZero(); a.Upgraded {
			a.Chosen = promoted
			return true, err
		}
	}
	if a.Upgraded {
		return false, nil
	}
	if !a.Terms.Constraint().Allows(a.Previous) {
		a.Chosen = r.moduleElsewhere(a.ModuleNeed)
	}
	return !a.Chosen.IsZero(), nil
}

// installedModule is what init has left for a call, or for the bindings what it has for any.
func (r *Resolver) installedModule(n ModuleNeed) pinning.Version {
	if n.Stack != "" {
		return r.installed.InstalledModule(n.Stack, n.Call, n.Module)
	}
	for _, stack := range r.installed.Stacks() {
		if v := r.installed.InstalledModule(stack, "", n.Module); n.Terms.Constraint().Allows(v) {
			return v
		}
	}
	return pinning.Version{}
}

func (n ModuleNeed) noMatch(published []pinning.Version) error {
	constraint := n.Terms.Constraint()
	d := diag.Errorf(n.Where, "no version of module %s matches %q", n.Module.Address(), constraint).WithFix("%s", noMatchFix(constraint))
	if constraint.IsZero() {
		d = diag.Errorf(n.Where, "module %s has only prereleases", n.Module.Address()).
			WithFix("the engines take a prerelease only by its exact name")
	}
	return d.WithDetail(n.Terms.String() + "\n" + nearest(constraint, published))
}

func (r *Resolver) lookUp(ctx context.Context, open []*ModuleAnswer) error {
	var pending []*ModuleAnswer
	seen := map[string]bool{}
	for _, n := range open {
		if address := n.Module.Address(); r.published[address] == nil && !seen[address] {
			seen[address] = true
			pending = append(pending, n)
		}
	}
	if len(pending) == 0 {
		return nil
	}
	client, err := r.registry()
	if err != nil {
		return err
	}
	defer r.engine.Step("Listing the versions of registry modules")()
	versions, errs := make([][]pinning.Version, len(pending)), make([]error, len(pending))
	var lookups errgroup.Group
	lookups.SetLimit(parallelLookups)
	for i, n := range pending {
		lookups.Go(func() error {
			versions[i], errs[i] = client.ModuleVersions(ctx, n.Module)
			return ctx.Err()
		})
	}
	if err := lookups.Wait(); err != nil {
		return err
	}
	for i, n := range pending {
		r.published[n.Module.Address()] = versions[i]
		errs[i] = diag.Locate(n.Where, errs[i])
	}
	return errors.Join(errs...)
}
