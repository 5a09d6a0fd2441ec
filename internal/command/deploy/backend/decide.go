package backend

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/project/inventory"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// The rules for a backend that may have changed. They change nothing, and see states only through the stores that they are given.

// evidence is all that bears on one stack.
type evidence struct {
	stack  *target.Stack
	course request.Course
	// startsAnew is --reconfigure itself. One that TF_CLI_ARGS gives to every init gives no vanished state up.
	startsAnew bool
	// isInEnvironment says that only its own workspace is this run's business.
	isInEnvironment bool
	earlier         []earlier
	// listed are the states that the inventory has of it elsewhere, and listedPlaces the same to migrate from.
	listed       []inventory.Entry
	listedPlaces []earlier
	// defaults are where its state is if that was ever left to a default.
	defaults func() []earlier
	// wasSeenEmpty is about its present location.
	wasSeenEmpty bool
	stores       stores
}

type stores interface {
	ownStore() state.Store
	storeAt(state.Backend, state.Place) state.Store
}

// decision is what it takes for a stack's state to be where its backend says.
type decision struct {
	copies []state.Copy
	// places are where the state is afterwards.
	places state.LastPlaces
	// forgets gives up what the present location was seen to hold.
	forgets bool
	notes   []*diag.Diagnostic
}

func decide(ctx context.Context, e evidence) (d decision, err error) {
	if d, err = e.byThisClone(ctx); err == nil && e.course == request.Stop {
		return e.checkListed(ctx, d)
	}
	return d, err
}

func (e evidence) byThisClone(ctx context.Context) (d decision, err error) {
	d.places = state.AllAt(e.stack.Place)
	if e.course == request.Migrate && len(e.earlier) == 0 {
		e.earlier = e.listedPlaces
	}
	switch {
	case e.course == request.Reconfigure:
		d.forgets = e.startsAnew && len(e.earlier) == 0
		if left := cmp.Or(describe(e.earlier...), describeListed(e.listed)); left != "" {
			const message = "it now uses %s; what is in %s stays there, and is no longer managed"
			d.notes = append(d.notes, diag.Notef(e.stack.Where(), message, e.stack.Location(), left))
		}
	case len(e.earlier) == 0:
		d.copies, err = e.leftByOtherSettings(ctx)
		if err == nil && len(d.copies) == 0 && e.course == request.Migrate {
			d.copies, err = e.leftInDefaultPlaces(ctx)
		}
	case e.course == request.Migrate:
		return e.migrate(ctx, d)
	default:
		return e.stay(ctx, d)
	}
	return d, err
}

func (e evidence) migrate(ctx context.Context, d decision) (decision, error) {
	copies, err := e.survey(ctx, e.earlier...)
	if err != nil {
		return d, err
	}
	// A file that only lies in a default place is often what the engine's own migration has left behind.
	onlyDoubtful := !slices.ContainsFunc(e.earlier, func(o earlier) bool { return !o.Doubtful })
	for _, c := range copies {
		if onlyDoubtful && c.Related() && !c.Done() {
			d.notes = append(d.notes, e.oldCopyWarning(c))
		} else {
			d.copies = append(d.copies, c)
		}
	}
	return d, state.Check(d.copies)
}

// stay goes on without a flag only if this run's state has not been left anywhere.
func (e evidence) stay(ctx context.Context, d decision) (decision, error) {
	s := e.stack
	var left []earlier
	for _, o := range e.earlier {
		isOld, copies, err := e.isOldCopy(ctx, o)
		switch {
		case err != nil:
			return d, err
		case isOld:
			for _, c := range copies {
				if c.Done() {
					d.copies = append(d.copies, c)
				} else {
					d.notes = append(d.notes, e.oldCopyWarning(c))
				}
			}
		case o.Group != s.Group() && o.Place.Keeps(s.Place, s.Group()):
			// Only other workspaces have moved. A run in one of them will stop.
			d.places[o.Group] = o.Place
			if o.Place.Type == state.Local {
				d.notes = append(d.notes, diag.Warningf(s.Where(), "another workspace's state is left in %s", describe(o)).
					WithFix("run again with --migrate-state to bring it along"))
			}
		default:
			left = append(left, o)
		}
	}
	if len(left) > 0 {
		return d, e.leftError(left)
	}
	return d, nil
}

// isOldCopy holds for a doubtful earlier place if the present place holds state too. Copies are those of local files.
func (e evidence) isOldCopy(ctx context.Context, o earlier) (isOld bool, copies []state.Copy, err error) {
	if !o.Doubtful || e.stack.Place.Partial {
		return false, nil, nil
	}
	if o.Place.Type != state.Local {
		present, err := state.Look(ctx, e.stores.ownStore(), e.stack.Workspace)
		return !present.Empty(), nil, err
	}
	copies, err = e.survey(ctx, o)
	return !slices.ContainsFunc(copies, state.Copy.Needed), copies, err
}

// leftInDefaultPlaces finds the state of a stack that was switched away from its default file, if it has none of its own yet.
func (e evidence) leftInDefaultPlaces(ctx context.Context) ([]state.Copy, error) {
	places := slices.DeleteFunc(e.defaults(), func(o earlier) bool { return o.Group != e.stack.Group() })
	if len(places) == 0 {
		return nil, nil
	}
	copies, err := e.survey(ctx, places...)
	if err != nil || slices.ContainsFunc(copies, func(c state.Copy) bool { return !c.Needed() }) {
		return nil, err
	}
	return copies, state.Check(copies)
}

