// Package proc runs child processes as a shell would: they can ask on the terminal, and Ctrl-C reaches each exactly once.
// Once matters, since an engine takes a second interrupt as the order to stop without saving its state.
package proc

import (
	"context"
	"errors"
	"os/exec"
	"time"
)

// Patience says how long an interrupted child may take to end.
type Patience bool

const (
	// Brief is for a child with nothing to save. It is killed if it has not ended after a moment.
	Brief Patience = false
	// Unlimited is for a child that may hold state. Only a second Ctrl-C cuts it short, and it can outlive us to save that.
	Unlimited Patience = true
)

const (
	// moment is how long a child gets to end by itself, and its output to dry up.
	moment = 2 * time.Second
	// lastChance is more than the five seconds that an engine allows itself after a second interrupt.
	lastChance = 7 * time.Second
)

// Run is cmd.Run that interrupts the child, and all that it started, when ctx ends. A child with no input of its own
// gets the terminal's. Make cmd with exec.Command, not with a context.
func Run(ctx context.Context, cmd *exec.Cmd, patience Patience) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	out, err := pipeOutput(cmd, patience)
	if err != nil {
		return err
	}
	defer out.close()
	c, err := start(cmd, patience)
	out.started()
	if err != nil {
		return err
	}
	defer c.dismissGuardian()
	exited := make(chan struct{})
	go func() {
		err = cmd.Wait()
		close(exited)
	}()
	select {
	case <-exited:
		if !c.gotCtrlC() {
			out.finish()
			return err
		}
		c.dismissGuardian()
		await(ctx.Done(), time.After(moment)) // we got it too, and must not look like a plain failure
	case <-ctx.Done():
		c.interrupt()
	}
	// A wrapper may end before the engine behind it, whose output stays open until it has saved its state.
	ended := make(chan struct{})
	go func() {
		<-exited
		for !await(out.drained, time.After(moment)) && (c.lives() || out.writing.Load() > 0) {
			continue
		}
		close(ended)
	}()
	if patience == Brief {
		await(ended, time.After(moment))
		c.kill()
	} else if !await(ended, insisted) {
		c.interruptAgain()
		await(ended, time.After(lastChance))
		c.kill()
	}
	<-exited
	return err
}

// await reports whether done came before limit.
func await[T any](done <-chan struct{}, limit <-chan T) bool {
	select {
	case <-done:
		return true
	case <-limit:
		return false
	}
}

// ExitCode returns the code that a shell would report for the result of Run. It is false if the child did not run.
func ExitCode(err error) (code int, ran bool) {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitCode(exit.ProcessState), true
	}
	return 0, err == nil
}
