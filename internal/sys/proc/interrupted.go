package proc

import "context"

// OrInterrupted puts an interrupt in place of the errors that it has caused.
func OrInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}
