package synthesis

import (
	"context"
	"errors"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/pipeline/app"
	"github.com/tfsynth/tfsynth/internal/pipeline/draft"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/pin"
	"github.com/tfsynth/tfsynth/internal/pipeline/render"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project/lock"
)

// solved is the app's stacks, with every version chosen.
type solved struct {
	assembly *app.Assembly
	children modtree.Children
	solution resolve.Solution
	bindings *bindings.Folder
}

// solve is the first half of the pipeline. The question has the versions of the app's bindings, and what is to move.
func solve(ctx context.Context, in input, folder *bindings.Folder, q resolve.Question) (solved, error) {
	assembly, err := collect(ctx, in, folder)
	if failure, hasFailed := errors.AsType[app.FailedError](err); hasFailed {
		if keepsBindings(ctx, in, q.Bindings) {
			in.journal.Keep()
		}
		if advice := bindings.Advice(in.project, in.source, in.journal); advice != "" {
			failure.Fix += "; " + advice
		}
	}
	if err != nil {
		return solved{}, err
	}
	if err := checkReferences(ctx, in, folder); err != nil {
		return solved{}, err
	}
	return solveStacks(ctx, in, assembly, folder, q)
}

// collect runs the app with the bindings as they are.
func collect(ctx context.Context, in input, folder *bindings.Folder) (*app.Assembly, error) {
	if in.onlyBindings && folder != nil {
		return &app.Assembly{}, nil
	}
	assembly, err := app.Collect(ctx, app.Request{
		Project:      in.project,
		OwnOutput:    in.ownOutput,
		Environment:  in.co.Environment,
		Values:       in.Context,
		IsGlimpse:    in.co.IsGlimpse,
		NotesLines:   in.locks.Differ(),
		Engine:       in.engine,
		Source:       in.source,
		OnLibrary:    bindings.UsesGoLibrary(in.project),
		Embedded:     folder.Embedded(),
		ModulesPlace: in.locks.Copies[lock.CDKTFModules],
		Holder:       bindings.Holders(in.project, in.source),
		Preload:      in.preload,
	})
	if err != nil {
		return assembly, err
	}
	return assembly, bindings.CheckShared(in.project, in.locks.State, assembly.Stacks)
}

// draftsOf also returns the settings that have found nothing to apply to.
func draftsOf(in input, assembly *app.Assembly) ([]draft.Draft, []draft.Miss, error) {
	drafts, err := draft.Read(assembly.Stacks, in.project, in.choices, in.previous, in.log.Report)
	if err != nil {
		return nil, nil, err
	}
	drafts, ofOverrides, err := draft.Override(drafts, in.project, in.overrides, in.log.Report)
	if err != nil {
		return nil, nil, err
	}
	misses := append(draft.Unmatched(drafts, in.project, in.choices.FormerNames), ofOverrides...)
	drafts, err = in.moved.Apply(drafts, in.project.Dir)
	return drafts, misses, err
}

func solveStacks(ctx context.Context, in input, assembly *app.Assembly, folder *bindings.Folder, q resolve.Question) (solved, error) {
	drafts, misses, err := draftsOf(in, assembly)
	if err != nil {
		return solved{}, err
	}
	if err := draft.Raise(missedEverywhere(ctx, in, misses), in.log.Report); err != nil {
		return solved{}, err
	}
	sets, err := require.FromStacks(drafts, require.Context{
		Engine:  require.Engine{Tofu: in.engine.Tofu},
		Project: in.project,
		Swaps:   in.swaps,
		Report:  in.log.Report,
	})
	if err != nil {
		return solved{}, err
	}
	in.report(pin.StrayRules(in.project, sets))
	children, err := in.modules.Locate(drafts, sets, in.project)
	if err != nil {
		return solved{}, err
	}
	q.Sets = sets
	q.Children = children
	solution, err := in.resolver.Solve(ctx, q)
	for _, a := range solution.All.Providers {
		if in.engine.InDevelopment(a.Provider) {
			const message = "dev_overrides has the engine run your own build of %s, so its version is neither resolved nor moved"
			in.log.Report(diag.Warningf("", message, a.Provider.Short()))
		}
	}
	s := solved{assembly: assembly, children: children, solution: solution, bindings: folder}
	if err != nil {
		return s, err
	}
	s.solution.Locks.Copies = children.Copies(in.Prune)
	nulls := folder.NullsOf(ctx, solution.Bindings)
	for i, l := range children.Stacks {
		s.children.Stacks[i].Stack = nulls.Into(l.Stack)
	}
	s.children, err = follow(ctx, in, s)
	return s, err
}

