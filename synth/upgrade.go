package synth

import (
	"cmp"
	"context"
	"errors"

	"github.com/tfsynth/tfsynth/internal/app"
	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/resolve"
	"github.com/tfsynth/tfsynth/internal/workspace"
)

// Upgrade is Run, except that the named providers and modules, or all of them, move to the newest version
// that their constraints allow. With Options.Prune their unused entries leave the locks. With Options.Check it only reports.
//
// A name is a provider's local name, a terraformModules name or an address, with "provider:" or "module:"
// in front where that is ambiguous.
func Upgrade(ctx context.Context, options Options, names ...string) (*Result, error) {
	return within(ctx, options, func(w *workspace.Workspace) (*Result, error) {
		in, err := read(w, options, len(names) == 0 && !options.Check)
		if err != nil {
			return nil, err
		}
		return undoing(in, func() (*Result, error) { return upgradeWhatIsThere(ctx, w, in, options, names) })
	})
}

// upgradeWhatIsThere also serves a project of bindings whose app is only a placeholder, since CDKTF demands one.
// Such an app may also just be broken, so nothing is pruned on its word.
func upgradeWhatIsThere(ctx context.Context, w *workspace.Workspace, in input, options Options, names []string) (*Result, error) {
	result, err := upgrade(ctx, w, in.allowingOnlyBindings(), options, names)
	if !errors.As(err, new(app.NoStacksError)) || in.project.App == "" || in.Prune {
		return result, err
	}
	in.project = new(*in.project)
	in.project.App = ""
	if in = in.allowingOnlyBindings(); !in.onlyBindings {
		return result, err
	}
	result, failed := upgrade(ctx, w, in, options, names)
	if errors.As(failed, new(app.NoStacksError)) {
		return nil, err
	}
	in.log.Report(diag.Notef("", "the app writes no stack, so this was about the bindings alone").
		WithFix(`a project that only makes bindings needs no "app" in %s`, project.FileName))
	return result, failed
}

func upgrade(ctx context.Context, w *workspace.Workspace, in input, options Options, names []string) (*Result, error) {
	folder, bound, err := bind(ctx, in)
	if err != nil {
		return nil, err
	}
	s, err := solve(ctx, in, folder, bound, resolve.Select(names...))
	if err != nil {
		return nil, err
	}
	stacks, err := pinAndRender(in, s)
	if err != nil {
		return nil, err
	}
	report, err := assess(ctx, in, s, stacks)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		in.report(noteOnUnused(s.solution.Unused))
	}
	if in.Check {
		return describe(in, s.solution, stacks), cmp.Or(ctx.Err(), leaveLocks(in, s.solution), report.Write(in.Summary))
	}
	if in.onlyBindings {
		if _, err := folder.Follow(ctx, s.solution.Bindings, true); err != nil {
			return nil, err
		}
	}
	result, err := write(ctx, in, s, stacks)
	if err != nil {
		return result, err
	}
	in.report(notesOn(result.Moves, true))
	if in.onlyBindings {
		return result, report.Write(in.Summary)
	}
	// The upgrade stands even if the app no longer compiles, since the user needs the new bindings to mend it.
	if err := rebuild(ctx, w, options, folder, s.solution.Bindings); err != nil {
		broken := diag.Warningf("", "the locks have moved, but the app does not synthesize with the new bindings")
		report.Warnings = append(report.Warnings, broken.Message)
		in.log.Report(broken.WithDetail(err.Error()).WithFix("adapt the app and run `tfsynth synth`, or restore the locks from version control"))
	}
	return result, report.Write(in.Summary)
}

// rebuild moves the bindings after the locks, and if that changes them makes a pass of its own with them.
func rebuild(ctx context.Context, w *workspace.Workspace, options Options, folder *bindings.Folder, versions resolve.Answers) error {
	if len(options.Sources) > 0 {
		return nil // the locks have not moved
	}
	changes, err := folder.Follow(ctx, versions, true)
	if err != nil {
		return errors.Join(err, folder.Journal.Undo())
	}
	if !changes.Any() {
		return nil
	}
	if err := w.Reread(); err != nil {
		return err
	}
	_, err = Run(w.Lend(ctx), options)
	return err
}
