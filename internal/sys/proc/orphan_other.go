//go:build unix && !linux

package proc

import "syscall"

// interruptIfOrphaned does nothing: only Linux offers it.
func interruptIfOrphaned(*syscall.SysProcAttr) {}
