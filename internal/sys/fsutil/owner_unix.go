//go:build unix

package fsutil

import (
	"io/fs"
	"os"
	"syscall"
)

// giveOwner gives a file the owner and the group of another, and reports whether it now has them.
func giveOwner(path string, of fs.FileInfo) bool {
	owner, ok := of.Sys().(*syscall.Stat_t)
	return ok && os.Chown(path, int(owner.Uid), int(owner.Gid)) == nil
}
