package synthesis

import (
	"context"
	"errors"
	"io"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/pipeline/app"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/pinning"
)

// Upgrade moves the named providers and modules, or all. Summary may be nil.
func Upgrade(ctx context.Context, co *checkout.Checkout, o Options, names []string, summary io.Writer) (Outcome, error) {
	u := upgrading{co: co, options: o, names: names, summary: summary}
	return pass(co, o, purpose{refreshesModules: len(names) == 0 && !o.Check}, func(in input) (Outcome, error) {
		return u.whatIsThere(ctx, in)
	})
}

type upgrading struct {
	co      *checkout.Checkout
	options Options
	names   []string
	summary io.Writer
}

// whatIsThere also serves a project of bindings whose app is only a placeholder, since CDKTF demands one.
// Such an app may also just be broken, so nothing is pruned on its word.
func (u upgrading) whatIsThere(ctx context.Context, in input) (Outcome, error) {
	outcome, err := u.run(ctx, in.allowingOnlyBindings())
	if !errors.As(err, new(app.NoStacksError)) || in.project.App == "" || in.Prune {
		return outcome, err
	}
	in.project = new(*in.project)
	in.project.App = ""
	if in = in.allowingOnlyBindings(); !in.onlyBindings {
		return outcome, err
	}
	outcome, failed := u.run(ctx, in)
	if errors.As(failed, new(app.NoStacksError)) {
		return Outcome{}, err
	}
	in.log.Report(diag.Notef("", "the app writes no stack, so this was about the bindings alone").
		WithFix(`a project that only makes bindings needs no "app" in %s`, project.FileName))
	return outcome, failed
}

func (u upgrading) run(ctx context.Context, in input) (Outcome, error) {
	folder, bound, err := bind(ctx, in)
	if err != nil {
		return Outcome{}, err
	}
	s, err := solve(ctx, in, folder, bound, resolve.Select(u.names...))
	if err != nil {
		return Outcome{}, err
	}
	stacks, err := pinAndRender(in, s, toOutput)
	if err != nil {
		return Outcome{}, err
	}
	report, err := assess(ctx, in, s, stacks)
	if err != nil {
		return Outcome{}, err
	}
	if u.summary != nil {
		report.List(ctx, s.solution.All, func(a resolve.Answer) pinning.Version { return lastUsed(in, a) }, in.registry)
	}
	if len(u.names) == 0 {
		in.report(noteOnUnused(s.solution.Unused))
	}
	if in.Check {
		if err := errors.Join(ctx.Err(), leaveLocks(in, s.solution)); err != nil {
			return Outcome{}, err
		}
		return describe(in, s.solution, stacks), report.Write(u.summary)
	}
	if in.onlyBindings {
		if _, err := folder.Follow(ctx, s.solution.Bindings, true); err != nil {
			return Outcome{}, err
		}
	}
	outcome, err := write(ctx, in, s, stacks)
	if err != nil {
		return outcome, err
	}
	in.report(notesOn(outcome.Moves, true))
	if in.onlyBindings {
		return outcome, report.Write(u.summary)
	}
	// The upgrade stands even if the app no longer compiles, since the user needs the new bindings to mend it.
	if err := u.rebuild(ctx, folder, s.solution.Bindings); err != nil {
		broken := diag.Warningf("", "the locks have moved, but the app does not synthesize with the new bindings")
		report.Warnings = append(report.Warnings, broken.Message)
		in.log.Report(broken.WithDetail(err.Error()).
			WithFix("adapt the app and run `tfsynth synth`, or restore the locks from version control"))
	}
	return outcome, report.Write(u.summary)
}

// rebuild moves the bindings after the locks, and if that changes them makes a pass of its own with them.
func (u upgrading) rebuild(ctx context.Context, folder *bindings.Folder, versions resolve.Answers) error {
	if len(u.options.Sources) > 0 {
		return nil // the locks have not moved
	}
	changes, err := folder.Follow(ctx, versions, true)
	if err != nil {
		return errors.Join(err, folder.Journal.Undo())
	}
	if !changes.Any() {
		return nil
	}
	if err := u.co.Reread(); err != nil {
		return err
	}
	_, err = Run(ctx, u.co, u.options)
	return err
}
