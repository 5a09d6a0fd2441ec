package synth

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Export is Run, except that it writes HCL into dir, and leaves the output folder alone. It fails unless the text means what the JSON does.
// One stack that Options.Stacks names in full goes into dir itself; otherwise each goes into a folder of its name.
// If the project has environments and none is named, each has such a folder in dir.
// Result.Output and each Stack.Dir are the export's. A Change's Diff names the places that differ, and holds no value.
func Export(ctx context.Context, options Options, dir string) (*Result, error) {
	if dir == "" {
		return nil, diag.Errorf("", "export needs a folder to write into").WithFix("add --to DIR")
	}
	return within(ctx, options, func(all []*checkout.Checkout) (*Result, error) {
		return resultOf(synthesis.Export(ctx, all, options.internal(), fsutil.Abs(all[0].Start, dir)))
	})
}
