//go:build unix

package testenv

import (
	"os"
	"os/exec"
	"syscall"
)

// detach keeps a command off the developer's terminal, so that a test runs as it does in CI.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

const nobody = 65534

// unprivileged makes a command run in a folder of its own as someone other than root, which PostgreSQL insists on.
func unprivileged(cmd *exec.Cmd, dir string) error {
	cmd.Dir = dir
	if os.Getuid() != 0 {
		return nil
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return os.Chown(dir, nobody, nobody)
}
