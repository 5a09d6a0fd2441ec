// Package parallel spreads work over the processors.
package parallel

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Each works on the items side by side, and stops at the first error.
func Each[T any](ctx context.Context, items []T, work func(T) error) error {
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, item := range items {
		workers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return work(item)
		})
	}
	return workers.Wait()
}
