package synthesis

import (
	"context"
	"errors"
	"path/filepath"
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
	"github.com/tfsynth/tfsynth/internal/sys/proc"
	"github.com/tfsynth/tfsynth/schema"
)

// Export is Run, except that it writes HCL into dir. A run that covers all environments gives each a folder there.
func Export(ctx context.Context, checkouts []*checkout.Checkout, o Options, dir string) ([]Outcome, error) {
	if err := checkouts[0].Project.CheckProved(); err != nil {
		return nil, err
	}
	targets := map[*checkout.Checkout]export.Target{}
	for _, co := range checkouts {
		own := dir
		if co.IsOneOfAll() {
			own = filepath.Join(dir, co.Environment.Name)
		}
		var err error
		if targets[co], err = export.Open(own, projectOf(co, o), co.Environment, o.Stacks); err != nil {
			return nil, err
		}
	}
	return perform(checkouts, o, purpose{}, func(r run) ([]Outcome, error) {
		parts, err := r.each(ctx, func(ctx context.Context, in input) (part, error) {
			in.choices.OwnVersions = targets[in.co].OwnVersions
			return computeToWrite(ctx, in, toExport)
		})
		if err != nil {
			return nil, err
		}
		return writeExports(ctx, parts, targets)
	})
}

// writeExports writes the locks and the exports, unless this is a check.
func writeExports(ctx context.Context, parts []part, targets map[*checkout.Checkout]export.Target) ([]Outcome, error) {
	outcomes := describe(parts)
	var commits []filesCommit
	for i, p := range parts {
		target := targets[p.co]
		plan, err := planExport(ctx, p.input, p.solved, p.stacks, target)
		if err != nil {
			return nil, p.log.Locate(err)
		}
		if p.Check && len(plan.Changes) > 0 && differsOnlyInWorkspaces(ctx, p.input, p.solved, target) {
			plan.Changes = nil
		}
		outcomes[i].Output = target.Dir
		outcomes[i].Changes = plan.Changes
		for j, stack := range outcomes[i].Stacks {
			outcomes[i].Stacks[j].Folder = target.Folder(stack.Name)
		}
		commits = append(commits, func(pointOfNoReturn func() error) error { return plan.Commit(ctx, p.log.Report, pointOfNoReturn) })
	}
	final := last(parts)
	updates, err := locksToWrite(final)
	if err != nil {
		return nil, err
	}
	outcomes[0].LockChanges = lockChanges(final.input, updates)
	if !final.Check {
		reportMoves(parts, outcomes, len(final.swaps) > 0)
	}
	return outcomes, commit(final.input, updates, commits...)
}

func planExport(ctx context.Context, in input, s solved, stacks []render.Rendered, target export.Target) (*export.Plan, error) {
	folders, err := exportFolders(ctx, in, s, stacks, target)
	if err != nil {
		return nil, err
	}
	return target.Plan(folders, export.Choices{Force: in.Force, Check: in.Check, LastStacks: in.previous.Stacks()})
}

// differsOnlyInWorkspaces holds for an export that looks for named workspaces in the output folder, while none is elsewhere.
// Those from before 0.3.0 do, and an update of tfsynth alone must not fail their check.
func differsOnlyInWorkspaces(ctx context.Context, in input, s solved, target export.Target) bool {
	stacks, err := pinAndRender(in, s, toEarlierExport)
	if err != nil {
		return false
	}
	plan, err := planExport(ctx, in, s, stacks, target)
	return err == nil && len(plan.Changes) == 0
}

func exportFolders(ctx context.Context, in input, s solved, stacks []render.Rendered, target export.Target) ([]export.Folder, error) {
	stacks, err := target.WithBackendConfig(stacks, in.engine.Tofu, in.log.Report)
	if err != nil {
		return nil, err
	}
	places := map[string]state.Place{}
	for _, rendered := range stacks {
		places[rendered.Name] = rendered.Place
	}
	reached, err := s.children.Modules(ctx, s.solution.Revision)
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
		folders = append(folders, folder)
		err = errors.Join(err, failed)
		if in.co.Environment.Name == "" { // an environment's export is for its own values alone
			staged := trace.Root(root.Module, trace.Inputs{Given: inAnyStage})
			err = errors.Join(err, in.carrying().Request(located.Draft, staged).CheckStages(rendered.Stack))
		}
	}
	return folders, proc.OrInterrupted(ctx, err)
}

func placesBelow(root *trace.Instance) (places []string) {
	for _, in := range root.All()[1:] {
		places = append(places, in.Place)
	}
	return places
}
