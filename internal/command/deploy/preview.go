package deploy

import (
	"bytes"
	"context"
	"io"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/graph"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
)

// preview plans a stack, and says so if applying its producers would give another plan.
func (s step) preview(ctx context.Context) (outcome, error) {
	// A plan that may fail only for want of a producer is held back until that is known.
	var held bytes.Buffer
	var to io.Writer = s.screen
	if s.awaited() != "" {
		to = &held
	}
	planned, o, err := s.plan(ctx, to, nil)
	if err == nil {
		o = s.withWaiting(o, planned)
	}
	if hasNothingToShow := o.status == Waiting && planned.Failed && planned.Summary == ""; !hasNothingToShow {
		s.screen.Show(held.Bytes())
	}
	if err == nil && o.status == Failed {
		err = s.explainFailure(planned)
	}
	return o, err
}

func (s step) awaited() string {
	if s.Request.Destroying {
		return ""
	}
	return s.Graph.Awaited(s.folder.Name, s.pending)
}

func (s step) lacking() (*graph.Lack, error) {
	if s.Request.Destroying {
		return nil, nil
	}
	return s.Graph.Lacking(s.folder.Name, s.pending, s.Request.IgnoreMissing, s.states.Of)
}

// withWaiting returns a plan's outcome in the light of the producers that have yet to be applied.
func (s step) withWaiting(o outcome, planned plan.Planned) outcome {
	if !planned.Failed {
		return o.awaiting(s.awaited())
	}
	if lack, _ := s.lacking(); lack != nil && lack.Producer.Chosen {
		return o.lacking(lack.Producer.Name, planned)
	}
	return o
}

func (o outcome) awaiting(producer string) outcome {
	switch {
	case producer == "":
		return o
	case o.status == Changes:
		o.detail = strings.TrimPrefix(o.detail+"; ", "; ") + "more may follow once " + producer + " is applied"
	default:
		o.detail = "reads an output that may change once " + producer + " is applied"
		o.effect = nil
	}
	o.status = Waiting
	return o
}

// lacking keeps what the engine could plan all the same.
func (o outcome) lacking(producer string, planned plan.Planned) outcome {
	o.status = Waiting
	o.detail = "cannot be planned until " + producer + " is applied"
	if planned.Summary != "" {
		o.detail = planned.Summary + "; the rest " + o.detail
		o.effect = planned.Effect
	}
	return o
}

// explainFailure puts the cause in place of the engine's errors if a plan failed on what a producer lacks.
func (s step) explainFailure(planned plan.Planned) error {
	lack, err := s.lacking()
	if lack == nil {
		s.screen.Show(planned.Errors)
		return err
	}
	producer := lack.Producer.Name
	d := diag.Errorf("", "it reads values of stack %s, which is not applied yet", producer)
	if lack.Output != "" {
		d = diag.Errorf("", "it reads the output %s of stack %s, which is not in that stack's state yet", lack.Output, producer)
	}
	return d.WithFix("run `tfsynth apply %s` first", producer)
}
