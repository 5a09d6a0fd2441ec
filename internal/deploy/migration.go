package deploy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/state"
)

func (r *run) migration(ctx context.Context, t *target, origins []state.Origin, p passage) (passage, error) {
	copies, err := r.survey(ctx, t, origins)
	if err != nil {
		return p, err
	}
	// A file that only lies in a default place is often what the engine's own migration has left behind.
	onlyDoubtful := !slices.ContainsFunc(origins, func(o state.Origin) bool { return !o.Doubtful })
	for _, c := range copies {
		if onlyDoubtful && c.Related() && !c.Done() {
			p.notes = append(p.notes, oldCopyWarning(t, c))
		} else {
			p.copies = append(p.copies, c)
		}
	}
	return p, state.Check(p.copies)
}

// leftInDefaultPlaces finds the state of a stack that was switched away from its default file, if it has none of its own yet.
func (r *run) leftInDefaultPlaces(ctx context.Context, t *target) ([]state.Copy, error) {
	origins := r.originsBy(state.Clues{Likely: r.Out.DefaultPlaces(t.name)}, t)
	origins = slices.DeleteFunc(origins, func(o state.Origin) bool { return o.Group != t.group() })
	if len(origins) == 0 {
		return nil, nil
	}
	copies, err := r.survey(ctx, t, origins)
	if slices.ContainsFunc(copies, func(c state.Copy) bool { return !c.Needed() }) {
		return nil, err
	}
	return copies, cmp.Or(err, state.Check(copies))
}

func oldCopyWarning(t *target, c state.Copy) *diag.Diagnostic {
	return diag.Warningf("stack "+t.name, "%s holds another state than the one in use, which is in %s", c.Old(), c.New()).
		WithFix("if it is an old copy, rename or remove it, so that it is never taken for the current one")
}

func (r *run) survey(ctx context.Context, t *target, origins []state.Origin) ([]state.Copy, error) {
	if t.place.Partial {
		return nil, r.leftError(t, origins)
	}
	var sources []state.Source
	for _, o := range origins {
		where := r.describe([]state.Origin{o})
		if owner := r.ownerOf(o, t); owner != nil && r.hasUsed(owner, o.Group) {
			return nil, diag.Errorf("", "the state in %s is stack %s's too, so it cannot move; nothing was copied", where, owner.name).
				WithFix("switch with --reconfigure, and then move its own resources with the engine's `state mv` or `import`")
		}
		backend, ok := o.Place.Reopen(o.Group, t.site, t.recorded, t.settings())
		if !ok {
			return nil, diag.Errorf("", "the settings that open %s are not on record here; nothing was copied", where).WithFix(reopenFix, t.name)
		}
		source := state.Source{Store: r.storeAt(t, backend, o.Place), Group: o.Group}
		if i := slices.IndexFunc(sources, func(s state.Source) bool { return !s.Store.Place().Moved(o.Place) }); i >= 0 {
			source.Store = sources[i].Store
		}
		sources = append(sources, source)
	}
	copies, err := state.Survey(ctx, sources, r.storeAt(t, t.settings(), t.place))
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok && d.Fix == "" {
		err = d.WithFix("if that is the old backend and it lacks credentials, "+reopenFix, t.name)
	}
	return copies, err
}

const reopenFix = "put the old backend back, run `tfsynth plan %s`, and then change it again and pass --migrate-state"

// leftByOtherSettings finds the state that the folder's last settings lead to, if the present ones lead to an empty one.
// Any setting can do that, such as the user by whom a proxy picks the database.
func (r *run) leftByOtherSettings(ctx context.Context, t *target) ([]state.Copy, error) {
	before := t.recorded.Place(t.site)
	if t.recorded.Type == "" || t.place.Type == state.Local || t.place.Partial || t.recordIsCurrent() || before.Moved(t.place) {
		return nil, nil
	}
	present := r.storeAt(t, t.settings(), t.place)
	if snapshot, err := state.Look(ctx, present, t.workspace); err != nil || !snapshot.Empty() {
		return nil, nil //nolint:nilerr // init says what is wrong with the new settings
	}
	old := r.storeAt(t, t.recorded, before)
	var sources []state.Source
	for _, group := range state.Groups {
		if before.Holds(group) {
			sources = append(sources, state.Source{Store: old, Group: group})
		}
	}
	copies, err := state.Survey(ctx, sources, present)
	copies = slices.DeleteFunc(copies, state.Copy.Done)
	changed := "changed: " + strings.Join(t.settings().ChangedFrom(t.recorded), ", ")
	switch {
	case err != nil && r.sightings.seenEmpty(t.location()):
		return nil, nil
	case err != nil:
		return nil, diag.Errorf("", "its backend's settings changed and now lead to an empty state, and the old ones open nothing").
			WithDetail(changed).WithFix("if it was never applied, or you mean to start anew, pass --reconfigure")
	case !slices.ContainsFunc(copies, state.Copy.Needed):
		return nil, nil
	case r.MigrateState && t.chosen:
		return copies, state.Check(copies)
	}
	return nil, changedError(t, changed)
}

// checkMigration refuses, before anything is copied, a migration that would be partial or would leave a stack with no state.
func (r *run) checkMigration(ctx context.Context, passages []passage) error {
	var copies []state.Copy
	for _, p := range passages {
		copies = append(copies, p.copies...)
	}
	for i, t := range r.chosen {
		// A stack that is known never to have been applied need not hold the others up.
		mayStayEmpty := len(copies) > 0 && r.wasSeenEmpty(t)
		if !r.MigrateState || len(passages[i].copies) > 0 || mayStayEmpty {
			continue
		}
		if err := r.requireState(ctx, t); err != nil {
			return diag.Locate("stack "+t.name, err)
		}
	}
	if len(copies) < 2 {
		return nil
	}
	for _, c := range copies {
		if err := c.CheckUnlocked(ctx); err != nil {
			return err
		}
	}
	return nil
}

// wasSeenEmpty looks at where the stack was last run.
func (r *run) wasSeenEmpty(t *target) bool {
	return r.sightings.seenEmpty(r.trails[t.name].Places[t.group()].In(t.workspace))
}

func (r *run) requireState(ctx context.Context, t *target) error {
	snapshot, err := state.Look(ctx, r.ownStore(t), t.workspace)
	if err != nil || !snapshot.Empty() {
		return err
	}
	return diag.Errorf("", "--migrate-state knows of nothing to move, and %s is empty", t.location()).
		WithDetail("no earlier backend that holds its state is on record here, and a fresh clone has no such record").
		WithFix("if the state is in another backend, run `tfsynth plan` with that one first; " +
			"if it has none yet, leave this stack out, or pass --reconfigure instead")
}
