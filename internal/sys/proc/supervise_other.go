//go:build !linux

package proc

import "context"

// Supervise only makes the call: outside Linux its child stays in our process group, and so shares the terminal.
func Supervise(ctx context.Context, _ string, call func(context.Context) error) error {
	return call(ctx)
}
