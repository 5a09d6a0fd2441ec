//go:build unix

package proc

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Shell prepares a command line.
func Shell(line string) *exec.Cmd { return exec.Command("/bin/sh", "-c", line) }

// child is a started command. In the foreground of a terminal it stays in our process group, since any other
// is stopped when it asks a question. Elsewhere it gets a session with no terminal, where asking fails at once.
type child struct {
	pid        int
	foreground bool
	// gotCtrlC reports whether the terminal has interrupted the child. The first call settles the answer.
	gotCtrlC func() bool
	// dismissGuardian leaves it to us alone to interrupt the child.
	dismissGuardian func()

	mu     sync.Mutex
	family []int // in the foreground, the processes that have been signalled
}

func start(cmd *exec.Cmd, patience Patience) (*child, error) {
	c := &child{foreground: inForeground(), gotCtrlC: func() bool { return false }, dismissGuardian: func() {}}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: !c.foreground}
	if patience == Brief {
		interruptIfOrphaned(cmd.SysProcAttr)
	}
	if c.foreground && cmd.Stdin == nil && term.IsTerminal(int(os.Stdin.Fd())) {
		cmd.Stdin = os.Stdin
	}
	if err := startIgnoringHangUps(cmd); err != nil {
		return nil, err
	}
	c.pid = cmd.Process.Pid
	if patience == Unlimited {
		c.dismissGuardian = c.startGuardian()
	}
	if c.foreground {
		c.gotCtrlC = startWitness(syscall.Getpgrp()).died
	}
	return c, nil
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

var starting sync.Mutex

// startIgnoringHangUps keeps a closed terminal from killing an engine and its providers: we interrupt them instead.
// A child can only inherit that from us.
func startIgnoringHangUps(cmd *exec.Cmd) error {
	if hangUps != nil && !cmd.SysProcAttr.Setsid {
		starting.Lock()
		defer starting.Unlock()
		signal.Ignore(syscall.SIGHUP)
		defer signal.Notify(hangUps, syscall.SIGHUP)
	}
	return cmd.Start()
}

// witness tells a signal to a whole group, which a child in it got too, from one to us alone, which it did not.
// Go does not say who sent a signal, so an idle process stands beside the child, and dies of the first kind only.
type witness struct {
	ended <-chan struct{}
	// died dismisses it, so the first call settles the answer.
	died func() bool
}

func startWitness(group int) witness {
	idle := Shell("read _")
	idle.SysProcAttr = &syscall.SysProcAttr{Setpgid: group != syscall.Getpgrp(), Pgid: group}
	input, err := idle.StdinPipe()
	if err != nil || startIgnoringHangUps(idle) != nil {
		return witness{died: func() bool { return false }}
	}
	var code int
	ended := make(chan struct{})
	go func() {
		code, _ = ExitCode(idle.Wait())
		close(ended)
	}()
	return witness{ended: ended, died: func() bool {
		_ = input.Close()
		_ = idle.Process.Signal(syscall.SIGCONT) // its group may have been stopped
		<-ended
		return code > bySignal
	}}
}

func (c *child) interrupt() {
	c.dismissGuardian()
	if !c.gotCtrlC() {
		c.signal(syscall.SIGINT)
	}
	c.signal(syscall.SIGCONT) // a stopped process handles nothing
}

func (c *child) interruptAgain() { c.signal(syscall.SIGINT) }

func (c *child) kill() { c.signal(syscall.SIGKILL) }

// lives reports whether anything that the child started, other than a daemon, is still running.
func (c *child) lives() bool {
	if !c.foreground {
		return syscall.Kill(-c.pid, 0) == nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.family, inOurGroup)
}

func inOurGroup(pid int) bool {
	group, _ := syscall.Getpgid(pid)
	return group == syscall.Getpgrp()
}

// signal reaches the child and all that it started, as the terminal's own signals do.
func (c *child) signal(s syscall.Signal) {
	if !c.foreground {
		_ = syscall.Kill(-c.pid, s)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.family = withDescendants(append(c.family, c.pid))
	for _, pid := range c.family {
		if inOurGroup(pid) {
			_ = syscall.Kill(pid, s)
		}
	}
}

// withDescendants adds what the processes have started. On a system without ps that stays unknown.
func withDescendants(pids []int) []int {
	table, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
	children := map[int][]int{}
	for rows := bytes.NewReader(table); ; {
		var pid, parent int
		if _, err := fmt.Fscan(rows, &pid, &parent); err != nil {
			break
		}
		children[parent] = append(children[parent], pid)
	}
	for i := 0; i < len(pids); i++ {
		pids = append(pids, children[pids[i]]...)
	}
	return sorted.Set(pids)
}

// bySignal is what a shell adds to the number of the signal that ended a process.
const bySignal = 128

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return bySignal + int(status.Signal())
	}
	return state.ExitCode()
}
