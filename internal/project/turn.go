package project

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Enter finds the project at or above start, and waits until no other run is at work in it.
func Enter(ctx context.Context, start string, log *console.Console) (dir string, leave func(), err error) {
	if dir, err = Find(start); err != nil {
		return "", nil, err
	}
	leave, err = fsutil.TakeTurn(ctx, dir, func() func() { return log.Step("Waiting for another tfsynth run in this project") })
	return dir, leave, err
}
