//go:build unix

package fsutil

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// giveOwner gives a file the owner and the group of another, and reports whether it now has them.
func giveOwner(path string, of fs.FileInfo) bool {
	owner, ok := of.Sys().(*syscall.Stat_t)
	return ok && os.Chown(path, int(owner.Uid), int(owner.Gid)) == nil
}

// IsBusy reports whether an operation has failed because another program has the file.
func IsBusy(err error) bool { return errors.Is(err, syscall.EBUSY) }

// Restrict does for a private file or folder on Windows what its mode does here.
func Restrict(string) error { return nil }

func makeJunction(_, _ string) error { return errors.ErrUnsupported }
