package deploy

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/outdir"
	"github.com/tfsynth/tfsynth/internal/refactor"
	"github.com/tfsynth/tfsynth/internal/stack"
	"github.com/tfsynth/tfsynth/internal/state"
	"github.com/tfsynth/tfsynth/internal/workspace"
)

// Proposal is what refactor has found.
type Proposal struct {
	Renames []refactor.Rename `json:"renames"`
	refactor.Findings
	Crossings []refactor.Crossing `json:"crossings"`
	// Waiting names the stacks that cannot be looked at until what they read is recorded or applied.
	Waiting []string `json:"waiting"`

	record  *refactor.Record
	records outdir.Records
	// states are those after the renames, and have no trails if there is none.
	states outdir.States
}

// Propose compares each chosen root with its state, and each module with its last output. Given are moves that the user has named.
// A stack's name may stand in one. It changes no state.
func Propose(ctx context.Context, w *workspace.Workspace, o Options, given []refactor.Move) (*Proposal, error) {
	if err := o.standFor(string(Plan)); err != nil {
		return nil, err
	}
	o.arguments = o.arguments.ForAnyPlan()
	r, err := open(w, o, Plan)
	if err != nil {
		return nil, err
	}
	defer r.clean()
	p, pending := &Proposal{records: r.records}, refactor.LoadPending(r.records)
	if p.record, err = refactor.Load(w.Project.Dir); err != nil {
		return nil, err
	}
	isRename := func(m refactor.Move) bool { return r.named(m.To) != nil }
	r.proposing, r.WantChanges, r.given = true, true, slices.DeleteFunc(slices.Clone(given), isRename)
	for _, t := range r.chosen {
		if err := refactor.CheckGiven(r.given, t.declaredAddresses()); err != nil {
			return nil, diag.Locate("stack "+t.name, err)
		}
		if t.module {
			p.add(pending.Open(t.name, r.Out.Document(t.name), r.given))
			t.chosen = false
		}
	}
	if r.chosen = slices.DeleteFunc(r.chosen, func(t *target) bool { return t.module }); len(r.chosen) == 0 {
		return p, nil
	}
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	if err := r.proposeRenames(ctx, p, slices.DeleteFunc(slices.Clone(given), func(m refactor.Move) bool { return !isRename(m) })); err != nil {
		return nil, err
	}
	r.screen = newScreen(r)
	r.schedule(ctx)
	var errs []error
	for _, t := range r.chosen {
		switch {
		case !t.status.OK():
			errs = append(errs, diag.Errorf("stack "+t.name, "cannot be compared with its state, since it cannot be planned: %s", t.detail))
		case !t.planned:
			p.Waiting = append(p.Waiting, t.name)
		case t.effect == nil && t.status == Changes:
			errs = append(errs, diag.Errorf("stack "+t.name, "cannot be compared with its state, since its backend hands out no plan").
				WithFix("write its moves into %s yourself", refactor.FileName))
		}
		if unexplained := t.unexplained(); unexplained != nil {
			r.Log.Report(unexplained)
		}
		p.add(t.found)
		p.Crossings = append(p.Crossings, t.arriving...)
		p.Crossings = append(p.Crossings, t.crossings...)
	}
	return p, cmp.Or(ctx.Err(), errors.Join(errs...))
}

func (p *Proposal) add(f refactor.Findings) {
	p.Moves, p.Ambiguous = append(p.Moves, f.Moves...), append(p.Ambiguous, f.Ambiguous...)
}

