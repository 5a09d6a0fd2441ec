package synth

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
)

// Upgrade is Run, except that the named providers and modules, or all of them, move to the newest version
// that their constraints allow. With Options.Prune their unused entries leave the locks. With Options.Check it only reports.
//
// A name is a provider's local name, a terraformModules name or an address, with "provider:" or "module:"
// in front where that is ambiguous.
func Upgrade(ctx context.Context, options Options, names ...string) (*Result, error) {
	return within(ctx, options, func(co *checkout.Checkout) (*Result, error) {
		return resultOf(synthesis.Upgrade(ctx, co, options.internal(), names, options.Summary))
	})
}
