package deploy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/outdir"
	"github.com/tfsynth/tfsynth/internal/refactor"
	"github.com/tfsynth/tfsynth/internal/workspace"
)

// Proposal is what refactor has found.
type Proposal struct {
	Renames []refactor.Rename `json:"renames"`
	refactor.Findings
	Crossings []refactor.Crossing `json:"crossings"`
	// Waiting names the stacks that cannot be looked at until what they read is recorded or applied.
	Waiting []string `json:"waiting"`

	// Gone has a notice for each stack that is gone and is not among the renames.
	Gone []string `json:"notices,omitempty"`
	// OnRecord has the given renames that were recorded before.
	OnRecord []refactor.Move `json:"-"`
	// Unfinished says that a stack can be planned only once the given moves are on record.
	Unfinished bool `json:"-"`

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
	p, pending := &Proposal{record: r.moved, records: r.records}, refactor.LoadPending(r.records)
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
		case t.status == Failed && len(t.found.Moves) > 0:
			p.Unfinished = true
		case t.refusal != nil:
			errs = append(errs, diag.Locate("--move", t.refusal))
		case !t.status.OK():
			errs = append(errs, diag.Errorf("stack "+t.name, "cannot be compared with its state, since it cannot be planned: %s", t.detail).
				WithDetail(strings.Join(t.notices(), "\n")))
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
	p.Moves = append(p.Moves, f.Moves...)
	p.Ambiguous = append(p.Ambiguous, f.Ambiguous...)
	p.Rekeyed = append(p.Rekeyed, f.Rekeyed...)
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
