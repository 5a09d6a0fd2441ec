package backend

import (
	"context"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// States has each stack's state as it was before this run changed it. Each is read once, when it is first asked for.
type States map[string]func() (state.Snapshot, error)

// States takes folders that are settled.
func (all Folders) States(ctx context.Context) States {
	states := States{}
	for _, f := range all {
		states[f.Name] = sync.OnceValues(func() (state.Snapshot, error) { return f.readState(ctx, all) })
	}
	return states
}

// Of fails for a state that has vanished.
func (s States) Of(stack string) (state.Snapshot, error) { return s[stack]() }

// CheckNotVanished comes before a stack is planned. A state that cannot be read is left to the engine, unless it is known to matter.
func (f Folder) CheckNotVanished(states States) error {
	switch snapshot, err := states.Of(f.Name); {
	case err == nil:
		return f.checkCloned(snapshot)
	case f.backends.Memory.hasHeld(f.Location()):
		return err
	}
	return nil
}

// NoteChange follows whatever may have changed a chosen stack's state, also in part.
func (f Folder) NoteChange(ctx context.Context) {
	_, _ = f.readState(ctx, nil) // the next run says what is wrong
}

func (f Folder) readState(ctx context.Context, all Folders) (snapshot state.Snapshot, err error) {
	if f.Chosen {
		// Its workspace is about to be used anyway, and a list of workspaces may leave out what we have no right to list.
		snapshot, err = f.ownStore().Pull(ctx, f.Workspace)
	} else {
		snapshot, err = f.readFromOutside(ctx, all)
	}
	if err == nil {
		err = f.backends.Memory.note(f.Stack, snapshot)
	}
	return snapshot, diag.Locate(f.Where(), err)
}

// readFromOutside is for a stack that is not chosen, and so neither opened nor settled.
func (f Folder) readFromOutside(ctx context.Context, all Folders) (_ state.Snapshot, err error) {
	f.backends.lateInit.Lock()
	defer f.backends.lateInit.Unlock()
	if f.Session, err = f.newSession(ctx); err != nil {
		return state.Snapshot{}, err
	}
	if _, err := decide(ctx, f.backends.evidenceOn(f, all.Stacks())); err != nil {
		return state.Snapshot{}, err
	}
	snapshot, err := state.Look(ctx, f.ownStore(), f.Workspace)
	if ctx.Err() != nil {
		return snapshot, ctx.Err()
	}
	if problems := diag.Flatten(err); len(problems) > 0 {
		d := problems[len(problems)-1]
		err = diag.Errorf("", "its state cannot be read: %s", d.Message).WithDetail(d.Detail).
			WithFix("run `tfsynth plan %s` with its own settings first, or pass --ignore-missing-stack-dependencies", f.Name)
	}
	return snapshot, err
}
