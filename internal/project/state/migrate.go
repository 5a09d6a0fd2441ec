package state

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
)

// Store reads and writes the workspaces of one place.
type Store interface {
	Place() Place
	// Workspaces lists those of a group that exist. No other may be pulled, since reading one can create it.
	Workspaces(ctx context.Context, group Group) ([]string, error)
	Pull(ctx context.Context, workspace string) (Snapshot, error)
	Push(ctx context.Context, workspace string, s Snapshot) error
	// Lock keeps every engine from changing a workspace until unlock is called.
	Lock(ctx context.Context, workspace string) (unlock func() error, err error)
}

// Source is a group of workspaces to move.
type Source struct {
	Store Store
	Group Group
	// Only, if set, is the one workspace of the group that moves, and Into the one that it becomes.
	Only, Into string
}

// Copy is one workspace that holds state in its old place, and what the new place holds for it.
type Copy struct {
	// Workspace is its name in the old place, and Into in the new.
	Workspace, Into string
	From, To        Store
	state, over     Snapshot
}

// Old is where the state is.
func (c Copy) Old() Location { return c.From.Place().In(c.Workspace) }

// New is where it goes.
func (c Copy) New() Location { return c.To.Place().In(c.Into) }

// fits reports whether the new place can have such a workspace.
func (c Copy) fits() bool {
	if c.Into == DefaultWorkspace {
		return c.To.Place().Holds(Default)
	}
	return c.To.Place().Holds(Named)
}

// State is what the old place holds.
func (c Copy) State() Snapshot { return c.state }

// Needed reports whether the new place is still empty.
func (c Copy) Needed() bool { return c.over.Empty() }

// Done reports whether the new place holds this very state, as it does after a migration that was cut short.
func (c Copy) Done() bool { return c.state.Equal(c.over) }

// Related reports whether the new place holds an earlier or later version of the state.
func (c Copy) Related() bool { return c.Done() || c.state.Related(c.over) }

// Survey reads every workspace on both sides, and changes nothing.
func Survey(ctx context.Context, sources []Source, to Store) ([]Copy, error) {
	var copies []Copy
	for _, source := range sources {
		workspaces, err := source.Store.Workspaces(ctx, source.Group)
		if err != nil {
			return nil, unreadable(source.Store, string(source.Group), err)
		}
		for _, workspace := range workspaces {
			if source.Only != "" && source.Group == Named && workspace != source.Only {
				continue
			}
			c := Copy{Workspace: workspace, Into: cmp.Or(source.Into, workspace), From: source.Store, To: to}
			if c.state, err = c.From.Pull(ctx, workspace); err != nil {
				return nil, unreadable(c.From, workspace, err)
			}
			if c.state.Empty() {
				continue
			}
			if c.fits() {
				if c.over, err = Look(ctx, to, c.Into); err != nil {
					return nil, unreadable(to, c.Into, err)
				}
			}
			copies = append(copies, c)
		}
	}
	return copies, nil
}

// Look reads a workspace's state without creating the workspace.
func Look(ctx context.Context, store Store, workspace string) (Snapshot, error) {
	if store.Place().GroupOf(workspace) == Default {
		return store.Pull(ctx, DefaultWorkspace)
	}
	existing, err := store.Workspaces(ctx, Named)
	if err != nil || !slices.Contains(existing, workspace) {
		return Snapshot{}, err
	}
	return store.Pull(ctx, workspace)
}

func unreadable(store Store, workspace string, err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	cause := diag.Flatten(err)[0]
	d := diag.Errorf("", "cannot read the state in %s: %s; nothing was copied", store.Place().In(workspace), cause.Message)
	return d.WithDetail(cause.Detail).WithFix("%s", cause.Fix)
}

// Check refuses copies that would overwrite a state, or leave one behind.
func Check(copies []Copy) error {
	var errs []error
	for i, c := range copies {
		rival := slices.IndexFunc(copies[:i], func(other Copy) bool {
			return other.Into == c.Into && !other.state.Equal(c.state)
		})
		switch {
		case !c.fits():
			const problem = "its new backend has no workspace %s for the state in %s; nothing was copied"
			const fix = "choose a backend that has, or move each state yourself with `tfsynth exec STACK --reconfigure -- state push FILE`"
			errs = append(errs, diag.Errorf("", problem, c.Into, c.Old()).WithFix(fix))
		case rival >= 0:
			errs = append(errs, diag.Errorf("", "both %s and %s hold state; nothing was copied", copies[rival].Old(), c.Old()).
				WithFix("rename the one that is out of date, or take it out of %s, and run again", protocol.StatesFolder))
		case !c.Needed() && !c.Done() && c.Related():
			const problem = "its new backend already holds another version of the state, in %s, than %s does; nothing was copied"
			errs = append(errs, diag.Errorf("", problem, c.New(), c.Old()).
				WithFix("if it is the newer one, as after a teammate's migration, switch to it with --reconfigure; "+
					"if that is an old copy, as an earlier migration leaves, remove it there and run again"))
		case !c.Needed() && !c.Done():
			const problem = "its new backend already holds another state, in %s, than %s does; nothing was copied"
			errs = append(errs, diag.Errorf("", problem, c.New(), c.Old()).
				WithFix("if a teammate has moved this stack's state there, switch to it with --reconfigure; if not, choose another place"))
		}
	}
	return errors.Join(errs...)
}

// CheckUnlocked fails if someone is at work on the old state.
func (c Copy) CheckUnlocked(ctx context.Context) error {
	return c.whileLocked(ctx, func() error { return nil })
}

func (c Copy) whileLocked(ctx context.Context, work func() error) error {
	unlock, err := c.From.Lock(ctx, c.Workspace)
	if err != nil {
		return diag.Errorf("", "the state in %s cannot be locked, so it was not copied", c.Old()).WithDetail(diag.Flatten(err)[0].Detail).
			WithFix("if someone is applying, wait for them with --lock-timeout; " +
				"if nobody is, put the old backend back and run `tfsynth exec STACK -- force-unlock ID`")
	}
	err = work()
	return errors.Join(err, unlock())
}

// Carry makes a copy that Check has passed, and reads both sides again to prove it.
func (c Copy) Carry(ctx context.Context, project string) error {
	return c.whileLocked(ctx, func() error { return c.carry(ctx, project) })
}

func (c Copy) carry(ctx context.Context, project string) (err error) {
	// Time has passed since the survey, and an engine replaces a state of the same lineage without a word.
	if c.state, err = c.From.Pull(ctx, c.Workspace); err != nil {
		return err
	}
	there, err := Look(ctx, c.To, c.Into)
	if err == nil && there.Empty() {
		there, err = c.push(ctx, project)
	}
	if err != nil {
		return err
	}
	if !there.Equal(c.state) {
		return diag.Errorf("", "%s does not hold what was to be copied there; the state is still in %s", c.New(), c.Old())
	}
	// Not every backend has a lock.
	still, err := c.From.Pull(ctx, c.Workspace)
	if err == nil && !still.Equal(c.state) {
		return diag.Errorf("", "the state in %s changed while it was copied, so the copy in %s is out of date", c.Old(), c.New()).
			WithFix("remove the copy, and migrate again when nobody else applies")
	}
	return err
}

// push returns what the new place holds afterwards.
func (c Copy) push(ctx context.Context, project string) (Snapshot, error) {
	if err := createLike(project, c.New(), c.Old()); err != nil {
		return Snapshot{}, err
	}
	if err := c.To.Push(ctx, c.Into, c.state); err != nil {
		return Snapshot{}, err
	}
	return c.To.Pull(ctx, c.Into)
}
