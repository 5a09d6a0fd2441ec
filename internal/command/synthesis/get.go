package synthesis

import (
	"context"
	"errors"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
)

// Generated is some bindings, and the versions that they have.
type Generated struct {
	Folder   *bindings.Folder
	Versions resolve.Answers
}

// Get locks what the project declares, and generates its bindings.
func Get(ctx context.Context, co *checkout.Checkout, o Options, scope bindings.Scope) (*Generated, error) {
	return pass(co, o, purpose{}, func(in input) (*Generated, error) { return get(ctx, in, scope, func() error { return nil }) })
}

func get(ctx context.Context, in input, scope bindings.Scope, beforeLocks func() error) (*Generated, error) {
	folder, bound, err := choose(ctx, in, scope)
	if err != nil {
		return nil, err
	}
	if folder == nil {
		return nil, noLanguageError(in.project)
	}
	if len(in.Packages) > 0 && !bindings.UsesGoLibrary(in.project) {
		return nil, diag.Errorf("", "only a project on tfsynth's Go library has packages to name").
			WithFix("run `tfsynth get` without any")
	}
	solution, err := solveDeclared(ctx, in, folder, bound)
	if err != nil {
		return nil, err
	}
	updates, err := lockUpdates(in, solution.Locks)
	if err != nil {
		return nil, err
	}
	if _, err := folder.Follow(ctx, solution.Bindings, true); err != nil {
		return nil, err
	}
	if err := beforeLocks(); err != nil {
		return nil, err
	}
	if err := writeLocks(in, updates); err != nil {
		return nil, err
	}
	in.report(notesOn(moves(in, solution.All), len(in.swaps) > 0))
	return &Generated{Folder: folder, Versions: solution.Bindings}, nil
}

// solveDeclared asks the stacks too if a locked version moves. One that fails must not keep the user from the bindings to mend it with.
func solveDeclared(ctx context.Context, in input, folder *bindings.Folder, bound resolve.Answers) (resolve.Solution, error) {
	alone, err := in.resolver.LockBindings(ctx, bound)
	if err != nil {
		return alone, err
	}
	updates, err := lockUpdates(in, alone.Locks)
	if err != nil || len(updates) == 0 || !mayMove(in) {
		return alone, err
	}
	withStacks, err := foresee(ctx, in, folder, bound)
	switch {
	case ctx.Err() != nil || errors.As(err, new(require.HeldError)):
		return alone, errors.Join(ctx.Err(), err)
	case err != nil:
		in.log.Report(unforeseen().WithDetail(err.Error()))
	case withStacks != nil:
		return *withStacks, nil
	}
	return alone, nil
}

func noLanguageError(p *project.Project) error {
	if p.App == "" && !p.HasOnlyBindings() {
		return diag.Errorf("", "this project has no app to write bindings for").
			WithFix("plain JSON stacks need no bindings: run `tfsynth synth`")
	}
	return diag.Errorf(project.FileName, "does not say which language the bindings are for, and no go.mod requires tfsynth's Go library").
		WithFix(`set "language" to typescript, python, java, csharp or go`)
}
