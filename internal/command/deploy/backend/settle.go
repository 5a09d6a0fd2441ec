package backend

import (
	"context"
	"errors"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// Settle deals with every changed backend, and initialises the chosen stacks. Nothing is copied unless all can be.
// A changed backend stops the whole run; a failed init only its stack. Every init comes before the first plan,
// so that no provider is running while the plugin cache changes.
func (b *Backends) Settle(ctx context.Context, opened Folders) (Folders, error) {
	decisions, err := b.decideAll(ctx, opened)
	if err != nil {
		return nil, err
	}
	if err := b.checkMigration(ctx, opened, decisions); err != nil {
		return nil, err
	}
	settled := slices.Clone(opened)
	histories := outdir.Histories{}
	var errs []error
	for i, f := range opened {
		if !f.Chosen {
			continue
		}
		if settled[i], err = f.carryOut(ctx, decisions[f.Name]); err != nil {
			errs = append(errs, diag.Locate(f.Where(), err))
			break
		}
		if settled[i].InitErr == nil {
			histories[f.Name] = settled[i].History
			errs = append(errs, settled[i].checkWorkspace())
		}
	}
	errs = append(errs, b.Memory.settle(histories), ctx.Err())
	return settled, errors.Join(errs...)
}

func (b *Backends) decideAll(ctx context.Context, opened Folders) (map[string]decision, error) {
	decisions := map[string]decision{}
	stacks := opened.Stacks()
	var errs []error
	for _, f := range opened {
		if f.Chosen {
			d, err := decide(ctx, b.evidenceOn(f, stacks))
			decisions[f.Name] = d
			errs = append(errs, diag.Locate(f.Where(), err))
		}
	}
	return decisions, errors.Join(append(errs, ctx.Err())...)
}

func (b *Backends) evidenceOn(f Folder, all target.Stacks) evidence {
	among := func(clues state.Clues) []earlier { return b.ownOnly(f.Stack, earlierAmong(all, clues, f.Stack)) }
	listed := b.mayHaveLeft(f.Stack)
	return evidence{
		stack:           f.Stack,
		course:          b.request.CourseFor(f.Chosen),
		startsAnew:      b.request.Reconfigure,
		isInEnvironment: b.isInEnvironment(),
		earlier:         among(b.cluesAndGuesses(f.Stack)),
		listed:          listed,
		listedPlaces:    b.listedPlaces(all, f.Stack, listed),
		defaults:        func() []earlier { return among(state.Clues{Likely: b.co.Out.DefaultPlaces(f.Name)}) },
		wasSeenEmpty:    b.Memory.wasSeenEmpty(f.Location()),
		stores:          f,
	}
}

// checkMigration refuses, before anything is copied, a migration that would be partial or would leave a stack with no state.
func (b *Backends) checkMigration(ctx context.Context, opened Folders, decisions map[string]decision) error {
	var copies []state.Copy
	for _, f := range opened {
		if err := b.checkOwned(f.Stack, decisions[f.Name].copies); err != nil {
			return err
		}
		copies = append(copies, decisions[f.Name].copies...)
	}
	for _, f := range opened {
		if b.request.CourseFor(f.Chosen) != request.Migrate || len(decisions[f.Name].copies) > 0 {
			continue
		}
		// A stack that is known never to have been applied need not hold the others up.
		lastUsed := f.History.Places[f.Group()].In(f.Workspace)
		if len(copies) > 0 && b.Memory.wasSeenEmpty(lastUsed) {
			continue
		}
		if err := f.requireState(ctx); err != nil {
			return diag.Locate(f.Where(), err)
		}
	}
	if len(copies) < 2 {
		return nil
	}
	for _, c := range copies {
		if err := c.CheckUnlocked(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (f Folder) requireState(ctx context.Context) error {
	snapshot, err := state.Look(ctx, f.ownStore(), f.Workspace)
	if err != nil || !snapshot.Empty() {
		return err
	}
	return diag.Errorf("", "--migrate-state knows of nothing to move, and %s is empty", f.Location()).
		WithDetail("no earlier backend that holds its state is on record, in the output folder or in " + protocol.StatesFolder).
		WithFix("if the state is in another backend, run `tfsynth plan` with that one first; " +
			"if it has none yet, leave this stack out, or pass --reconfigure instead")
}

// carryOut returns the folder initialised and with its new history, or else with InitErr.
func (f Folder) carryOut(ctx context.Context, d decision) (_ Folder, err error) {
	if d.forgets {
		f.backends.Memory.giveUp(f.Location())
	}
	if err := f.moveState(ctx, d.copies); err != nil {
		return f, err
	}
	for _, note := range d.notes {
		f.backends.co.Log.Report(note)
	}
	if !f.isWarm() || len(f.modules.Missing(f.Session.Root())) > 0 {
		f, err = f.initialise(ctx)
	}
	if _, isEngines := errors.AsType[*engine.Failure](err); isEngines {
		f.InitErr = err
		return f, nil
	}
	if err != nil {
		return f, err
	}
	f = f.edited()
	f.History = outdir.History{
		Places:    d.places,
		Workspace: f.Workspace,
		IsNew:     f.History.IsNew || f.backends.request.Init.Course == request.Reconfigure,
		Selected:  f.SelectedInFolder(),
		Protected: f.Protected(),
		Suspects:  f.Unaccounted(f.History.Suspects),
	}
	return f, nil
}

func (f Folder) moveState(ctx context.Context, copies []state.Copy) error {
	project := f.Around.Project
	for _, c := range copies {
		if c.Needed() {
			f.note("copying its state from %s to %s", c.Old(), c.New())
		}
		if err := c.Carry(ctx, project); err != nil {
			return err
		}
		f.backends.Memory.move(f.Name, c)
	}
	for _, c := range copies {
		if c.Old().File() == "" {
			f.note("the old state stays in %s; remove it once nobody uses that backend", c.Old())
			continue
		}
		if state.SameFile(project, c.Old(), c.New()) {
			continue
		}
		aside, err := state.SetAside(project, c.Old())
		if err != nil {
			return err
		}
		f.note("its state is in %s, and the old file is set aside as %s", c.New(), aside)
	}
	return nil
}
