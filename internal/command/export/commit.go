package export

import (
	"context"
	"os"
	"path"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

const workFolder = ".export" + protocol.WorkSuffix

// Commit carries the plan out. BeforeRenames is the point of no return, as in owned.Commit.
func (p *Plan) Commit(ctx context.Context, report func(*diag.Diagnostic), beforeRenames func() error) error {
	for _, folder := range p.folders {
		_ = os.RemoveAll(folder.Abs(workFolder)) // of a run that was killed
		fsutil.Sweep(folder.Path)
	}
	err := owned.Commit(ctx, nil, beforeRenames, slices.Concat(p.before, p.Changes))
	for _, folder := range p.folders {
		if fsutil.IsDir(folder.Path) {
			_ = os.Remove(folder.Path) // unless it holds anything
		}
	}
	for _, c := range p.Changes {
		if c.WasSetAside() {
			report(diag.Warningf(c.Path, "was not as tfsynth wrote it, and is now %s", path.Base(c.KeptAs)))
		}
	}
	return err
}
