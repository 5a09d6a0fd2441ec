package synthesis

import (
	"context"
	"errors"
	"slices"

	"github.com/tfsynth/tfsynth/internal/command/export"
	"github.com/tfsynth/tfsynth/internal/engine/schemacache"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/render"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
	"github.com/tfsynth/tfsynth/schema"
)

// Export is Run, except that it writes HCL into dir.
func Export(ctx context.Context, co *checkout.Checkout, o Options, dir string) (Outcome, error) {
	if err := co.Project.CheckProved(); err != nil {
		return Outcome{}, err
	}
	target, err := export.Open(dir, projectOf(co, o), o.Stacks)
	if err != nil {
		return Outcome{}, err
	}
	return pass(co, o, purpose{ownVersions: target.OwnVersions}, func(in input) (Outcome, error) {
		s, stacks, err := computeToWrite(ctx, in, toExport)
		if err != nil {
			return Outcome{}, err
		}
		plan, err := planExport(ctx, in, s, stacks, target)
		if err != nil {
			return Outcome{}, err
		}
		if in.Check && len(plan.Changes) > 0 && differsOnlyInWorkspaces(ctx, in, s, target) {
			plan.Changes = nil
		}
		outcome := describe(in, s.solution, stacks)
		outcome.Output = target.Dir
		for i, stack := range outcome.Stacks {
			outcome.Stacks[i].Folder = target.Folder(stack.Name)
		}
		outcome.Changes, err = commitExport(ctx, in, s, plan, outcome.Moves)
		return outcome, err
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
	stacks, err := pinAndRender(in, s, toEarlierExport)
	if err != nil {
		return false
	}
	plan, err := planExport(ctx, in, s, stacks, target)
	return err == nil && len(plan.Changes) == 0
}

func exportFolders(ctx context.Context, in input, s solved, stacks []render.Rendered, target export.Target) ([]export.Folder, error) {
	places := map[string]state.Place{}
	for _, rendered := range stacks {
		places[rendered.Name] = rendered.Place
	}
	reached, err := s.children.Modules(ctx, s.solution.ModuleVersion)
	if err != nil {
		return nil, err
	}
	var folders []export.Folder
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
		located := s.children.Stacks[i]
		inputs := in.inputsOf(rendered.Folder)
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
	return folders, proc.OrInterrupted(ctx, err)
}

func placesBelow(root *trace.Instance) (places []string) {
	for _, in := range root.All()[1:] {
		places = append(places, in.Place)
	}
	return places
}

// commitExport writes the locks and the export, unless this is a check.
func commitExport(ctx context.Context, in input, s solved, plan *export.Plan, moves []Move) ([]owned.Change, error) {
	updates, err := locksToWrite(in, s.solution)
	changes := append(lockChanges(in, updates), plan.Changes...)
	if err != nil || in.Check {
		return changes, err
	}
	in.report(notesOn(moves, len(in.swaps) > 0))
	return changes, commit(in, updates, func(pointOfNoReturn func() error) error {
		return plan.Commit(ctx, in.log.Report, pointOfNoReturn)
	})
}
