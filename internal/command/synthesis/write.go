package synthesis

import (
	"context"
	"path"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/pipeline/render"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// write brings the locks and the output folders up to date, or under Check only compares them.
func write(ctx context.Context, parts []part) ([]Outcome, error) {
	outcomes := describe(parts)
	final := last(parts)
	updates, err := locksToWrite(final)
	if err != nil {
		return nil, err
	}
	outcomes[0].LockChanges = lockChanges(final.input, updates)
	commits, err := planOutputs(ctx, parts, outcomes)
	if err != nil {
		return nil, err
	}
	return outcomes, commit(final.input, updates, commits...)
}

// planOutputs gives each outcome its changes.
func planOutputs(ctx context.Context, parts []part, outcomes []Outcome) (commits []filesCommit, _ error) {
	for i, p := range parts {
		plan, err := planOutput(p)
		if err != nil {
			return nil, p.log.Locate(err)
		}
		if plan != nil {
			outcomes[i].Changes = plan.Changes
			commits = append(commits, func(pointOfNoReturn func() error) error { return commitOutput(ctx, p, plan, pointOfNoReturn) })
		}
	}
	return commits, nil
}

// planOutput returns nil if the output folder is to be left alone.
func planOutput(p part) (*outdir.Plan, error) {
	hasNoChosenStack := len(p.Stacks) > 0 && !slices.ContainsFunc(p.stacks, func(s render.Rendered) bool { return s.Selected })
	switch {
	case p.onlyBindings || hasNoChosenStack:
		return nil, nil
	case p.Check && !p.previous.HasOutput():
		p.log.Report(diag.Notef("", "there is no output in %s, so only the locks were checked", p.project.Label(p.previous.Path)))
		return nil, nil
	}
	return outdir.NewPlan(p.previous, request(p.input, p.solved, p.stacks))
}

func commitOutput(ctx context.Context, p part, plan *outdir.Plan, pointOfNoReturn func() error) error {
	if e := p.co.Environment; e.Name != "" && p.previous.Path == e.OutputBeside(p.ownOutput) {
		if err := p.previous.CreateLike(p.ownOutput); err != nil {
			return err
		}
	}
	if err := movesInModules(p.input, p.stacks, plan).Keep(outdir.Records{Previous: p.previous}, p.log.Report); err != nil {
		return err
	}
	if err := plan.Commit(ctx, pointOfNoReturn); err != nil {
		return err
	}
	declareStates(p)
	return nil
}

// movesInModules compares each module that changes with its last output, which is about to be replaced.
func movesInModules(in input, stacks []render.Rendered, plan *outdir.Plan) refactor.Pending {
	moved := refactor.Pending{}
	for _, s := range stacks {
		file := path.Join(s.FolderLabel, protocol.StackFile)
		if s.Selected && s.IsModule() && slices.ContainsFunc(plan.Changes, func(c owned.Change) bool { return c.Path == file }) {
			moved[s.Name] = refactor.Between(s.Name, in.previous.Document(s.Name), s.Doc)
		}
	}
	return moved
}

func request(in input, s solved, stacks []render.Rendered) outdir.Request {
	r := outdir.Request{
		Partial:         len(in.Stacks) > 0,
		Files:           s.assembly.Files,
		Version:         s.assembly.Version,
		IsInEnvironment: in.co.Environment.Name != "",
		Force:           in.Force,
		Check:           in.Check,
		UserOwnsVersions: func(name string) bool {
			return in.choices.Placement == project.None || in.project.Pinning.For(name).Versions() == project.None
		},
		Inputs: []string{
			in.project.Path(project.FileName),
			in.project.Path(project.OverridesFile),
			in.Overrides,
			in.project.Path(refactor.FileName),
		},
	}
	for _, plain := range in.project.Stacks {
		r.Inputs = append(r.Inputs, in.project.Path(plain.Path))
	}
	for _, rendered := range stacks {
		if !rendered.Selected {
			continue
		}
		r.Renamed = append(r.Renamed, in.choices.FormerNames[rendered.Name]...)
		answers := s.solution.Stacks[rendered.Name]
		providers := map[addr.Provider]outdir.Provider{}
		for _, a := range answers.Providers {
			providers[a.Provider] = outdir.Provider{
				Previous: a.Previous.Version,
				Known:    in.locks.All(a.Provider),
				Apart:    slices.Concat(in.locks.Overridden(rendered.Name, a.Provider), in.locks.Constrained(rendered.Name, a.Provider)),
				Required: slices.Concat(a.Terms.From(require.UserFile), a.Terms.From(require.ChildModule)).Constraint(),
			}
		}
		r.Stacks = append(r.Stacks, outdir.Stack{
			Name:             rendered.Name,
			Manifest:         rendered.Manifest,
			Document:         rendered.Doc,
			Files:            rendered.Files,
			Outgrown:         rendered.Outgrown,
			Versions:         rendered.Versions,
			UserOwnsVersions: rendered.Placement == project.None,
			UserOwnsLock:     rendered.UserOwnsLock(),
			Lock:             answers.Lock(),
			Providers:        providers,
			Place:            rendered.Place,
			Former:           rendered.Former,
			Shelter:          rendered.Shelter,
			StateUses:        func(p addr.Provider) bool { return rendered.Place.MayUseProvider(in.project.Dir, p.String()) },
		})
	}
	return r
}
