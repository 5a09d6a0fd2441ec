package backend

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/inventory"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// The inventory is what a fresh clone knows. It may lag, since CI cannot commit, so a state that it lacks is simply taken in.
// But a stack that has an empty state, while the inventory has one of its own elsewhere, would make everything a second time.

// isAtHome reports whether the stack's present location is known to be meant: it is listed, or the last run here has used it.
// Against a state that is listed elsewhere, that run counts only after --reconfigure, since it may not have known of that one.
func (b *Backends) isAtHome(s *target.Stack) bool {
	last := s.History.Places[s.Group()]
	isLastPlace := last.Keeps(s.Place, s.Group()) || b.afterSheltering(last).Keeps(s.Place, s.Group())
	isLastUsed := isLastPlace && (!b.isInEnvironment() || s.History.Workspace == s.Workspace)
	isUncontested := s.History.IsNew || len(s.Listed.States) == 0
	return isLastUsed && isUncontested || s.Listed.Has(s.Location())
}

// listedElsewhere returns those of a stack's entries in the inventory that it seems to have left.
func (b *Backends) listedElsewhere(s *target.Stack, entries []inventory.Entry) []inventory.Entry {
	if b.isAtHome(s) {
		return nil
	}
	isPlaceInUse := slices.ContainsFunc(s.Listed.States, func(e inventory.Entry) bool { return isReached(s, e) })
	return slices.DeleteFunc(slices.Clone(entries), func(e inventory.Entry) bool {
		if b.isInEnvironment() {
			return e.Location().Same(s.Location()) || isKnownEmpty(s, e)
		}
		// Without environments, a new workspace is no change of backend.
		isOtherWorkspace := isPlaceInUse && e.Workspace != s.Workspace
		isInOtherGroup := e.Place.GroupOf(e.Workspace) != s.Group() && e.Place.Keeps(s.Place, s.Group())
		return isReached(s, e) || isOtherWorkspace || isInOtherGroup || isKnownEmpty(s, e)
	})
}

// isReached reports whether the stack's present backend leads to an entry, in that entry's workspace.
func isReached(s *target.Stack, e inventory.Entry) bool {
	return e.Location().Same(s.Place.In(e.Workspace))
}

// mayHaveLeft adds to the states that a stack is known to have had those that only may be its own: where its backend has led before,
// and those that belong to no environment. Another may have them by now.
func (b *Backends) mayHaveLeft(s *target.Stack) []inventory.Entry {
	doubtful := b.listedElsewhere(s, s.Listed.Declared)
	if !b.isAtHome(s) && !s.Unclaimed.Has(s.Location()) {
		doubtful = append(doubtful, s.Unclaimed.All()...)
	}
	doubtful = slices.DeleteFunc(doubtful, func(e inventory.Entry) bool {
		l := e.Location()
		isPresent := l.Same(s.Location()) || !e.WasSeen() && l.Same(s.Declared)
		return isPresent || isKnownEmpty(s, e) || b.inventories.HasOldCopyAt(s.Name, l) || b.isClaimed(l)
	})
	return append(b.listedElsewhere(s, s.Listed.States), doubtful...)
}

// isMigrated reports whether the inventory says that someone has moved a stack's state from a place to its present one.
func isMigrated(s *target.Stack, from state.Place) bool {
	isThatPlace := func(e inventory.Entry) bool { return !e.Place.Moved(from) }
	return s.Listed.Has(s.Location()) && slices.ContainsFunc(s.Listed.OldCopies, isThatPlace)
}

// isKnownEmpty is about a local file. One that has held something and is missing may only have been left out of the clone.
func isKnownEmpty(s *target.Stack, e inventory.Entry) bool {
	file := fsutil.Abs(s.Around.Project, e.Location().File())
	if e.Location().File() == "" || e.WasSeen() && !fsutil.Exists(file) {
		return false
	}
	snapshot, err := state.ReadFile(file)
	return err == nil && snapshot.Empty()
}

// listedPlaces returns those entries as places to migrate from. Without environments a whole place moves.
// An environment's state moves alone, and may be in another workspace than the stack has now.
func (b *Backends) listedPlaces(all target.Stacks, s *target.Stack, entries []inventory.Entry) (places []earlier) {
	isInThisPlace := func(e inventory.Entry) bool { return isReached(s, e) }
	if !b.isInEnvironment() && !slices.ContainsFunc(entries, isInThisPlace) {
		var clues state.Clues
		for _, e := range entries {
			clues.Likely = append(clues.Likely, e.Place)
		}
		return earlierAmong(all, clues, s)
	}
	isSeenInThisWorkspace := func(e inventory.Entry) bool { return e.Workspace == s.Workspace && e.WasSeen() }
	for _, e := range entries {
		if e.Workspace == s.Workspace || !slices.ContainsFunc(entries, isSeenInThisWorkspace) {
			place := state.EarlierPlace{Place: e.Place, Group: e.Place.GroupOf(e.Workspace), Doubtful: true}
			places = append(places, earlier{EarlierPlace: place, occupied: []state.Location{e.Location()}, only: e.Workspace})
		}
	}
	return places
}

