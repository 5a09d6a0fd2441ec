package synthesis

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project/lock"
)

// installs has the releases that a run has installed, so that all its passes install each at most once, and none that is locked.
type installs map[engine.Release]lock.Entry

func (known installs) installer(in input) resolve.Engine {
	entryOf := func(ctx context.Context, e *engine.Engine, r engine.Release) (lock.Entry, error) {
		for _, entry := range append(in.locks.All(r.Provider), known[r]) {
			if entry.Version == r.Version && len(entry.Hashes) > 0 {
				return entry, nil
			}
		}
		defer e.Step("Installing %s", r)()
		selected, err := e.Select(ctx, map[addr.Provider]string{r.Provider: r.Version.String()}, nil)
		known[r] = selected[r.Provider]
		return known[r], err
	}
	return resolve.Listed{Engine: in.engine, Registry: in.registry, Entry: entryOf}
}
