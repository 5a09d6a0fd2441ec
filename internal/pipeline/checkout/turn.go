package checkout

import (
	"context"
	"sync"

	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// All environments share the locks, the bindings and the loan of the output folder, so a run starts with the whole project's turn.
// Deploying needs only its own output folder. A run that comes to that takes the folder's turn, and ends the project's.

// turn is a run's.
type turn struct {
	endInProject, endInOutput func()
	isShared                  bool
}

func (t *turn) end() {
	t.endInOutput()
	t.endInProject()
}

// enter waits until the run has the project, and no other is deploying from one of its output folders.
func enter(ctx context.Context, s Settings) (*run, error) {
	for {
		dir, leave, err := project.Enter(ctx, s.Dir, s.Log)
		if err != nil {
			return nil, err
		}
		r := &run{Settings: s, turn: &turn{endInProject: sync.OnceFunc(leave), endInOutput: func() {}}}
		hasWaited, err := r.awaitOutputs(ctx, dir)
		if err == nil && !hasWaited {
			return r, nil
		}
		r.turn.end()
		if err != nil {
			return nil, err
		}
	}
}

// awaitOutputs reads the project. If it has to wait, it ends the project's turn first, and what it has read is then out of date.
func (r *run) awaitOutputs(ctx context.Context, dir string) (hasWaited bool, err error) {
	if r.start, err = fsutil.Real(r.Dir); err != nil {
		return false, err
	}
	if r.project, err = project.Load(dir); err != nil {
		return false, err
	}
	if r.chosen, err = r.choose(r.project); err != nil {
		return false, err
	}
	if err := r.checkOutput(); err != nil {
		return false, err
	}
	for _, output := range r.outputs() {
		if !r.hasOwnTurn(output) {
			continue
		}
		end, err := fsutil.TakeTurn(ctx, output, func() func() {
			hasWaited = true
			r.turn.endInProject()
			return r.Log.Step("Waiting for another tfsynth run in %s", r.project.Label(output))
		})
		if err != nil {
			return hasWaited, err
		}
		end()
	}
	return hasWaited, nil
}

func (r *run) hasOwnTurn(output string) bool {
	return len(r.project.Environments) > 0 && fsutil.IsDir(output) && fsutil.Resolved(output) != r.project.Dir
}

// LetOthersIn lets runs in other environments start. From then on this one may write only its output folder and its records.
func (co *Checkout) LetOthersIn(ctx context.Context) error {
	r := co.run
	if !r.hasOwnTurn(co.Out.Path) {
		return nil
	}
	end, err := fsutil.TakeTurn(ctx, co.Out.Path, func() func() { return func() {} }) // at most a run that has waited for it has it
	if err != nil {
		return err
	}
	r.turn.endInOutput = end
	r.turn.isShared = true
	r.turn.endInProject()
	return nil
}
