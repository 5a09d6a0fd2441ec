package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// glance is how often a supervised child is looked at.
const glance = 100 * time.Millisecond

var errCannotAsk = errors.New("it asks a question on the terminal, but this run is in the background")

// Supervise makes a library's call that starts a child with nothing to save, in a scratch folder and in a process group of its own.
// Such a group is stopped when it asks on the terminal, and Ctrl-C misses it. So we do for it what a shell does for a job.
func Supervise(ctx context.Context, dir string, call func(context.Context) error) error {
	calling, cancel := context.WithCancel(ctx)
	defer cancel()
	var err error
	ended := make(chan struct{})
	go func() {
		err = call(calling)
		close(ended)
	}()
	reason := attend(ctx, dir, ended)
	if reason == nil {
		return err
	}
	cancel()
	endGroupIn(dir)
	<-ended
	return reason
}

// attend gives the child the terminal when it asks. It returns when the call has ended, or else with why it must.
func attend(ctx context.Context, dir string, ended <-chan struct{}) error {
	var glances <-chan time.Time
	terminal, err := os.Open("/dev/tty")
	if err == nil {
		defer terminal.Close()
		glances = time.Tick(glance)
	}
	var handed handover
	defer handed.end(ctx)
	for {
		select {
		case <-ended:
			handed.end(ctx)
			return ctx.Err()
		case <-ctx.Done():
			return ctx.Err()
		case <-handed.witness.ended:
			handed.end(ctx)
		case <-glances:
			group, stopped := groupIn(dir)
			if !stopped {
				continue
			}
			handed.end(ctx)
			if handed, err = handOver(terminal, group); err != nil {
				return err
			}
		}
	}
}

// groupIn finds the other process group of our session that works in dir, or 0. The library does not say which it has started.
func groupIn(dir string) (group int, stopped bool) {
	folder, _ := os.Stat(dir)
	_, ourGroup, ourSession := statusOf("/proc/self")
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		state, itsGroup, session := statusOf(process)
		if session != ourSession || itsGroup == ourGroup {
			continue
		}
		if working, err := os.Stat(process + "/cwd"); err == nil && os.SameFile(working, folder) {
			group = itsGroup
			stopped = stopped || state == "T"
		}
	}
	return group, stopped
}

// statusOf returns zeros for a process that is gone.
func statusOf(process string) (state string, group, session int) {
	status, _ := os.ReadFile(process + "/stat")
	afterName := status[bytes.LastIndexByte(status, ')')+1:]
	var parent int
	_, _ = fmt.Sscan(string(afterName), &state, &parent, &group, &session)
	return state, group, session
}

// endGroupIn also reaches an engine behind a wrapper, which the library does not.
func endGroupIn(dir string) {
	group, _ := groupIn(dir)
	if group == 0 {
		return
	}
	_ = syscall.Kill(-group, syscall.SIGINT)
	_ = syscall.Kill(-group, syscall.SIGCONT) // a stopped process handles nothing
	for deadline := time.Now().Add(moment); time.Now().Before(deadline); time.Sleep(glance) {
		if left, _ := groupIn(dir); left == 0 {
			return
		}
	}
	_ = syscall.Kill(-group, syscall.SIGKILL)
}
