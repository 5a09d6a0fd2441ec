package deploy

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/deploy/backend"
	"github.com/tfsynth/tfsynth/internal/deploy/guard"
	"github.com/tfsynth/tfsynth/internal/deploy/request"
	"github.com/tfsynth/tfsynth/internal/deploy/target"
	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/outdir"
	"github.com/tfsynth/tfsynth/internal/refactor"
	"github.com/tfsynth/tfsynth/internal/workspace"
)

// Exec hands the terminal to an engine command in one stack's folder, and returns its exit code.
func Exec(ctx context.Context, w *workspace.Workspace, r request.Request, args []string) (int, error) {
	output, err := target.Load(w, r)
	if err != nil {
		return 0, err
	}
	defer outdir.Sweep(w.Out.Path)
	chosen := output.Stacks.Chosen()
	if len(chosen) != 1 {
		return 0, diag.Errorf("", "exec works in one stack, but %q matches %d", r.Stacks[0], len(chosen)).WithFix("name one of them")
	}
	backends := backend.New(w, r, output.States)
	folders, err := open(ctx, w, r, output, backends)
	if err != nil {
		return 0, orInterrupted(ctx, err)
	}
	f := folders.Named(chosen[0].Name)
	// The user's own init is for what ours would refuse, such as a migration that the engine must ask about.
	if r.Command != "init" {
		if f, err = prepareExec(ctx, w, r, output.Moved, backends, folders); err != nil {
			return 0, orInterrupted(ctx, err)
		}
	}
	session := f.Session
	session.Workspace = r.Workspace // so that `workspace select` works
	code, err := session.Attach(ctx, r.Color, args...)
	if r.StandsForAChange() || r.Command == "import" {
		f.NoteChange(ctx)
	}
	if err != nil {
		return code, err
	}
	return code, backends.Memory.Select(f.Name, f.SelectedInFolder())
}

// prepareExec guards only a change. The other commands are how two stacks on one state are taken apart, and a lost one is restored.
func prepareExec(
	ctx context.Context, w *workspace.Workspace, r request.Request, moved *refactor.Record,
	backends *backend.Backends, opened backend.Folders,
) (f backend.Folder, err error) {
	if r.StandsForAChange() {
		if err := guard.SharedState(r, opened.Stacks(), backends.Left); err != nil {
			return f, err
		}
	}
	settled, err := backends.Settle(ctx, opened)
	if err != nil {
		return f, err
	}
	f = settled.Named(settled.Stacks().Chosen()[0].Name)
	if f.InitErr != nil {
		return f, diag.Locate(f.Where(), f.InitErr)
	}
	states := settled.States(ctx)
	err = addMovesInInstances(w, moved, f.Stack, states)
	switch {
	case !r.StandsForAChange():
		return f, nil
	case err != nil:
		return f, err
	}
	if err := f.CheckNotVanished(states); err != nil {
		return f, err
	}
	return f, diag.Locate(f.Where(), backends.CheckStateInOutput(f.Stack))
}
