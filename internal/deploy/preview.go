package deploy

import (
	"bytes"
	"context"
	"io"
	"strings"

	"github.com/tfsynth/tfsynth/internal/diag"
)

// preview plans a stack, and says so if applying its producers would give another plan.
func (r *run) preview(ctx context.Context, t *target) (Status, error) {
	var awaited *target
	if !r.Destroying {
		awaited = t.awaited()
	}
	// A plan that may fail only for want of a producer is held back until that is known.
	var held bytes.Buffer
	var to io.Writer = r.screen
	switch {
	case r.proposing:
		r.Log.Announce("Comparing %s with its state", t.name)
		to = io.Discard
	case awaited != nil:
		to = &held
	}
	p, err := r.plan(ctx, t, to)
	if err == nil && p.failed() {
		return r.previewPart(t, p, held.Bytes())
	}
	r.screen.write(held.Bytes())
	switch t.planned = err == nil; {
	case err != nil:
		return Failed, err
	case awaited == nil && p.changes:
		return Changes, nil
	case awaited == nil:
		return Unchanged, nil
	case p.changes:
		t.detail = strings.TrimPrefix(t.detail+"; ", "; ") + "more may follow once " + awaited.name + " is applied"
	default:
		t.detail, t.effect = "reads an output that may change once "+awaited.name+" is applied", nil
	}
	return Waiting, nil
}

// previewPart deals with a plan that has failed. If that is for want of a producer, it shows what the engine could plan all the same.
func (r *run) previewPart(t *target, p planned, held []byte) (Status, error) {
	l, err := r.unready(t)
	if err != nil || l.producer == nil || !l.producer.chosen {
		if len(t.found.Moves) > 0 {
			return Failed, nil // refactor plans again once they are recorded
		}
		r.screen.write(held)
		return Failed, r.explainFailure(t, p)
	}
	t.detail = "cannot be planned until " + l.producer.name + " is applied"
	if p.summary != "" {
		r.screen.write(held)
		t.detail = p.summary + "; the rest " + t.detail
		t.effect, _ = parseEffect(p.part, r.RefreshOnly) // without one, the report claims nothing
	}
	return Waiting, nil
}

// awaited returns a producer whose plan changes an output that t reads, or may do so.
func (t *target) awaited() *target {
	for _, producer := range t.producers {
		if len(t.reads[producer]) == 0 || !producer.isPending() {
			continue
		}
		if producer.status == Waiting || producer.effect == nil || producer.effect.changesAny(t.outputsRead(producer)) {
			return producer
		}
	}
	return nil
}

// isPending may be asked only of a stack whose turn is over, or that has none.
func (t *target) isPending() bool { return t.status == Changes || t.status == Waiting }

// lack is what a stack reads and a producer's state does not hold.
type lack struct {
	producer *target
	// output is "" if that state is empty.
	output string
}

// unready has no producer if t lacks nothing.
func (r *run) unready(t *target) (lack, error) {
	if r.Destroying {
		return lack{}, nil
	}
	for _, producer := range t.producers {
		mayLack := producer.isPending() || !producer.chosen && !r.IgnoreMissing && !t.perhaps[producer]
		if len(t.reads[producer]) == 0 || !mayLack {
			continue
		}
		snapshot, err := producer.snapshot()
		if err != nil {
			return lack{}, err
		}
		if snapshot.Empty() {
			return lack{producer: producer}, nil
		}
		for _, name := range t.outputsRead(producer) {
			if producer.config.Outputs[name] != nil && !snapshot.HasOutput(name) {
				return lack{producer: producer, output: name}, nil
			}
		}
	}
	return lack{}, nil
}

// explainFailure puts the cause in place of the engine's errors if a plan failed on what a producer lacks.
func (r *run) explainFailure(t *target, p planned) error {
	l, err := r.unready(t)
	if l.producer == nil {
		r.screen.write(p.errors)
		return err
	}
	d := diag.Errorf("", "it reads values of stack %s, which is not applied yet", l.producer.name)
	if l.output != "" {
		d = diag.Errorf("", "it reads the output %s of stack %s, which is not in that stack's state yet", l.output, l.producer.name)
	}
	return d.WithFix("run `tfsynth apply %s` first", l.producer.name)
}
