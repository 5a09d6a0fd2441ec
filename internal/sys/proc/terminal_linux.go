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

// handedOver is held while another process group has our terminal.
var handedOver sync.Mutex

// handover is the terminal in the hands of another process group. The zero value is none.
type handover struct {
	terminal *os.File
	witness  witness
}

// handOver lets a stopped group go on in the foreground. While another has the terminal, it leaves the group stopped.
func handOver(terminal *os.File, group int) (handover, error) {
	if !handedOver.TryLock() {
		return handover{}, nil
	}
	if !inForeground() {
		handedOver.Unlock()
		return handover{}, errCannotAsk
	}
	l := handover{terminal: terminal, witness: startWitness(group)}
	setForeground(terminal, group)
	_ = syscall.Kill(-group, syscall.SIGCONT)
	return l, nil
}

// end takes the terminal back, and hands on a Ctrl-C that has gone to the other group in place of ours.
func (l *handover) end(ctx context.Context) {
	if l.terminal == nil {
		return
	}
	setForeground(l.terminal, syscall.Getpgrp())
	handedOver.Unlock()
	if l.witness.died() {
		_ = syscall.Kill(0, syscall.SIGINT)
		await(ctx.Done(), time.After(moment))
	}
	*l = handover{}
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
