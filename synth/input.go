package synth

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"
	"syscall"

	"github.com/tfsynth/tfsynth/internal/appsource"
	"github.com/tfsynth/tfsynth/internal/console"
	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/draft"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/lock"
	"github.com/tfsynth/tfsynth/internal/modtree"
	"github.com/tfsynth/tfsynth/internal/outdir"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/refactor"
	"github.com/tfsynth/tfsynth/internal/registry"
	"github.com/tfsynth/tfsynth/internal/require"
	"github.com/tfsynth/tfsynth/internal/resolve"
	"github.com/tfsynth/tfsynth/internal/variables"
	"github.com/tfsynth/tfsynth/internal/workspace"
	"github.com/tfsynth/tfsynth/pinning"
)

// input is what one pass through the pipeline starts from. It is complete before the first stage, and no stage changes it.
type input struct {
	Options // checked, and with absolute paths

	project *project.Project
	// ownOutput is the output folder that the project file names.
	ownOutput string
	source    appsource.Source
	overrides []project.OverrideGroup
	moved     *refactor.Record
	choices   draft.Choices
	swaps     []require.Swap
	locks     *lock.Project
	previous  *outdir.Previous
	exports   bool
	// onlyIfMoved has an export look for named workspaces in the output folder, unless some are outside.
	onlyIfMoved bool
	// onlyBindings has the pass make do with no stacks, and leave the output folder alone.
	onlyBindings bool

	// These reach the outside world.
	log       *console.Console
	engine    *engine.Engine
	registry  func() (resolve.Registry, error)
	resolver  *resolve.Resolver
	modules   *modtree.Tree
	journal   *fsutil.Journal // of the bindings
	variables func() (variables.Set, error)
}

// within opens the project, waits for its turn there, and cleans up after work.
func within[T any](ctx context.Context, options Options, work func(*workspace.Workspace) (*T, error)) (*T, error) {
	log := newLog(options)
	w, leave, err := workspace.Open(ctx, workspace.Settings{Dir: options.Dir, Engine: options.Engine, Output: options.Output, Log: log})
	if err != nil {
		return nil, err
	}
	defer leave()
	if err := w.Engine.Missing(); err != nil && options.Engine != "" && options.Engine != w.Engine.Name() {
		return nil, err
	}
	result, err := work(w)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return result, err
}

// withInput is within for a command that makes one pass.
func withInput[T any](ctx context.Context, options Options, work func(input) (*T, error)) (*T, error) {
	return within(ctx, options, func(w *workspace.Workspace) (*T, error) {
		in, err := read(w, options, false)
		if err != nil {
			return nil, err
		}
		return undoing(in, func() (*T, error) { return work(in) })
	})
}

// undoing puts the bindings back if work fails. They are the one thing that is written before all is computed.
func undoing[T any](in input, work func() (*T, error)) (*T, error) {
	result, err := work()
	switch {
	case err == nil:
		return result, nil
	case errors.Is(err, fs.ErrPermission) && in.Check || errors.Is(err, syscall.EROFS):
		err = diag.Errorf("", "this run has to write into the project, which it may not").WithDetail(err.Error()).
			WithFix("run it in a copy that can be written to; a check writes only missing bindings, " +
				"and what an app puts into an output folder that it names")
	}
	return result, errors.Join(err, in.journal.Undo())
}

// updatesFor returns the lock files that differ from next. A ceiling alone moves no version, so it fails no Check or Frozen.
func (in input) updatesFor(next lock.State) ([]lock.Update, error) {
	if in.Check || in.Frozen {
		next.Ceilings = in.locks.Ceilings
	}
	if in.leavesCopiesUnlocked() {
		next.Copies = nil
	}
	return in.locks.Updates(next)
}

// leaveLocks ends a run that writes no lock. Bindings that would be out of step with the locks go back to what they were.
func leaveLocks(in input, solution resolve.Solution) error {
	updates, err := in.updatesFor(solution.Locks)
	if err != nil || len(updates) == 0 || in.journal.OnlyCreated() {
		return err
	}
	return in.journal.Undo()
}

// read checks the options and reads the override file. Refresh has modules that can move, such as a git branch, downloaded anew.
func read(w *workspace.Workspace, o Options, refresh bool) (in input, err error) {
	in = input{Options: o, project: new(*w.Project), locks: w.Locks, previous: w.Out, log: w.Log, engine: w.Engine, journal: &fsutil.Journal{}}
	in.Dir, in.project.App, in.project.Output = w.Start, cmp.Or(o.App, w.Project.App), w.Out.Path
	in.ownOutput, in.source = w.Project.Path(w.Project.Output), appsource.Of(w.Project, in.project.App)
	in.choices = draft.Choices{Stacks: o.Stacks, ModuleMode: o.ModuleMode, Tofu: w.Engine.Tofu}
	if o.Policy != "" {
		if in.Policy, err = pinning.ParsePolicy(string(o.Policy)); err != nil {
			return in, diag.Locate("--pinning", err)
		}
	}
	if o.Versions != "" {
		if in.choices.Placement, err = project.ParsePlacement(o.Versions); err != nil {
			return in, diag.Locate("--versions", err)
		}
	}
	if in.swaps, err = require.ParseSwaps(in.Dir, o.Sources); err != nil {
		return in, err
	}
	if o.Overrides != "" {
		in.Overrides = fsutil.Abs(in.Dir, o.Overrides)
	}
	in.registry = registryOf(w.Engine)
	in.resolver = resolve.New(w.Engine, in.registry, in.project, w.Locks.State, w.Out)
	in.modules = modtree.New(w.Engine, in.project.Dir, refresh).Keeping(in.placesOfCopies())
	in.variables = func() (variables.Set, error) { return w.Variables(o.VarFiles, o.Vars) }
	if in.moved, err = refactor.Load(in.project.Dir); err != nil {
		return in, err
	}
	in.choices.FormerNames = in.moved.FormerNames()
	in.overrides, err = in.project.LoadOverrides(in.Overrides)
	return in, err
}

// allowingOnlyBindings is for a command that is of use in a project with nothing else.
// An output shows that there have been stacks, and then their absence stays an error.
func (in input) allowingOnlyBindings() input {
	in.onlyBindings = in.project.HasOnlyBindings() && len(in.previous.Stacks()) == 0
	return in
}

func (in input) report(all []*diag.Diagnostic) {
	for _, d := range all {
		in.log.Report(d)
	}
}

func newLog(options Options) *console.Console {
	log := console.New(options.Log)
	if options.Report != nil {
		log.Divert(func(d diag.Diagnostic) { options.Report(public(&d)) })
	}
	return log
}

func registryOf(e *engine.Engine) func() (resolve.Registry, error) {
	return sync.OnceValues(func() (resolve.Registry, error) {
		config, err := e.Config()
		if err != nil {
			return nil, err
		}
		return registry.New(config), nil
	})
}