// leftByOtherSettings finds the state that the folder's last settings lead to, if the present ones lead to an empty one.
// Any setting can do that, such as the user by whom a proxy picks the database.
func (e evidence) leftByOtherSettings(ctx context.Context) ([]state.Copy, error) {
	s := e.stack
	last := s.LastInit.Backend
	before := last.Place(s.Around)
	if last.Type == "" || s.Place.Type == state.Local || s.Place.Partial || s.LastInit.IsFor(s.Settings()) || before.Moved(s.Place) {
		return nil, nil
	}
	present := e.stores.storeAt(s.Settings(), s.Place)
	if snapshot, err := state.Look(ctx, present, s.Workspace); err != nil || !snapshot.Empty() {
		return nil, nil //nolint:nilerr // init says what is wrong with the new settings
	}
	old := e.stores.storeAt(last, before)
	var sources []state.Source
	for _, group := range state.Groups {
		if !e.isInEnvironment && before.Holds(group) {
			sources = append(sources, state.Source{Store: old, Group: group})
		} else if e.isInEnvironment && group == s.Group() {
			sources = append(sources, e.source(old, group, s.Workspace))
		}
	}
	copies, err := state.Survey(ctx, sources, present)
	copies = slices.DeleteFunc(copies, state.Copy.Done)
	changed := "changed: " + strings.Join(s.Settings().ChangedFrom(last), ", ")
	switch {
	case err != nil && e.wasSeenEmpty:
		return nil, nil
	case err != nil:
		return nil, diag.Errorf("", "its backend's settings changed and now lead to an empty state, and the old ones open nothing").
			WithDetail(changed).WithFix("if it was never applied, or you mean to start anew, pass --reconfigure")
	case !slices.ContainsFunc(copies, state.Copy.Needed):
		return nil, nil
	case e.course == request.Migrate:
		return copies, state.Check(copies)
	}
	return nil, e.changedError(changed)
}

const reopenFix = "put the old backend back, run `tfsynth plan %s`, and then change it again and pass --migrate-state"

// survey reads each workspace in some earlier places and in the present one.
func (e evidence) survey(ctx context.Context, places ...earlier) ([]state.Copy, error) {
	s := e.stack
	if s.Place.Partial {
		return nil, e.leftError(places)
	}
	var sources []state.Source
	for _, o := range places {
		if o.owner != nil && hasUsed(o.owner, o.Group) {
			const message = "the state in %s is stack %s's too, so it cannot move; nothing was copied"
			return nil, diag.Errorf("", message, describe(o), o.owner.Name).
				WithFix("switch with --reconfigure, and then move its own resources with the engine's `state mv` or `import`")
		}
		backend, ok := o.Place.Reopen(o.Group, s.Around, s.LastInit.Backend, s.Settings())
		if !ok {
			return nil, diag.Errorf("", "the settings that open %s are not on record here; nothing was copied", describe(o)).
				WithFix(reopenFix, s.Name)
		}
		source := e.source(e.stores.storeAt(backend, o.Place), o.Group, o.only)
		if i := slices.IndexFunc(sources, func(other state.Source) bool { return !other.Store.Place().Moved(o.Place) }); i >= 0 {
			source.Store = sources[i].Store
		}
		sources = append(sources, source)
	}
	copies, err := state.Survey(ctx, sources, e.stores.storeAt(s.Settings(), s.Place))
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok && d.Fix == "" {
		err = d.WithFix("if that is the old backend and it lacks credentials, "+reopenFix, s.Name)
	}
	return copies, err
}

// source has the one workspace that counts, if there is one, go into the stack's present one.
func (e evidence) source(store state.Store, group state.Group, only string) state.Source {
	source := state.Source{Store: store, Group: group, Only: only}
	if only != "" {
		source.Into = e.stack.Workspace
	}
	if only != "" && e.stack.Group() == state.Default {
		source.Into = state.DefaultWorkspace
	}
	return source
}

// hasUsed reports whether a stack has been run with its present backend.
func hasUsed(s *target.Stack, group state.Group) bool {
	last := s.LastInit.Backend
	return s.History.Places[group].Keeps(s.Place, group) || last.Type != "" && last.Place(s.Around).Keeps(s.Place, group)
}

func describe(places ...earlier) string {
	var all []string
	for _, o := range places {
		isItsDefault := func(other earlier) bool { return other.Group == state.Default && !other.Place.Moved(o.Place) }
		if o.Group == state.Named && o.Place.Type != state.Local && slices.ContainsFunc(places, isItsDefault) {
			continue // it would only repeat the backend
		}
		for _, l := range o.occupied {
			all = append(all, l.String())
		}
	}
	return strings.Join(all, " and ")
}

func (e evidence) oldCopyWarning(c state.Copy) *diag.Diagnostic {
	return diag.Warningf(e.stack.Where(), "%s holds another state than the one in use, which is in %s", c.Old(), c.New()).
		WithFix("if it is an old copy, rename or remove it, so that it is never taken for the current one")
}

func (e evidence) leftError(left []earlier) error {
	return e.changedError("the state is in " + describe(left...) + "\nit now uses " + e.stack.Location().String())
}

func (e evidence) changedError(detail string) error {
	s := e.stack
	d := diag.Errorf("", "its backend changed, and its state has not moved with it").WithDetail(detail)
	switch {
	case s.Place.Partial:
		return d.WithFix("give the backend its %s with --backend-config, and pass --migrate-state to move the state "+
			"or --reconfigure to switch without it", strings.Join(s.Place.Missing(), " and "))
	case !s.Chosen:
		return d.WithFix("run `tfsynth plan %s` with --migrate-state or --reconfigure first, "+
			"or pass --ignore-missing-stack-dependencies", s.Name)
	}
	return d.WithFix("pass --migrate-state to move the state, " +
		"or --reconfigure to switch to the new backend and leave the state where it is")
}
