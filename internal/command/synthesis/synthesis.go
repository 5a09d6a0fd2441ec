// Package synthesis runs the pipeline in a project that is open, for each command that needs it:
//
//	app -> draft -> require -> resolve -> follow -> pin -> render -> outdir
//	 ^                            |
//	 +--------- bindings ---------+
//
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

	Force, Frozen, Prune, IncludeIgnored, Check bool
}

// Run brings the output, the bindings and the locks up to date.
func Run(ctx context.Context, co *checkout.Checkout, o Options) (Outcome, error) {
	return pass(co, o, purpose{}, func(in input) (Outcome, error) {
		in = in.allowingOnlyBindings()
		s, stacks, err := computeToWrite(ctx, in, toOutput)
		if err != nil {
			return Outcome{}, err
		}
		outcome, err := write(ctx, in, s, stacks)
		if err == nil && !in.Check {
			in.report(notesOn(outcome.Moves, len(in.swaps) > 0))
		}
		return outcome, err
	})
}

// Versions works out what Run would pin.
func Versions(ctx context.Context, co *checkout.Checkout, o Options) (Outcome, error) {
	return pass(co, o, purpose{}, func(in input) (Outcome, error) {
		s, stacks, err := compute(ctx, in.allowingOnlyBindings())
		if err != nil {
			return Outcome{}, err
		}
		return describe(in, s.solution, stacks), nil
	})
}
