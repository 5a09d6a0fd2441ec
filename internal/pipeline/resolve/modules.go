package resolve

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/modulecache"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

const parallelLookups = 8

func (n ModuleNeed) candidate() Candidate {
	c := moduleCandidate(n.Names...)
	withoutRef, _, _ := strings.Cut(n.Module.Origin(), "?")
	c.spellings = []string{n.Module.Origin(), withoutRef, n.Module.Source}
	return c
}

func (n ModuleNeed) takes(r lock.Revision) bool { return r.Meets(n.Terms.Constraint()) }

// chooseModules returns answers that have been downloaded, and so have their hashes.
func (r *Resolver) chooseModules(ctx context.Context, needs []ModuleNeed, q Question) ([]ModuleAnswer, error) {
	locks := indexModules(r.old.Modules, needs)
	answers := make([]ModuleAnswer, len(needs))
	var open []*ModuleAnswer
	var errs []error
	for i, n := range needs {
		answers[i] = r.startOf(ctx, n, locks)
		a := &answers[i]
		followsOuter := q.Promotion != nil && n.outer != nil && n.outer.Upgraded
		a.Upgraded = (q.Upgrade.Matches(n.candidate()) || followsOuter) && !n.IsSwapped
		isSettled, err := r.settleModule(a, q.Promotion, q.Limits)
		if isSettled && !a.Upgraded && r.wasLeftToEngine(*a) {
			isSettled = r.followEngine(ctx, a)
		}
		errs = append(errs, err)
		if !isSettled && n.Module.IsRegistry() {
			open = append(open, a)
		} else if !isSettled {
			a.Chosen = lock.Revision{} // which asks for what the source gives now
		}
		a.Adopted = a.Adopted && isSettled && !a.Upgraded && a.Chosen == a.Previous
	}
	errs = append(errs, r.chooseReleases(ctx, open, q.Limits))
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	for i := range answers {
		if err := r.fetch(ctx, &answers[i], locks, q.Trusted.Matches(answers[i].candidate())); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// startOf returns the answer that leaves a need where it has been.
func (r *Resolver) startOf(ctx context.Context, n ModuleNeed, locks moduleIndex) ModuleAnswer {
	var installed lock.Revision
	if n.ownEntry(r.old.Modules).IsZero() {
		installed = r.installedModule(ctx, n)
	}
	entry := locks.entryFor(n)
	// What the engine has had to choose for itself may differ from stack to stack, and is in their states.
	if entry.IsZero() || !n.hasAlwaysBeenLocked() && n.takes(installed) && !installed.Is(entry.Revision) {
		entry = lock.Module{Revision: installed}
	}
	if entry.IsZero() {
		entry = locks.acrossBindings(n)
	}
	a := ModuleAnswer{ModuleNeed: n, Previous: entry.Revision, Chosen: entry.Revision, inner: entry.Inner}
	a.Adopted = !installed.IsZero() && installed.Is(entry.Revision)
	return a
}

// settleModule answers a need without asking its source if it can.
func (r *Resolver) settleModule(a *ModuleAnswer, promotion *Promotion, limits Limits) (isSettled bool, err error) {
	hasOneStep := promotion != nil || !a.Module.IsRegistry()
	if hasOneStep && limits.has(a.Subject()) && a.takes(a.Previous) {
		return true, nil
	}
	if a.Upgraded && promotion != nil {
		promoted, err := promotion.module(a.ModuleNeed)
		a.Upgraded = !promoted.IsZero()
		if a.Upgraded {
			a.Chosen = promoted
			return true, err
		}
	}
	if a.Upgraded {
		return false, nil
	}
	if !a.takes(a.Previous) {
		elsewhere := r.moduleElsewhere(a.ModuleNeed)
		a.Chosen = elsewhere.Revision
		if len(a.inner) == 0 {
			a.inner = elsewhere.Inner
		}
	}
	return !a.Chosen.IsZero(), nil
}

func (r *Resolver) chooseReleases(ctx context.Context, open []*ModuleAnswer, limits Limits) error {
	if err := r.lookUp(ctx, open); err != nil {
		return err
	}
	var errs []error
	for _, a := range open {
		published := r.published[a.Module.Address()]
		// A version that the registry has withdrawn stays, since an upgrade never moves down.
		within := append(limits.within(a.Subject(), published), a.Previous.Version)
		newest := cmp.Or(a.Terms.Constraint().Select(within), a.Terms.Constraint().Select(published))
		if newest.IsZero() {
			errs = append(errs, a.noMatch(published))
		}
		a.Chosen = a.Previous
		if newest != a.Previous.Version {
			a.Chosen = lock.Revision{Version: newest}
		}
	}
	return errors.Join(errs...)
}

// fetch holds a version or a commit to the hash that it has anywhere in the locks.
func (r *Resolver) fetch(ctx context.Context, a *ModuleAnswer, locks moduleIndex, isTrusted bool) error {
	wanted := locks.withHash(a.Module, a.Chosen)
	for _, other := range r.others {
		if wanted.Hash == "" {
			wanted = indexModules(other.Modules, nil).withHash(a.Module, wanted)
		}
	}
	found, err := r.packages.Fetch(ctx, a.Module, wanted, isTrusted)
	if err != nil {
		return a.notFetched(wanted, err)
	}
	a.Chosen = found
	if a.IsSwapped {
		a.Previous = found // it does not move
	}
	return nil
}

func (n ModuleNeed) notFetched(wanted lock.Revision, cause error) error {
	name := n.Module.Origin()
	differs, isOther := errors.AsType[modulecache.DiffersError](cause)
	switch {
	case isOther && wanted.Version.IsZero() && wanted.Commit == "":
		return diag.Errorf(n.Where, "module %s no longer has the content that is locked", name).WithDetail(differs.Error()).
			WithFix("if that is as it should be, run `tfsynth upgrade module:%s`", n.Names[0])
	case isOther:
		return diag.Errorf(n.Where, "module %s %s no longer has the content that is locked", name, wanted).WithDetail(differs.Error()).
			WithFix("find out who has replaced it; to take it as it is now, run `tfsynth upgrade module:%s --force`", n.Names[0])
	case wanted.Commit != "" && errors.As(cause, new(*engine.Failure)):
		return errors.Join(diag.Errorf(n.Where, "module %s cannot be had at its locked commit, %s", name, wanted).
			WithFix("if a forced push has dropped that, `tfsynth upgrade module:%s` takes what is there now", n.Names[0]), cause)
	}
	return diag.Locate(n.Where, cause)
}

// installedModule is what init has left for a call, or for the bindings what it has for any.
func (r *Resolver) installedModule(ctx context.Context, n ModuleNeed) lock.Revision {
	if n.Stack != "" {
		return r.installed.InstalledModule(ctx, n.Stack, n.Call, n.Module)
	}
	for _, stack := range r.installed.Stacks() {
		if installed := r.installed.InstalledModule(ctx, stack, "", n.Module); n.takes(installed) {
			return installed
		}
	}
	return lock.Revision{}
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
