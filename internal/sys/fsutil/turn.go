package fsutil

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// TakeTurn waits until no other run holds dir, calling waiting first if it has to.
// The system ends the turn when the process dies, so no stale lock is ever left.
func TakeTurn(ctx context.Context, dir string, waiting func() (done func())) (release func(), err error) {
	// Locking the folder itself leaves no file in it.
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	held := false
	if runtime.GOOS != "windows" {
		held, err = lock.TryLock()
	}
	if err != nil || runtime.GOOS == "windows" {
		// Windows and NFS lock only files.
		cache, cacheErr := cacheDir()
		if cacheErr != nil {
			return nil, cacheErr
		}
		lock = flock.New(filepath.Join(cache, Key(dir)+".lock"))
		held, err = lock.TryLock()
	}
	if err == nil && !held {
		defer waiting()()
		_, err = lock.TryLockContext(ctx, 25*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	}
	return func() { _ = lock.Unlock() }, nil
}