// proposeRenames pairs the stacks that are gone with those that have no state yet.
func (r *run) proposeRenames(ctx context.Context, p *Proposal, given []refactor.Move) error {
	gone := map[string]goneStack{}
	for _, g := range r.gone {
		gone[p.record.LastName(g.name)] = g
	}
	for _, m := range given {
		g, known := gone[m.From]
		if !known {
			g, known = r.lookAt(ctx, m.From, p.record.FormerPlace(r.named(m.To).place, m.From, m.To))
		}
		if !known || g.heir != nil && g.heir.name != m.To || r.named(m.From) != nil {
			return diag.Errorf("--move", "no stack %s is gone and has left a state behind", m.From).WithFix("%s", diag.Choices(m.From, slices.Collect(maps.Keys(gone))))
		}
		if err := r.proposeRename(p, m.From, g, r.named(m.To)); err != nil {
			return err
		}
		delete(gone, m.From)
	}
	best, claims := map[string][]*target{}, map[*target][]string{}
	for _, name := range slices.Sorted(maps.Keys(gone)) {
		if g := gone[name]; r.named(name) == nil && (g.heir == nil || p.record.Mentions(name)) {
			best[name] = r.likeliest(g, p)
		}
		for _, t := range best[name] {
			claims[t] = append(claims[t], name)
		}
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(best)) {
		switch heirs := best[name]; {
		case len(heirs) == 1 && len(claims[heirs[0]]) == 1:
			errs = append(errs, r.proposeRename(p, name, gone[name], heirs[0]))
		case len(heirs) > 0:
			p.Ambiguous = append(p.Ambiguous, refactor.Ambiguity{From: []string{name}, To: names(heirs)})
		default:
			r.Log.Report(diag.Warningf("", "stack %s is gone and has left its state in %s, but no chosen stack without a state is like it", name, gone[name].location).
				WithFix("if it was renamed, say so with --move %s=NEW", name))
		}
	}
	return errors.Join(errs...)
}

// likeliest returns the chosen stacks without a state that have the most of what a stack has left.
func (r *run) likeliest(g goneStack, p *Proposal) (heirs []*target) {
	if g.heir != nil {
		return []*target{g.heir}
	}
	most := 1
	for _, t := range r.chosen {
		likeness := refactor.Likeness(g.snapshot, t.declaredAddresses())
		isTaken := slices.ContainsFunc(p.Renames, func(rename refactor.Rename) bool { return rename.To == t.name })
		if likeness < most || isTaken || r.mayHaveState(t) {
			continue
		}
		if likeness > most {
			most, heirs = likeness, nil
		}
		heirs = append(heirs, t)
	}
	return heirs
}

func (r *run) mayHaveState(t *target) bool {
	if t.place.Type == state.Local {
		return t.place.HoldsAny(r.Project.Dir)
	}
	snapshot, err := t.firstSnapshot()
	return err != nil || !snapshot.Empty()
}

func (r *run) proposeRename(p *Proposal, from string, g goneStack, t *target) error {
	if g.heir == nil && r.mayHaveState(t) {
		return diag.Errorf("stack "+t.name, "has a state of its own in %s, which taking that of %s would strand", t.location(), from).
			WithFix("if it has made duplicates, run `tfsynth destroy %s` first", t.name)
	}
	// Only a backend in the stack's own document can be respelt.
	declared := append(stack.Backends(r.Out.Document(t.name)), state.Backend{})[0]
	rename, err := p.record.Renaming(from, t.name, g.place, t.place, declared)
	if g.heir != nil && err != nil {
		rename, err = refactor.Rename{From: from, To: t.name}, nil
	}
	if p.states.Trails == nil {
		p.states = outdir.States{Trails: maps.Clone(r.trails), Sightings: r.sightings.states.Sightings}
	}
	trail := r.trails[from]
	trail.Places = state.TrailAt(g.place)
	delete(p.states.Trails, from)
	p.states.Trails[t.name], p.Renames = trail, append(p.Renames, rename)
	return err
}

// Record writes the renames and the moves.
func (p *Proposal) Record() error {
	for _, rename := range p.Renames {
		p.record.Rename(rename)
	}
	for _, m := range p.Moves {
		if err := p.record.Add(m); err != nil {
			return err
		}
	}
	if err := p.record.Save(); err != nil || p.states.Trails == nil {
		return err
	}
	return p.records.SaveStates(p.states)
}
