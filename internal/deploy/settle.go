package deploy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/outdir"
	"github.com/tfsynth/tfsynth/internal/state"
)

// passage is what it takes for a stack's state to be where its backend says.
type passage struct {
	copies []state.Copy
	// trail is where the state is afterwards.
	trail state.Trail
	notes []*diag.Diagnostic
}

// settle deals with every changed backend, and initialises the chosen stacks. Nothing is copied unless all can be.
// A changed backend stops the whole run; a failed init only its stack. Every init comes before the first plan,
// so that no provider is running while the plugin cache changes.
func (r *run) settle(ctx context.Context) error {
	passages := make([]passage, len(r.chosen))
	var errs []error
	for i, t := range r.chosen {
		var err error
		passages[i], err = r.examine(ctx, t)
		errs = append(errs, diag.Locate("stack "+t.name, err))
	}
	if err := cmp.Or(ctx.Err(), errors.Join(errs...)); err != nil {
		return err
	}
	if err := r.checkMigration(ctx, passages); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	var settled []string
	for i, t := range r.chosen {
		if err := r.pass(ctx, t, passages[i]); err != nil {
			errs = append(errs, diag.Locate("stack "+t.name, err))
			break
		}
		if t.initErr == nil {
			r.trails[t.name] = outdir.Trail{
				Places:    passages[i].trail,
				Selected:  t.chosenWorkspace(),
				Protected: r.protected(t),
				Suspects:  r.stillGone(t, r.trails[t.name].Suspects),
			}
			settled = append(settled, t.name)
			errs = append(errs, r.checkWorkspace(t))
		}
	}
	errs = append(errs, r.records.Settle(r.sightings.states, settled))
	return cmp.Or(ctx.Err(), errors.Join(errs...))
}

func (r *run) pass(ctx context.Context, t *target, p passage) error {
	for _, c := range p.copies {
		if c.Needed() {
			r.Log.Report(diag.Notef("stack "+t.name, "copying its state from %s to %s", c.Old(), c.New()))
		}
		if err := c.Carry(ctx, r.Project.Dir); err != nil {
			return err
		}
		r.sightings.forget(c.Old())
	}
	for _, c := range p.copies {
		if c.Old().File() == "" {
			r.Log.Report(diag.Notef("stack "+t.name, "the old state stays in %s; remove it once nobody uses that backend", c.Old()))
			continue
		}
		if state.SameFile(r.Project.Dir, c.Old(), c.New()) {
			continue
		}
		aside, err := state.SetAside(r.Project.Dir, c.Old())
		if err != nil {
			return err
		}
		r.Log.Report(diag.Notef("stack "+t.name, "its state is in %s, and the old file is set aside as %s", c.New(), aside))
	}
	for _, note := range p.notes {
		r.Log.Report(note)
	}
	if !r.isWarm(t) {
		t.initErr = r.initialise(ctx, t)
	}
	if _, byEngine := errors.AsType[*engine.Failure](t.initErr); !byEngine {
		return t.initErr
	}
	return nil
}

// examine decides what to do about the places that a stack has left. It changes nothing.
func (r *run) examine(ctx context.Context, t *target) (passage, error) {
	p, origins := passage{trail: state.TrailAt(t.place)}, r.origins(t)
	var err error
	switch {
	case len(origins) == 0 && r.Reconfigure && t.chosen:
		if r.startsAnew {
			r.sightings.forget(t.location())
		}
		return p, nil
	case len(origins) == 0:
		p.copies, err = r.leftByOtherSettings(ctx, t)
		if err == nil && len(p.copies) == 0 && r.MigrateState && t.chosen {
			p.copies, err = r.leftInDefaultPlaces(ctx, t)
		}
		return p, err
	case r.Reconfigure && t.chosen:
		p.notes = append(p.notes, diag.Notef("stack "+t.name, "it now uses %s; what is in %s stays there, and is no longer managed", t.location(), r.describe(origins)))
		return p, nil
	case r.MigrateState && t.chosen:
		return r.migration(ctx, t, origins, p)
	}
	var left []state.Origin
	for _, o := range origins {
		switch superseded, err := r.isSuperseded(ctx, t, o, &p); {
		case err != nil:
			return p, err
		case superseded:
		case o.Group != t.group() && o.Place.Keeps(t.place, t.group()):
			// Only other workspaces have moved. A run in one of them will stop.
			p.trail[o.Group] = o.Place
			if o.Place.Type == state.Local {
				p.notes = append(p.notes, diag.Warningf("stack "+t.name, "another workspace's state is left in %s", r.describe([]state.Origin{o})).
					WithFix("run again with --migrate-state to bring it along"))
			}
		default:
			left = append(left, o)
		}
	}
	if len(left) > 0 {
		return p, r.leftError(t, left)
	}
	return p, nil
}

// isSuperseded reports whether a doubtful origin is only an old copy, because the present place holds state too.
func (r *run) isSuperseded(ctx context.Context, t *target, o state.Origin, p *passage) (bool, error) {
	if !o.Doubtful || t.place.Partial {
		return false, nil
	}
	if o.Place.Type != state.Local {
		present, err := state.Look(ctx, r.ownStore(t), t.workspace)
		return !present.Empty(), err
	}
	copies, err := r.survey(ctx, t, []state.Origin{o})
	if err != nil || slices.ContainsFunc(copies, state.Copy.Needed) {
		return false, err
	}
	for _, c := range copies {
		if c.Done() {
			p.copies = append(p.copies, c)
		} else {
			p.notes = append(p.notes, oldCopyWarning(t, c))
		}
	}
	return true, nil
}

func (r *run) describe(origins []state.Origin) string {
	var all []string
	for _, o := range origins {
		hasDefault := slices.ContainsFunc(origins, func(other state.Origin) bool { return other.Group == state.Default && !other.Place.Moved(o.Place) })
		if o.Group == state.Named && o.Place.Type != state.Local && hasDefault {
			continue // it would only repeat the backend
		}
		for _, l := range o.Place.Occupied(r.Project.Dir, o.Group) {
			all = append(all, l.String())
		}
	}
	return strings.Join(all, " and ")
}

func (r *run) leftError(t *target, left []state.Origin) error {
	return changedError(t, "the state is in "+r.describe(left)+"\nit now uses "+t.location().String())
}

func changedError(t *target, detail string) error {
	d := diag.Errorf("", "its backend changed, and its state has not moved with it").WithDetail(detail)
	switch {
	case t.place.Partial:
		return d.WithFix("give the backend its %s with --backend-config, and pass --migrate-state to move the state "+
			"or --reconfigure to switch without it", strings.Join(t.place.Missing(), " and "))
	case !t.chosen:
		return d.WithFix("run `tfsynth plan %s` with --migrate-state or --reconfigure first, or pass --ignore-missing-stack-dependencies", t.name)
	}
	return d.WithFix("pass --migrate-state to move the state, or --reconfigure to switch to the new backend and leave the state where it is")
}
