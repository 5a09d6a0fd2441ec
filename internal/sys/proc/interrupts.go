package proc

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

// echo is how soon an interrupt may follow another and be the same one: npm and its like pass on what the terminal already sent us.
const echo = 300 * time.Millisecond

var (
	// insisted is closed at the second Ctrl-C.
	insisted = make(chan struct{})
	// hangUps is nil unless this process handles them.
	hangUps chan os.Signal
	// terminated says that the first interrupt was SIGTERM, as a closing console is on Windows.
	terminated atomic.Bool
)

// HandleInterrupts is for a main function. The context ends at the first Ctrl-C, or when the terminal is closed.
// A second Ctrl-C is passed on to every child, and calls giveUp if the process then still does not end.
func HandleInterrupts(giveUp func()) context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		hangUps = signals
		signal.Notify(hangUps, syscall.SIGHUP)
	}
	// A reader that goes away, as `| head` does, must not kill us halfway through an apply.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		terminated.Store(<-signals == syscall.SIGTERM)
		cancel()
		first := time.Now()
		for s := range signals {
			if s != syscall.SIGHUP && time.Since(first) > echo {
				break
			}
		}
		close(insisted)
		time.AfterFunc(lastChance+moment, giveUp)
	}()
	return ctx
}