// checkListed stops a stack whose state is empty, another's or an old copy, while the inventory has it elsewhere.
func (e evidence) checkListed(ctx context.Context, d decision) (decision, error) {
	s := e.stack
	which := "is empty"
	switch {
	case len(e.listed) == 0:
		return d, nil
	case s.Listed.HasOldCopyAt(s.Location()):
		return d, e.listedError("it was once moved away from")
	case !s.Place.Partial:
		present, err := state.Look(ctx, e.stores.ownStore(), s.Workspace)
		if err != nil || e.mayBeOwn(present) {
			return d, err
		}
		if !present.Empty() {
			which = "holds nothing that it declares"
		}
	}
	if slices.ContainsFunc(e.listed, inventory.Entry.WasSeen) && !e.isAmongOwnFiles() {
		return d, e.listedError(which)
	}
	copies, err := e.survey(ctx, e.listedPlaces...)
	if err != nil || slices.ContainsFunc(copies, func(c state.Copy) bool { return !e.isAmongOwnFiles() || hasSomeOf(c.State(), s) }) {
		return d, e.listedError(which)
	}
	for _, c := range copies {
		d.notes = append(d.notes, e.oldCopyWarning(c))
	}
	return d, nil
}

// mayBeOwn reports whether the state in a place that is not listed can be the stack's, which CI has moved or made there.
// A copy may get a new lineage, so that alone does not tell.
func (e evidence) mayBeOwn(present state.Snapshot) bool {
	isItsLineage := func(entry inventory.Entry) bool { return entry.Lineage == present.Lineage() }
	if present.Empty() {
		return false
	}
	return slices.ContainsFunc(e.listed, isItsLineage) || hasSomeOf(present, e.stack) || len(present.Instances()) == 0
}

// isAmongOwnFiles holds for a change between state files that lie in the project, which has no environments.
// People keep unrelated ones there, so one counts only if it has something that the stack would make again.
func (e evidence) isAmongOwnFiles() bool {
	isElsewhere := func(entry inventory.Entry) bool {
		file := entry.Location().File()
		return !filepath.IsLocal(file) || !fsutil.Exists(fsutil.Abs(e.stack.Around.Project, file))
	}
	return !e.isInEnvironment && filepath.IsLocal(e.stack.Location().File()) && !slices.ContainsFunc(e.listed, isElsewhere)
}

func hasSomeOf(snapshot state.Snapshot, s *target.Stack) bool {
	return slices.ContainsFunc(snapshot.Instances(), func(i state.Instance) bool {
		address := cmp.Or(i.Module, grammar.AddressOf(grammar.Resource, i.Type, i.Name))
		return s.Config.AccountsFor(addr.TopOf(s.Config.AfterMoves(address)))
	})
}

func (e evidence) listedError(which string) error {
	left := "earlier settings led to " + describeListed(e.listed)
	if seen := slices.DeleteFunc(slices.Clone(e.listed), func(entry inventory.Entry) bool { return !entry.WasSeen() }); len(seen) > 0 {
		left = protocol.StatesFolder + " has the state in " + describeListed(seen)
	}
	return e.changedError(fmt.Sprintf("%s\nit now uses %s, which %s", left, e.stack.Location(), which))
}

func describeListed(entries []inventory.Entry) string {
	var all []string
	for _, e := range entries {
		all = append(all, e.Location().String())
	}
	return strings.Join(all, " and ")
}

// checkCloned is for a local state that the inventory has, and that git has not brought along.
func (f Folder) checkCloned(now state.Snapshot) error {
	r := f.backends.request
	if !now.Empty() || !f.backends.Memory.isListed(f.Name, f.Location()) {
		return nil
	}
	const message = "its state in %s holds resources, as %s says, but this clone does not have it"
	d := diag.Errorf("", message, f.Location(), protocol.StatesFolder).
		WithFix("copy it here, or give the stack a remote backend where it is; to make everything a second time, pass --reconfigure")
	if r.StandsForAChange() || r.Proving {
		return d
	}
	d.Severity = diag.Warning
	d.Where = f.Where()
	f.backends.co.Log.Report(d)
	return nil
}
