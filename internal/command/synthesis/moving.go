package synthesis

import (
	"context"
	"errors"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/command/upgraded"
	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/pipeline/app"
	"github.com/tfsynth/tfsynth/internal/pipeline/render"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
)

// Whatever moves a lock first looks at the stacks, as Upgrade does.

// changesFor returns what a stack uses that its new providers and modules take away.
func changesFor(ctx context.Context, in input, subject validate.Subject) ([]validate.Change, []*diag.Diagnostic) {
	ofProviders, warnings := validate.Changes(ctx, in.engine, subject)
	return append(ofProviders, validate.ModuleChanges(subject)...), warnings
}

// assess warns of what the new versions take away, and adds that to a report.
func assess(ctx context.Context, in input, s solved, stacks []render.Rendered, report *upgraded.Report) error {
	all, err := subjects(ctx, in, s, stacks)
	if err != nil {
		return err
	}
	for _, subject := range all {
		changes, warnings := changesFor(ctx, in, subject)
		for _, warning := range warnings {
			report.Warnings = append(report.Warnings, warning.Message)
		}
		in.report(append(warnings, report.Add(changes)...))
	}
	return nil
}

// warnOfMoves is assess for a run that is about to write the locks, and moves a version only where it must.
func warnOfMoves(ctx context.Context, in input, s solved, stacks []render.Rendered) error {
	updates, err := lockUpdates(in, s.solution.Locks)
	if err != nil || len(updates) == 0 || in.Check {
		return err
	}
	return assess(ctx, in, s, stacks, &upgraded.Report{})
}

// mayMove reports whether a declaration excludes what is locked, or has yet to be locked beside a prebuilt package.
func mayMove(in input) bool {
	return in.resolver.Outgrown() || slices.ContainsFunc(in.project.Providers, func(p project.Provider) bool {
		return len(in.locks.Ordinary(p.Address.On(in.engine.Host()))) == 0 && bindings.MentionedPackage(in.source, p.Address) != ""
	})
}

// foresee is for a command that does not otherwise need the stacks. It returns the solution with them, or nil if there are none.
func foresee(ctx context.Context, in input, folder *bindings.Folder, bound resolve.Answers) (*resolve.Solution, error) {
	assembly, err := collectWithEither(ctx, in, folder, bound)
	if errors.As(err, new(app.NoStacksError)) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	s, err := solveStacks(ctx, in, assembly, folder, resolve.Question{Bindings: bound})
	if err != nil {
		return nil, err
	}
	stacks, err := pinAndRender(in, s, toOutput)
	if err != nil {
		return nil, err
	}
	return &s.solution, assess(ctx, in, s, stacks, &upgraded.Report{})
}

// collectWithEither tries the locked bindings first, since the new ones may lack what the app uses. It may also need those already.
func collectWithEither(ctx context.Context, in input, folder *bindings.Folder, bound resolve.Answers) (*app.Assembly, error) {
	_, err := folder.Follow(ctx, bound.AsLocked(), true)
	if err == nil {
		var assembly *app.Assembly
		if assembly, err = collect(ctx, in, folder); err == nil || errors.As(err, new(app.NoStacksError)) {
			return assembly, err
		}
	}
	changes, failed := folder.Follow(ctx, bound, true)
	if failed != nil || !changes.Any() {
		return nil, errors.Join(err, failed)
	}
	return collect(ctx, in, folder)
}

func unforeseen() *diag.Diagnostic {
	return diag.Warningf("", "the stacks could not be tried with the new versions, so nothing is known of what those remove").
		WithFix("mend that, and run `tfsynth validate`")
}
