package fsutil

import (
	"context"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/tfsynth/tfsynth/internal/base/diag"
)

// cacheDir returns the folder for what can be made again, creating it.
func cacheDir() (string, error) {
	dir := os.Getenv("TFSYNTH_CACHE_DIR")
	var err error
	if dir == "" {
		dir, err = os.UserCacheDir()
		dir = filepath.Join(dir, "tfsynth")
	}
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", diag.Errorf("", "cannot create the cache folder: %v", err).WithFix("set TFSYNTH_CACHE_DIR to a writable folder")
	}
	return dir, nil
}

// ownerFile is locked for as long as the run that owns a scratch folder lives.
const ownerFile = ".owner"

// Scratch returns the cache, and a private folder in it that no other run has, wherever else the cache is mounted.
// It removes the folders of runs that were killed, since they may hold secrets.
func Scratch(ctx context.Context) (cache, scratch string, clean func(), err error) {
	if cache, err = cacheDir(); err != nil {
		return "", "", nil, err
	}
	runs := filepath.Join(cache, "runs")
	if err := os.MkdirAll(runs, 0o700); err != nil {
		return "", "", nil, err
	}
	// A folder must not be taken for abandoned before its run has locked it.
	endTurn, err := TakeTurn(ctx, runs, func() func() { return func() {} })
	if err != nil {
		return "", "", nil, err
	}
	defer endTurn()
	removeAbandoned(runs)
	if scratch, err = os.MkdirTemp(runs, ""); err != nil {
		return "", "", nil, err
	}
	if err := Restrict(scratch); err != nil {
		return "", "", nil, err
	}
	owner := flock.New(filepath.Join(scratch, ownerFile))
	clean = func() {
		_ = owner.Unlock()
		_ = os.RemoveAll(scratch)
	}
	return cache, scratch, clean, owner.Lock()
}

func removeAbandoned(runs string) {
	entries, _ := os.ReadDir(runs)
	for _, entry := range entries {
		scratch := filepath.Join(runs, entry.Name())
		owner := flock.New(filepath.Join(scratch, ownerFile), flock.SetFlag(os.O_RDWR))
		if abandoned, _ := owner.TryLock(); abandoned {
			_ = owner.Unlock()
			_ = os.RemoveAll(scratch)
		}
	}
}
