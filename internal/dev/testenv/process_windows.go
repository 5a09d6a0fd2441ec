package testenv

import "os/exec"

func detach(*exec.Cmd) {}

func unprivileged(cmd *exec.Cmd, dir string) error {
	cmd.Dir = dir
	return nil
}
