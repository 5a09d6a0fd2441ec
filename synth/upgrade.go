package synth

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
)

// Upgrade is Run, except that the named providers and modules, or all of them, move to the newest version
// that their constraints allow. With Options.Prune their unused entries leave the locks. With Options.Check it only reports.
//
// With Options.From they move to that environment's versions and hashes instead.
//
// A name is a provider's local name, a terraformModules name or an address, with "provider:" or "module:"
// in front where that is ambiguous.
func Upgrade(ctx context.Context, options Options, names ...string) (*Result, error) {
	return within(ctx, options, func(all []*checkout.Checkout) (*Result, error) {
		return resultOf(synthesis.Upgrade(ctx, all, options.internal(), synthesis.Upgrading{Names: names, Summary: options.Summary}))
	})
}
