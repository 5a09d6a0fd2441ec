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

// write brings the locks and the output folder up to date, or under Check only compares them.
func write(ctx context.Context, in input, s solved, stacks []render.Rendered) (Outcome, error) {
	outcome := describe(in, s.solution, stacks)
	updates, err := locksToWrite(in, s.solution)
	if err != nil {
		return outcome, err
	}
	outcome.Changes = lockChanges(in, updates)
	if in.onlyBindings {
		return outcome, writeLocks(in, updates)
	}
	if in.Check && !in.previous.HasOutput() {
		output := in.project.Label(in.previous.Path)
		in.log.Report(diag.Notef("", "there is no output in %s, so only the locks were checked", output))
		return outcome, nil
	}
	plan, err := outdir.NewPlan(in.previous, request(in, s, stacks))
	if err != nil {
		return outcome, err
	}
	outcome.Changes = append(outcome.Changes, plan.Changes...)
	if in.Check {
		return outcome, nil
	}
	if err := movesInModules(in, stacks, plan).Keep(outdir.Records{Previous: in.previous}, in.log.Report); err != nil {
		return outcome, err
	}
	return outcome, commit(in, updates, func(pointOfNoReturn func() error) error { return plan.Commit(ctx, pointOfNoReturn) })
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
		Partial: len(in.Stacks) > 0,
		Files:   s.assembly.Files,
		Version: s.assembly.Version,
		Force:   in.Force,
		Check:   in.Check,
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
			StateUses:        func(p addr.Provider) bool { return rendered.Place.UsesProvider(in.project.Dir, p.String()) },
		})
	}
	return r
}
