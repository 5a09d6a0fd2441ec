package deploy

import (
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/graph"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
)

func (s step) awaited() []*graph.Edge {
	if s.Request.Destroying {
		return nil
	}
	return s.Graph.Awaited(s.folder.Name, s.earlier.having(Changes, Waiting))
}

func (s step) lacking() (*graph.Lack, error) {
	if s.Request.Destroying {
		return nil, nil
	}
	return s.Graph.Lacking(s.folder.Name, s.earlier.having(Changes, Waiting), s.Request.IgnoreMissing, s.states.Of)
}

// withWaiting returns the outcome of a plan against today's outputs, in the light of the producers that have yet to be applied.
func (s step) withWaiting(o outcome, planned plan.Planned) outcome {
	if !planned.Failed {
		return o.awaiting(producersOf(s.awaited()))
	}
	if lack, _ := s.lacking(); lack != nil && lack.Producer.MayRun() {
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
	o.planned = nil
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
	if !o.isPreview {
		o.planned = nil
	}
	return o
}

// because adds why a waiting stack has no whole preview.
func (o outcome) because(reason string) outcome {
	if o.status == Waiting {
		o.detail += ": " + reason
	}
	return o
}

func producersOf(edges []*graph.Edge) string {
	var names []string
	for _, e := range edges {
		names = append(names, e.Producer.Name)
	}
	return strings.Join(names, " and ")
}

// orExplained returns an error that kept the engine from planning, or else explains a plan that has failed.
func (s step) orExplained(planned plan.Planned, err error) error {
	if err == nil && planned.Failed {
		return s.explainFailure(planned)
	}
	return err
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
