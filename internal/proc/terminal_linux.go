package proc

import (
	"context"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// lending is held while another process group has our terminal.
var lending sync.Mutex

// loan is the terminal in the hands of another process group. The zero value is none.
type loan struct {
	terminal *os.File
	witness  witness
}

// lend lets a stopped group go on in the foreground. While another has the terminal, it leaves the group stopped.
func lend(terminal *os.File, group int) (loan, error) {
	if !lending.TryLock() {
		return loan{}, nil
	}
	if !inForeground() {
		lending.Unlock()
		return loan{}, errCannotAsk
	}
	l := loan{terminal: terminal, witness: startWitness(group)}
	setForeground(terminal, group)
	_ = syscall.Kill(-group, syscall.SIGCONT)
	return l, nil
}

// end takes the terminal back, and hands on a Ctrl-C that has gone to the other group in place of ours.
func (l *loan) end(ctx context.Context) {
	if l.terminal == nil {
		return
	}
	setForeground(l.terminal, syscall.Getpgrp())
	lending.Unlock()
	if l.witness.died() {
		_ = syscall.Kill(0, syscall.SIGINT)
		await(ctx.Done(), time.After(moment))
	}
	*l = loan{}
}

// setForeground blocks the signal with which the terminal would stop a caller in the background.
func setForeground(terminal *os.File, group int) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var blocked, before unix.Sigset_t
	blocked.Val[0] = 1 << (unix.SIGTTOU - 1)
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &blocked, &before)
	_ = unix.IoctlSetPointerInt(int(terminal.Fd()), unix.TIOCSPGRP, group) // fails only if the group or the terminal is gone
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
}
