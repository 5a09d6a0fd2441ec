package synthesis

import (
	"context"
	"errors"

	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/command/refcheck"
	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/pipeline/render"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
)

// bind generates what the app needs to compile, at the versions that the locks and the declarations give.
func bind(ctx context.Context, in input) (*bindings.Folder, resolve.Answers, error) {
	folder, bound, err := choose(ctx, in, bindings.Current)
	if err == nil {
		_, err = folder.Follow(ctx, bound, false)
	}
	return folder, bound, err
}

// choose is bind, short of writing anything.
func choose(ctx context.Context, in input, scope bindings.Scope) (*bindings.Folder, resolve.Answers, error) {
	folder, err := openBindings(in, scope)
	if err != nil {
		return nil, resolve.Answers{}, err
	}
	bound, err := folder.Choose(ctx)
	return folder, bound, err
}

func openBindings(in input, scope bindings.Scope) (*bindings.Folder, error) {
	return bindings.Open(in.project, scope, bindings.Sources{
		App:      in.source,
		Packages: in.Packages,
		Engine:   in.engine,
		Resolver: in.resolver,
		Modules:  in.modules,
		Others:   in.co.Locks.Others(), // as they are on disk, which the app is known to compile with
		Replaced: in.replaced,
		Journal:  in.journal,
	})
}

// keepsBindings is asked when the app has failed, since whoever mends it needs to see them.
// Those that are ahead of the locks stay only for an app that does not compile with them.
func keepsBindings(ctx context.Context, in input, bound resolve.Answers) bool {
	if len(in.swaps) > 0 {
		return false
	}
	if !bound.Moves() {
		return true
	}
	return !in.Check && !in.Frozen && bindings.UsesGoLibrary(in.project) && !bindings.GoCompiles(ctx, in.project)
}

// checkReferences refuses Go code that takes a reference for its value. It follows the app, whose build has then filled Go's cache.
func checkReferences(ctx context.Context, in input, folder *bindings.Folder) error {
	if !bindings.UsesGoLibrary(in.project) || in.project.App == "" {
		return nil
	}
	goApp := refcheck.App{Dir: in.project.Dir, Command: in.project.App, Cache: in.engine.Cache, Env: in.engine.Env}
	if folder != nil {
		goApp.Generated = folder.Location
	}
	notes, err := goApp.Check(ctx)
	in.report(notes)
	return err
}

// checkSharedConstructs does for other Go modules' bindings what the compiler has done for the project's own.
func checkSharedConstructs(ctx context.Context, in input, s solved, stacks []render.Rendered) error {
	var errs []error
	for _, rendered := range stacks {
		if s.bindings == nil || !rendered.Selected {
			continue
		}
		if types := validate.ForeignTypes(rendered.Stack, s.bindings.Location); len(types) > 0 {
			subject := validate.Subject{Rendered: rendered, Answers: s.solution.Stacks[rendered.Name]}
			errs = append(errs, subject.CheckTypes(ctx, in.engine, types))
		}
	}
	return errors.Join(errs...)
}
