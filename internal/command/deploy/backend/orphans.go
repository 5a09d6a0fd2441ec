package backend

import (
	"context"
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/project/inventory"
)

// FindOrphans returns the stacks that are gone along with their environment, and may have left resources.
// They matter only beside a stack that has no state on record, which may be one of them under a new name.
func (b *Backends) FindOrphans(ctx context.Context, all Folders, order target.Stacks) (gone []target.Gone) {
	if !slices.ContainsFunc(order, func(s *target.Stack) bool { return len(s.Listed.States) == 0 }) {
		return nil
	}
	for _, o := range b.Memory.orphans() {
		if all.Stacks().Named(o.Stack) != nil || b.isOfAnotherEnvironment(o.Claim) {
			continue
		}
		g, mayHold := b.lookIn(ctx, o.Stack, o.entry, all, order)
		if mayHold || o.Location.File() != "" && !isKnownEmpty(order[0], o.entry) {
			g.IsListed = true
			g.OrphanedIn = o.File
			gone = append(gone, g)
		}
	}
	return gone
}

// isOfAnotherEnvironment also goes by the stack's name, since that environment's own run guards its backend.
func (b *Backends) isOfAnotherEnvironment(orphan target.Claim) bool {
	isIt := func(c target.Claim) bool { return c.Stack == orphan.Stack || c.Location.Same(orphan.Location) }
	return slices.ContainsFunc(b.listedClaims, isIt) || slices.ContainsFunc(b.foreseenClaims(), isIt)
}

// orphan is an entry that belongs to no declared environment.
type orphan struct {
	target.Claim
	entry inventory.Entry
}

func (m *Memory) orphans() (all []orphan) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, inv := range m.inventories.Orphans {
		for _, stack := range slices.Sorted(maps.Keys(inv.Stacks)) {
			for _, e := range inv.Stacks[stack].All() {
				all = append(all, orphan{Claim: target.Claim{Stack: stack, Location: e.Location(), File: inv.Label(stack)}, entry: e})
			}
		}
	}
	return all
}
