package deploy

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/backend"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
)

// proposal is what one look at the stacks has found.
type proposal struct {
	Found
	// onRecord has the given renames that were recorded before.
	onRecord []refactor.Move
	// isUnfinished says that a stack can be planned only once the given moves are on record.
	isUnfinished bool

	moved  *refactor.Record
	memory *backend.Memory
	// formerly has where each renamed stack has its state, by its old name.
	formerly map[string]target.Gone
}

// propose compares each chosen root with its state, and each module with its last output. It changes no state.
func propose(ctx context.Context, co *checkout.Checkout, r request.Request, given []refactor.Move) (*proposal, error) {
	l, err := load(ctx, co, r)
	if err != nil {
		return nil, err
	}
	defer l.finish()
	var renames, moves []refactor.Move
	for _, m := range given {
		if l.Stacks.Named(m.To) != nil {
			renames = append(renames, m)
		} else {
			moves = append(moves, m)
		}
	}
	for _, s := range l.Stacks.Chosen() {
		if err := refactor.CheckGiven(moves, s.Config.Declared()); err != nil {
			return nil, diag.Locate(s.Where(), err)
		}
	}
	found := &proposal{moved: l.Moved, memory: l.backends.Memory, formerly: map[string]target.Gone{}}
	pending := refactor.LoadPending(co.Records())
	roots, modules := l.Stacks.Roots()
	for _, s := range modules {
		found.add(pending.Open(s.Name, s.Document(), moves))
	}
	if len(roots.Chosen()) == 0 {
		return found, nil
	}
	l.Stacks = roots
	p, err := l.prepare(ctx)
	if err != nil {
		return nil, proc.OrInterrupted(ctx, err)
	}
	if err := found.addRenames(ctx, p, renames); err != nil {
		return nil, err
	}
	var errs []error
	for _, o := range p.eachStack(ctx, func(s step, ctx context.Context) (outcome, error) { return s.compare(ctx, moves) }) {
		errs = append(errs, found.addOutcome(p, o))
	}
	return found, proc.OrInterrupted(ctx, errors.Join(errs...))
}

// compare is a preview that shows nothing.
func (s step) compare(ctx context.Context, given []refactor.Move) (outcome, error) {
	s.co.Log.Announce("Comparing %s with its state", s.folder.Name)
	planned, o, err := s.plan(ctx, io.Discard, given)
	if err != nil {
		return o, err
	}
	o = s.withWaiting(o, planned)
	if o.status == Failed && len(o.review.Found.Moves) == 0 { // with those on record, it is planned again
		return o, s.explainFailure(planned)
	}
	return o, nil
}

func (found *proposal) addOutcome(p *prepared, o outcome) error {
	arriving := p.arrivals[o.stack.Name]
	if unexplained := p.Unexplained(o.stack, o.review); unexplained != nil {
		p.co.Log.Report(unexplained)
	}
	found.add(o.review.Found)
	found.Crossings = slices.Concat(found.Crossings, arriving, o.review.Crossings)
	switch {
	case o.status == Failed && len(o.review.Found.Moves) > 0:
		found.isUnfinished = true
	case o.review.Refusal != nil:
		return diag.Locate("--move", o.review.Refusal)
	case !o.status.OK():
		return diag.Errorf(o.stack.Where(), "cannot be compared with its state, since it cannot be planned: %s", o.detail).
			WithDetail(strings.Join(p.Notices(o.stack, o.review, arriving), "\n"))
	case !o.isPlanned:
		found.Waiting = append(found.Waiting, o.stack.Name)
	case o.effect == nil && o.status == Changes:
		return diag.Errorf(o.stack.Where(), "cannot be compared with its state, since its backend hands out no plan").
			WithFix("write its moves into %s yourself", refactor.FileName)
	}
	return nil
}

func (found *proposal) add(f refactor.Findings) {
	found.Moves = append(found.Moves, f.Moves...)
	found.Ambiguous = append(found.Ambiguous, f.Ambiguous...)
	found.Rekeyed = append(found.Rekeyed, f.Rekeyed...)
}

// record writes the renames and the moves.
func (found *proposal) record() error {
	for _, rename := range found.Renames {
		found.moved.Rename(rename)
	}
	for _, m := range found.Moves {
		if err := found.moved.Add(m); err != nil {
			return err
		}
	}
	if err := found.moved.Save(); err != nil {
		return err
	}
	for _, rename := range found.Renames {
		if err := found.memory.Rename(rename.From, rename.To, found.formerly[rename.From].Place); err != nil {
			return err
		}
	}
	return nil
}
