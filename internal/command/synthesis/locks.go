package synthesis

import (
	"errors"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// filesCommit writes a folder, and calls its argument just before the first change that cannot be taken back.
type filesCommit func(pointOfNoReturn func() error) error

// commit writes the locks along with any other files, at the point of no return of those. The bindings then stay too.
// A check writes nothing.
func commit(in input, updates []lock.Update, others ...filesCommit) error {
	if in.Check {
		return nil
	}
	return lock.Commit(in.project.Dir, updates, func(commitLocks func() error) error {
		pointOfNoReturn := sync.OnceValue(func() error {
			in.journal.Keep()
			return commitLocks()
		})
		for _, commitFiles := range others {
			if err := commitFiles(pointOfNoReturn); err != nil {
				return err
			}
		}
		return pointOfNoReturn()
	})
}

// locksToWrite is lockUpdates that also ends the bindings' part in a run which writes no lock.
func locksToWrite(p part) ([]lock.Update, error) {
	in := p.input
	if !in.Check && !in.Frozen {
		in.locks = in.locks.Completing()
	}
	updates, err := lockUpdates(in, p.solution.Locks)
	if err == nil && (p.Check || len(p.swaps) > 0) {
		err = leaveLocks(p)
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

// updatesFor returns the lock files that differ from next.
func (in input) updatesFor(next lock.State) ([]lock.Update, error) {
	return in.locks.Updates(in.compared(next))
}

// nextLocks are the locks once the pass is written.
func (p part) nextLocks() *lock.Project { return p.locks.With(p.compared(p.solution.Locks)) }

// compared leaves out what moves no version, such as a ceiling alone, so that it fails no Check or Frozen.
func (in input) compared(next lock.State) lock.State {
	if in.Check || in.Frozen {
		next.Ceilings = in.locks.Ceilings
	}
	if in.leavesCopiesUnlocked() {
		next.Copies = nil
	}
	return next
}

// leaveLocks ends a run that writes no lock. Bindings that would be out of step with the locks go back to what they were.
func leaveLocks(p part) error {
	updates, err := p.updatesFor(p.solution.Locks)
	if err != nil || len(updates) == 0 || p.journal.OnlyCreated() {
		return err
	}
	return p.journal.Undo()
}

// warnOfUnlocked tells of the modules that a lock without hashes does not hold to their content.
func warnOfUnlocked(p part) {
	var sources []string
	for _, a := range p.solution.Unlocked {
		sources = append(sources, a.Module.Origin())
	}
	const most = 10
	if listing := strings.Join(diag.Some(sorted.Set(sources), most), "\n"); listing != "" {
		p.log.Report(diag.Warningf(lock.OwnFile, "has no hashes of these modules, so a fresh clone may get other content").
			WithDetail(listing).WithFix("run `tfsynth synth` without --frozen or --check, and commit the lock"))
	}
}
