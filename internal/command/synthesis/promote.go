package synthesis

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
)

func checkPromotion(co *checkout.Checkout, from string) error {
	if from == "" {
		return nil
	}
	if _, err := co.Project.EnvironmentNamed(from, "--from"); err != nil {
		return err
	}
	if co.IsOneOfAll() || co.Environment.Name == from {
		return diag.Errorf("--from", "needs another environment to give the versions of %s to", from).WithFix("name that with --env")
	}
	return nil
}

// promotion returns what the environment uses that an upgrade takes its versions from, or nil.
// Its lock alone would not do, since that may also hold what it has long stopped using.
func promotion(ctx context.Context, in input) (*resolve.Promotion, error) {
	if in.From == "" {
		return nil, nil
	}
	e, err := in.project.EnvironmentNamed(in.From, "--from")
	if err != nil {
		return nil, err
	}
	source, err := in.solveElsewhere(ctx, e, resolve.Selector{})
	if err != nil {
		return nil, err
	}
	if !source.solution.All.AreLocked() {
		return nil, diag.Errorf("--from", "the locks of %s are out of date, so it has no versions to give", e.Name).
			WithFix("run `tfsynth synth --env %s`, and try those first", e.Name)
	}
	return &resolve.Promotion{From: e.Name, Answers: source.solution.All}, nil
}
