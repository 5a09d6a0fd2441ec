package synthesis

import (
	"errors"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// commit writes the locks along with other files, at the point of no return of those. The bindings then stay too.
func commit(in input, updates []lock.Update, commitFiles func(pointOfNoReturn func() error) error) error {
	return lock.Commit(in.project.Dir, updates, func(commitLocks func() error) error {
		return commitFiles(func() error {
			in.journal.Keep()
			return commitLocks()
		})
	})
}

// writeLocks is for a run that has no output to write with them.
func writeLocks(in input, updates []lock.Update) error {
	if in.Check {
		return nil
	}
	return commit(in, updates, func(pointOfNoReturn func() error) error { return pointOfNoReturn() })
}

// locksToWrite is lockUpdates that also ends the bindings' part in a run which writes no lock.
func locksToWrite(in input, solution resolve.Solution) ([]lock.Update, error) {
	updates, err := lockUpdates(in, solution.Locks)
	if err == nil && (in.Check || len(in.swaps) > 0) {
		err = leaveLocks(in, solution)
	}
	return updates, err
}

func lockChanges(in input, updates []lock.Update) (changes []owned.Change) {
	for _, update := range updates {
		change := owned.Change{Path: update.Name, Action: owned.Update}
		if update.Old == nil {
			change.Action = owned.Create
		}
		if in.Check {
			change.Diff = owned.Diff(update.Name, update.Old, update.New)
		}
		changes = append(changes, change)
	}
	return changes
}

// lockUpdates is empty for a run with swaps, which leaves the locks alone.
func lockUpdates(in input, next lock.State) ([]lock.Update, error) {
	if len(in.swaps) > 0 {
		return nil, nil
	}
	updates, err := in.updatesFor(next)
	if err != nil || !in.Frozen || in.Check {
		return updates, err
	}
	var errs []error
	for _, update := range updates {
		errs = append(errs, diag.Errorf(update.Name, "would change, which --frozen forbids").
			WithDetail(owned.Diff(update.Name, update.Old, update.New)).
			WithFix("run `tfsynth synth` without --frozen, and commit the lock"))
	}
	return nil, errors.Join(errs...)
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