// solveWithBindings holds the pipeline's one loop. The app needs its bindings before it can say what it needs, and
// a construct's range or a child module may then lead to another version than the declaration alone did.
func solveWithBindings(ctx context.Context, in input) (solved, error) {
	folder, bound, err := bind(ctx, in)
	if err != nil {
		return solved{}, err
	}
	first, err := solve(ctx, in, folder, resolve.Question{Bindings: bound})
	if err != nil || len(in.swaps) > 0 {
		return first, err
	}
	changes, err := folder.Follow(ctx, first.solution.Bindings, false)
	if err != nil || !changes.Any() {
		return first, err
	}
	return solve(ctx, in, folder, resolve.Question{Bindings: first.solution.Bindings})
}

// destination is where the stacks are to go.
type destination int

const (
	toOutput destination = iota
	toExport
	// toEarlierExport looks for named workspaces in the output folder, unless some are outside.
	toEarlierExport
)

// pinAndRender is the second half: it decides what each selected stack says, and what its folder will hold.
func pinAndRender(in input, s solved, to destination) ([]render.Rendered, error) {
	pinned := make([]render.Pinned, len(s.children.Stacks))
	for i, l := range s.children.Stacks {
		pinned[i] = render.Pinned{Draft: l.Draft, Set: l.Set}
		if l.Selected {
			settings := pin.Settings{
				Settings:   l.Settings,
				Policy:     in.Policy,
				Placement:  l.Placement,
				ModuleMode: l.IsModule(),
				Where:      l.Where(nil),
			}
			pinned[i].Decision = pin.Decide(l.Set, s.solution.Stacks[l.Name], settings)
		}
	}
	return render.All(pinned, render.Context{
		Project:         in.project.Dir,
		Previous:        in.previous,
		Env:             in.engine.Env,
		HasEnvironments: in.co.Environment.Name != "",
		Report:          in.log.Report,
		Writes:          !in.Check && to == toOutput,
		Elsewhere:       to != toOutput,
		OnlyIfMoved:     to == toEarlierExport,
	})
}

// computeToWrite is the pipeline for a command that goes on to write its stacks and the locks.
func computeToWrite(ctx context.Context, in input, to destination) (part, error) {
	p, err := compute(ctx, in, to)
	if err != nil {
		return p, err
	}
	if err := checkSharedConstructs(ctx, in, p.solved, p.stacks); err != nil {
		return p, err
	}
	if err := checkBehind(ctx, p); err != nil {
		return p, err
	}
	warnOfUnlocked(p)
	return p, warnOfMoves(ctx, in, p.solved, p.stacks)
}

func compute(ctx context.Context, in input, to destination) (p part, err error) {
	p.input = in
	if p.solved, err = solveWithBindings(ctx, in); err != nil {
		return p, err
	}
	p.stacks, err = pinAndRender(in, p.solved, to)
	return p, err
}

// computeOnly is the pipeline for a command that writes neither output nor locks.
func computeOnly(ctx context.Context, r run, adapt func(input) input) ([]part, error) {
	parts, err := r.each(ctx, func(ctx context.Context, in input) (part, error) { return compute(ctx, adapt(in), toOutput) })
	if err != nil {
		return nil, err
	}
	return parts, leaveLocks(last(parts))
}
