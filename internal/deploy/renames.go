package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/draft"
	"github.com/tfsynth/tfsynth/internal/outdir"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/refactor"
	"github.com/tfsynth/tfsynth/internal/stack"
	"github.com/tfsynth/tfsynth/internal/state"
)

// A stack that is gone beside one that is new looks the same whether it was renamed or is another stage's.
// To take the second for the first would hand one stage another's state, so only the user says that a stack was renamed.

// proposeRenames checks the renames that the user has given.
func (r *run) proposeRenames(ctx context.Context, p *Proposal, given []refactor.Move) error {
	gone := map[string]goneStack{}
	for _, g := range r.gone {
		gone[r.moved.LastName(g.name)] = g
	}
	for _, m := range given {
		if r.named(m.From) == nil && r.moved.LastName(m.From) == m.To {
			p.OnRecord = append(p.OnRecord, m)
			continue
		}
		t := r.named(m.To)
		g, known := gone[m.From]
		if !known {
			g, known = r.lookAt(ctx, m.From, r.moved.FormerPlace(t.place, m.From, m.To))
		}
		if !known || g.heir != nil && g.heir != t || r.named(m.From) != nil {
			return diag.Errorf("--move", "no stack %s is gone and has left a state behind", m.From).
				WithFix("%s", diag.Choices(m.From, slices.Collect(maps.Keys(gone))))
		}
		if err := r.proposeRename(p, m.From, g, t); err != nil {
			return err
		}
		delete(gone, m.From)
	}
	for _, name := range slices.Sorted(maps.Keys(gone)) {
		if gone[name].heir == nil {
			p.Gone = append(p.Gone, gone[name].notice())
		}
	}
	return nil
}

func (r *run) mayHaveState(t *target) bool {
	if t.place.Type == state.Local {
		return t.place.HoldsAny(r.Project.Dir)
	}
	snapshot, err := t.snapshot()
	return err != nil || !snapshot.Empty()
}

func (r *run) proposeRename(p *Proposal, from string, g goneStack, t *target) error {
	if g.heir == nil && r.mayHaveState(t) {
		return diag.Errorf("stack "+t.name, "has a state of its own in %s, which taking that of %s would strand", t.location(), from).
			WithFix("if it has made duplicates, run `tfsynth destroy %s` first", t.name)
	}
	roster := r.roster()
	roster.Former[t.name] = slices.Concat(roster.Former[from], []string{from})
	if err := r.refuseDropped(roster, from, t, "give "+t.name+" an entry of its own, or narrow this one"); err != nil {
		return err
	}
	// Only a backend in the stack's own document can be respelt.
	declared := append(stack.Backends(r.Out.Document(t.name)), state.Backend{})[0]
	rename, err := r.moved.Renaming(from, t.name, r.unsheltered(g.place, r.moved.FirstName(from)), r.unsheltered(t.place, t.name), declared)
	if g.heir != nil && err != nil {
		rename, err = refactor.Rename{From: from, To: t.name}, nil
	}
	if p.states.Trails == nil {
		p.states = outdir.States{Trails: maps.Clone(r.trails), Sightings: r.sightings.states.Sightings}
	}
	trail := r.trails[from]
	trail.Places = state.TrailAt(g.place)
	delete(p.states.Trails, from)
	p.states.Trails[t.name] = trail
	p.Renames = append(p.Renames, rename)
	return err
}

func (r *run) roster() project.Roster {
	return project.Roster{Names: names(r.all), Former: r.moved.FormerNames()}
}

func (r *run) refuseDropped(roster project.Roster, from string, t *target, fix string) error {
	var errs []error
	for _, e := range r.Project.Dropped(roster, from, t.name) {
		errs = append(errs, diag.Errorf(e.Where, "%s: %q is meant for stack %s, and stack %s would take that state without it",
			e.Section, e.Pattern, from, t.name).WithFix("%s", fix))
	}
	return errors.Join(errs...)
}

// checkHeirs stops a stack that has taken another's state under a new name, and would go without what is on file under the old one.
func (r *run) checkHeirs() error {
	var errs []error
	for _, g := range r.gone {
		if g.heir == nil || !g.heir.chosen || r.proposing || r.moved.LastName(g.name) != g.name {
			continue
		}
		fix := fmt.Sprintf("if it was renamed, run `tfsynth refactor --move %s=%s`", g.name, g.heir.name)
		errs = append(errs, r.refuseDropped(r.roster(), g.name, g.heir, fix))
		if r.moved.Mentions(g.name) {
			errs = append(errs, diag.Errorf(refactor.FileName, "has lines for stack %s, and stack %s would take that state without them",
				g.name, g.heir.name).WithFix("%s", fix))
		}
	}
	return errors.Join(errs...)
}

// On a fresh clone only the plan can show that a stack had another name: it destroys what is on file under a name that no stack has.

func (r *run) refuseUnclaimedMoves(t *target) error {
	actions := map[string]ResourceAction{}
	for _, resource := range t.effect.resources {
		actions[resource.Address] = resource.Action
		actions[refactor.TopOf(resource.Address)] = resource.Action
	}
	for _, m := range r.moved.Unclaimed(names(r.all)) {
		if actions[m.From] == ResourceAction(tfjson.ActionDelete) && t.config.Declares(refactor.TopOf(m.To)) {
			return diag.Errorf("", "this would destroy %s, whose move is on record for stack %s, and no stack has that name", m.From, m.Stack).
				WithFix("if the stack was renamed, %s with --move %s=%s; if that is another stage, with --move OLD=NEW for this address",
					refactorFix, m.Stack, t.name)
		}
	}
	return nil
}

func (r *run) refuseUnclaimedFiles(t *target) error {
	for include, files := range draft.Unclaimed(r.Project, r.roster(), r.Engine.Tofu) {
		for _, resource := range t.effect.resources {
			top := refactor.TopOf(resource.Address)
			if !resource.steps.Delete() || !files.Declares(top) || t.config.Declares(top) {
				continue
			}
			const message = `this would destroy %s, which the files in "include" for %q declare, and no stack has that name`
			return diag.Errorf("", message, top, include.Stacks).
				WithFix("if the stack was renamed, rename that entry too; if not, run `%s` first", t.destroyCommand(top))
		}
	}
	return nil
}
