package synth

import (
	"context"
	"errors"

	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/require"
	"github.com/tfsynth/tfsynth/internal/resolve"
)

// Bindings describes what Get did.
type Bindings struct {
	// ImportPath is the Go path that the packages are under, or for a CDKTF project the bindings folder.
	ImportPath string `json:"importPath"`
	// Versions maps each declared provider, and each registry module as "module:NAME", to its locked version.
	Versions map[string]string `json:"versions"`
	// Written and Removed list packages, or providers and modules, relative to ImportPath.
	Written []string `json:"written"`
	Removed []string `json:"removed"`
}

// Get locks every declared provider and module of a project, and generates their bindings. For tfsynth's Go library those are
// the packages that the app imports, or all of them. It runs the app only before it moves a locked version, to warn as Upgrade does.
func Get(ctx context.Context, options Options, all bool) (*Bindings, error) {
	return withInput(ctx, options, func(in input) (*Bindings, error) {
		scope := bindings.Declared
		if all {
			scope = bindings.Everything
		}
		return get(ctx, in, scope, func() error { return nil })
	})
}

func get(ctx context.Context, in input, scope bindings.Scope, beforeLocks func() error) (*Bindings, error) {
	folder, bound, err := choose(ctx, in, scope)
	if err != nil {
		return nil, err
	}
	if folder == nil {
		return nil, noLanguageError(in.project)
	}
	if len(in.Packages) > 0 && !bindings.UsesGoLibrary(in.project) {
		return nil, diag.Errorf("", "only a project on tfsynth's Go library has packages to name").WithFix("run `tfsynth get` without any")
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
	return describeBindings(folder, solution.Bindings), nil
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

func describeBindings(folder *bindings.Folder, versions resolve.Answers) *Bindings {
	result := &Bindings{
		ImportPath: folder.Location,
		Versions:   map[string]string{},
		Written:    append([]string{}, folder.Changed.Written...),
		Removed:    append([]string{}, folder.Changed.Removed...),
	}
	for _, a := range versions.Providers {
		result.Versions[a.Names[0]] = a.Chosen.Version.String()
	}
	for _, a := range versions.Modules {
		result.Versions[KindModule+":"+a.Names[0]] = a.Chosen.String()
	}
	return result
}

func noLanguageError(p *project.Project) error {
	if p.App == "" && !p.HasOnlyBindings() {
		return diag.Errorf("", "this project has no app to write bindings for").WithFix("plain JSON stacks need no bindings: run `tfsynth synth`")
	}
	return diag.Errorf(project.FileName, "does not say which language the bindings are for, and no go.mod requires tfsynth's Go library").
		WithFix(`set "language" to typescript, python, java, csharp or go`)
}
