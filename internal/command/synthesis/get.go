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
func Get(ctx context.Context, checkouts []*checkout.Checkout, o Options, scope bindings.Scope) (*Generated, error) {
	return perform(checkouts, o, purpose{}, func(r run) (*Generated, error) { return get(ctx, r, scope, func() error { return nil }) })
}

func get(ctx context.Context, r run, scope bindings.Scope, beforeLocks func() error) (*Generated, error) {
	parts, err := r.each(ctx, func(ctx context.Context, in input) (part, error) { return lockDeclared(ctx, in, scope) })
	if err != nil {
		return nil, err
	}
	return keep(ctx, parts, beforeLocks)
}

// keep writes the bindings and the locks that some passes have come to.
func keep(ctx context.Context, parts []part, beforeLocks func() error) (*Generated, error) {
	final := last(parts)
	updates, err := lockUpdates(final.input, final.solution.Locks)
	if err != nil {
		return nil, err
	}
	versions := final.solution.Bindings.Newest(final.locks.Others())
	if _, err := final.bindings.Follow(ctx, versions, true); err != nil {
		return nil, err
	}
	if err := beforeLocks(); err != nil {
		return nil, err
	}
	if err := commit(final.input, updates); err != nil {
		return nil, err
	}
	reportMoves(parts, describe(parts), len(final.swaps) > 0)
	return &Generated{Folder: final.bindings, Versions: versions}, nil
}

func lockDeclared(ctx context.Context, in input, scope bindings.Scope) (part, error) {
	folder, bound, err := choose(ctx, in, scope)
	if err != nil {
		return part{}, err
	}
	if folder == nil {
		return part{}, noLanguageError(in.project)
	}
	if len(in.Packages) > 0 && !bindings.UsesGoLibrary(in.project) {
		return part{}, diag.Errorf("", "only a project on tfsynth's Go library has packages to name").
			WithFix("run `tfsynth get` without any")
	}
	solution, err := solveDeclared(ctx, in, folder, bound)
	return part{input: in, solved: solved{solution: solution, bindings: folder}}, err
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
		WithFix(`set "language" to typescript, javascript, python, java, csharp or go`)
}
