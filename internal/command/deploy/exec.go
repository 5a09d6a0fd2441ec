package deploy

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/backend"
	"github.com/tfsynth/tfsynth/internal/command/deploy/guard"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
)

// Exec hands the terminal to an engine command in one stack's folder, and returns its exit code.
func Exec(ctx context.Context, co *checkout.Checkout, r request.Request, terminal engine.Terminal, args []string) (int, error) {
	l, err := load(ctx, co, r)
	if err != nil {
		return 0, err
	}
	defer l.finish()
	chosen := l.Stacks.Chosen()
	if len(chosen) != 1 {
		return 0, diag.Errorf("", "exec works in one stack, but %q matches %d", r.Stacks[0], len(chosen)).WithFix("name one of them")
	}
	folders, err := l.open(ctx)
	if err != nil {
		return 0, proc.OrInterrupted(ctx, err)
	}
	f := folders.Named(chosen[0].Name)
	// The user's own init is for what ours would refuse, such as a migration that the engine must ask about.
	if r.Command != "init" {
		if f, err = l.prepareExec(ctx, folders); err != nil {
			return 0, proc.OrInterrupted(ctx, err)
		}
	}
	if err := co.LetOthersIn(ctx); err != nil {
		return 0, err
	}
	session := f.Session
	session.Workspace = r.Workspace // so that `workspace select` works
	code, err := session.Attach(ctx, terminal, r.Color, args...)
	if r.StandsForAChange() || r.Command == "import" {
		f.NoteChange(ctx)
	}
	if err != nil {
		return code, err
	}
	return code, l.backends.Memory.Select(f.Name, f.SelectedInFolder())
}

// prepareExec guards only a change. The other commands are how two stacks on one state are taken apart, and a lost one is restored.
func (l loaded) prepareExec(ctx context.Context, opened backend.Folders) (f backend.Folder, err error) {
	if l.request.StandsForAChange() {
		if err := guard.SharedState(l.request, opened.Stacks(), l.backends.Left); err != nil {
			return f, err
		}
	}
	settled, err := l.backends.Settle(ctx, opened)
	if err != nil {
		return f, err
	}
	f = settled.Named(settled.Stacks().Chosen()[0].Name)
	if f.InitErr != nil {
		return f, diag.Locate(f.Where(), f.InitErr)
	}
	states := settled.States(ctx)
	err = addMovesInInstances(l.co, l.Moved, f.Stack, states)
	switch {
	case !l.request.StandsForAChange():
		return f, nil
	case err != nil:
		return f, err
	}
	if err := f.CheckNotVanished(states); err != nil {
		return f, err
	}
	return f, diag.Locate(f.Where(), l.backends.CheckStateInOutput(f.Stack))
}
