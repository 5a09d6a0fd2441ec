package backend

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/modulecache"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// InitialiseCopy gives a copy of the folder other providers and modules, and the backend that the folder itself is initialised with.
func (f Folder) InitialiseCopy(ctx context.Context, copied engine.Session, providers lock.Entries, modules modulecache.Calls) error {
	root := copied.Root()
	for _, path := range []string{f.Data.BackendFile(), f.Data.WorkspaceFile()} {
		content, err := os.ReadFile(path)
		if err == nil {
			err = fsutil.Replace(root.Data.Path(filepath.Base(path)), content, 0o600, false)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	seeds, err := f.backends.seeds(ctx, f.Name)
	if err != nil {
		return err
	}
	if providers, err = f.backends.co.Engine.WithLocalHashes(ctx, providers); err != nil {
		return err
	}
	maps.Copy(seeds, providers)
	if err := fsutil.Replace(filepath.Join(root.Dir, lock.ProviderFile), seeds.Render(), 0o600, false); err != nil {
		return err
	}
	if err := modules.Carry(f.Data, root.Data); err != nil {
		return err
	}
	_, arguments := f.backends.request.Init.Arguments.Take("lockfile")
	return initWith(ctx, copied, modules, noPartial, append(arguments, "-backend=false"))
}
