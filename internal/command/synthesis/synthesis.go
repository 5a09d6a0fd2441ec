// Package synthesis runs the pipeline in a project that is open, for each command that needs it. docs/architecture.md has the stages.
// Package synth is its public face, and says what the options and the commands mean.
package synthesis

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/pinning"
)

// Options are those of synth.Options that do not choose the project.
type Options struct {
	Stacks         []string
	App, Overrides string
	Policy         pinning.Policy
	ModuleMode     *bool
	Versions       string
	Sources        []string
	Context        map[string]string
	Vars, VarFiles []string
	Packages       []string
	From           string

	Force, Frozen, Prune, IncludeIgnored, Check bool
}

// Run brings the outputs, the bindings and the locks up to date.
func Run(ctx context.Context, checkouts []*checkout.Checkout, o Options) ([]Outcome, error) {
	return perform(checkouts, o, purpose{}, func(r run) ([]Outcome, error) {
		parts, err := r.each(ctx, func(ctx context.Context, in input) (part, error) {
			return computeToWrite(ctx, in.allowingOnlyBindings(), toOutput)
		})
		if err != nil {
			return nil, err
		}
		if len(parts) > 1 {
			warnOfRivals(parts)
		}
		outcomes, err := write(ctx, parts)
		if err == nil && !o.Check {
			reportMoves(parts, outcomes, len(o.Sources) > 0)
		}
		return outcomes, err
	})
}

// Versions works out what Run would pin.
func Versions(ctx context.Context, checkouts []*checkout.Checkout, o Options) ([]Outcome, error) {
	return perform(checkouts, o, purpose{}, func(r run) ([]Outcome, error) {
		parts, err := computeOnly(ctx, r, input.allowingOnlyBindings)
		return describe(parts), err
	})
}

// Reread readies the checkouts for running the engine on what has been written.
func Reread(checkouts []*checkout.Checkout, outcomes []Outcome) error {
	for i, co := range checkouts {
		if err := co.Reread(); err != nil {
			return err
		}
		co.Modules = outcomes[i].modules
	}
	return nil
}
