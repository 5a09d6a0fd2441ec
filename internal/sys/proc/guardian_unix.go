//go:build unix

package proc

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// If we are killed, an engine must be interrupted exactly once, and must still be able to print: a write to a pipe
// with no reader would end it before it has saved its state. Two idle shells in sessions of their own see to that.

// relayed returns a pipe whose content goes on to another for as long as that is read, and nowhere afterwards.
// It takes the other over. On a system with no shell it returns the other.
func relayed(to *os.File) *os.File {
	cat, err := exec.LookPath("cat")
	if err != nil {
		return to
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return to
	}
	defer reader.Close()
	relay := Shell(`"$0" || "$0" >/dev/null`)
	relay.Args = append(relay.Args, cat)
	relay.Stdin = reader
	relay.Stdout = to
	if !startApart(relay) {
		_ = writer.Close()
		return to
	}
	_ = to.Close()
	return writer
}

// startGuardian has the child interrupted if we end without having called dismiss.
func (c *child) startGuardian() (dismiss func()) {
	target := -c.pid
	if c.foreground {
		target = c.pid // its group is ours
	}
	guardian := Shell(fmt.Sprintf("read _ || kill -s INT -- %d", target))
	input, err := guardian.StdinPipe()
	if err != nil || !startApart(guardian) {
		return func() {}
	}
	return sync.OnceFunc(func() { _, _ = fmt.Fprintln(input) })
}

// startApart starts a command that no signal to our group or from our terminal reaches.
func startApart(cmd *exec.Cmd) bool {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if cmd.Start() != nil {
		return false
	}
	go func() { _ = cmd.Wait() }()
	return true
}
