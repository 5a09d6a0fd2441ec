package synth

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/export"
	"github.com/tfsynth/tfsynth/internal/fileref"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/lock"
	"github.com/tfsynth/tfsynth/internal/modtree"
	"github.com/tfsynth/tfsynth/internal/render"
	"github.com/tfsynth/tfsynth/internal/schemacache"
	"github.com/tfsynth/tfsynth/internal/state"
	"github.com/tfsynth/tfsynth/internal/trace"
	"github.com/tfsynth/tfsynth/internal/variables"
	"github.com/tfsynth/tfsynth/schema"
)

// Export is Run, except that it writes HCL into dir, and leaves the output folder alone. It fails unless the text means what the JSON does.
// One stack that Options.Stacks names in full goes into dir itself; otherwise each goes into a folder of its name.
// Result.Output and each Stack.Dir are the export's. A Change's Diff names the places that differ, and holds no value.
func Export(ctx context.Context, options Options, dir string) (*Result, error) {
	if dir == "" {
		return nil, diag.Errorf("", "export needs a folder to write into").WithFix("add --to DIR")
	}
	return withInput(ctx, options, func(in input) (*Result, error) {
		if err := in.project.CheckProved(); err != nil {
			return nil, err
		}
		target, err := export.Open(fsutil.Abs(in.Dir, dir), in.project, in.Stacks)
		if err != nil {
			return nil, err
		}
		in.choices.OwnVersions, in.exports = target.OwnVersions, true
		s, err := solveWithBindings(ctx, in)
		if err != nil {
			return nil, err
		}
		stacks, err := pinAndRender(in, s)
		if err != nil {
			return nil, err
		}
		if err := checkSharedConstructs(ctx, in, s, stacks); err != nil {
			return nil, err
		}
		if err := warnOfMoves(ctx, in, s, stacks); err != nil {
			return nil, err
		}
		plan, err := planExport(ctx, in, s, stacks, target)
		if err != nil {
			return nil, err
		}
		if in.Check && len(plan.Changes) > 0 && differsOnlyInWorkspaces(ctx, in, s, target) {
			plan.Changes = nil
		}
		result := describe(in, s.solution, stacks)
		result.Output = target.Dir
		for i, stack := range result.Stacks {
			result.Stacks[i].Dir = target.Folder(stack.Name)
		}
		return result, commitExport(ctx, in, s, plan, result)
	})
}

func planExport(ctx context.Context, in input, s solved, stacks []render.Rendered, target export.Target) (*export.Plan, error) {
	folders, err := exportFolders(ctx, in, s, stacks, target)
	if err != nil {
		return nil, err
	}
	return target.Plan(folders, export.Choices{Force: in.Force, Check: in.Check, LastStacks: in.previous.Stacks()})
}

// differsOnlyInWorkspaces holds for an export that looks for named workspaces in the output folder, while none is elsewhere.
func differsOnlyInWorkspaces(ctx context.Context, in input, s solved, target export.Target) bool {
	in.onlyIfMoved = true
	stacks, err := pinAndRender(in, s)
	if err != nil {
		return false
	}
	plan, err := planExport(ctx, in, s, stacks, target)
	return err == nil && len(plan.Changes) == 0
}

func exportFolders(ctx context.Context, in input, s solved, stacks []render.Rendered, target export.Target) (folders []export.Folder, err error) {
	places := map[string]state.Place{}
	for _, rendered := range stacks {
		places[rendered.Name] = rendered.Place
	}
	reached, err := s.children.Modules(ctx, s.solution.ModuleVersion)
	if err != nil {
		return nil, err
	}
	inAnyStage := variables.InAnyFile(in.project.Dir)
	for _, rendered := range stacks {
		if !rendered.Selected {
			continue
		}
		answers := s.solution.Stacks[rendered.Name]
		schemas := func(name string) (schema.Provider, error) {
			p, _ := rendered.Set.Named(name)
			if p.Name == "" {
				return nil, nil
			}
			return schemacache.Load(ctx, in.engine, p.Address, answers.Provider(p.Address).Chosen)
		}
		i := slices.IndexFunc(s.children.Stacks, func(l modtree.Located) bool { return l.Name == rendered.Name })
		located, inputs := s.children.Stacks[i], in.inputsOf(rendered.Folder)
		root := trace.Root(s.children.Traced(located, reached[i]), inputs)
		folder, failed := target.Render(ctx, export.Stack{
			Rendered:     rendered,
			Lock:         answers.Lock(),
			Schemas:      schemas,
			Tofu:         in.engine.Tofu,
			Places:       places,
			DataFiles:    rendered.DataFiles(in.previous.Copies(rendered.Name)),
			Refs:         fileref.Find(root, in.carrying().Request(located.Draft, root).Templates),
			ModulePlaces: placesBelow(root),
			Calls:        root.Calls,
			Inputs:       inputs,
			TakesIgnored: in.IncludeIgnored,
		}, in.log.Report)
		staged := trace.Root(root.Module, trace.Inputs{Given: inAnyStage})
		lacking := in.carrying().Request(located.Draft, staged).CheckStages(rendered.Stack)
		folders = append(folders, folder)
		err = errors.Join(err, failed, lacking)
	}
	return folders, cmp.Or(ctx.Err(), err)
}

func placesBelow(root *trace.Instance) (places []string) {
	for _, in := range root.All()[1:] {
		places = append(places, in.Place)
	}
	return places
}

// commitExport writes the locks and the export, unless this is a check, and lists the changes in result.
func commitExport(ctx context.Context, in input, s solved, plan *export.Plan, result *Result) error {
	updates, err := lockUpdates(in, s.solution.Locks)
	if err != nil {
		return err
	}
	result.Changes = append(result.Changes, lockChanges(in, updates)...)
	for _, change := range plan.Changes {
		result.Changes = append(result.Changes, Change{change.Path, change.Action, change.Diff})
	}
	if in.Check || len(in.swaps) > 0 {
		if err := leaveLocks(in, s.solution); err != nil || in.Check {
			return err
		}
	}
	in.report(notesOn(result.Moves, len(in.swaps) > 0))
	return lock.Commit(in.project.Dir, updates, func(commitLocks func() error) error {
		return plan.Commit(ctx, in.log.Report, func() error {
			in.journal.Keep()
			return commitLocks()
		})
	})
}
