package inventory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Entry is one state.
type Entry struct {
	Place     state.Place `json:"place"`
	Workspace string      `json:"workspace"`
	Lineage   string      `json:"lineage,omitempty"`
}

// Location is where it is.
func (e Entry) Location() state.Location { return e.Place.In(e.Workspace) }

// WasSeen reports whether a run has found something there.
func (e Entry) WasSeen() bool { return e.Lineage != "" }

// Record is one stack's. It has several states if the stack is used in several workspaces or places.
type Record struct {
	// States held something when they were last read.
	States []Entry `json:"states,omitempty"`
	// Declared are where its backend has led, without anyone who could commit having seen a state there. CI may have made one.
	Declared []Entry `json:"declared,omitempty"`
	// OldCopies are what migrations have left behind.
	OldCopies []Entry `json:"oldCopies,omitempty"`
	// Protected and Suspects are as in outdir.History.
	Protected []string `json:"protected,omitempty"`
	Suspects  []string `json:"suspects,omitempty"`
}

// At returns the entry for a location, and whether there is one.
func (r Record) At(l state.Location) (Entry, bool) {
	if i := indexAt(r.States, l); i >= 0 {
		return r.States[i], true
	}
	return Entry{}, false
}

// Has reports whether a state has been seen at a location.
func (r Record) Has(l state.Location) bool {
	_, has := r.At(l)
	return has
}

// With returns the record with an entry, in place of an earlier one for that location or that lineage.
// A listed place keeps its spelling, since the settings that only help to reach it may differ from one user to the next.
func (r Record) With(entry Entry) Record {
	if listed, has := r.At(entry.Location()); has {
		entry.Place = listed.Place
		entry.Workspace = listed.Workspace
	}
	r.States = slices.DeleteFunc(slices.Clone(r.States), func(e Entry) bool {
		return e.Location().Same(entry.Location()) || e.Lineage == entry.Lineage && e.Workspace == entry.Workspace
	})
	r.States = inOrder(append(r.States, entry))
	r.Declared = without(r.Declared, entry.Location())
	r.OldCopies = without(r.OldCopies, entry.Location())
	return r
}

// After returns the record once a state has been copied. A local file is then set aside, and so leaves no old copy.
func (r Record) After(c state.Copy) Record {
	r = r.With(Entry{Place: c.To.Place(), Workspace: c.Into, Lineage: c.State().Lineage()})
	if c.Old().File() == "" && !c.Old().Same(c.New()) {
		r.OldCopies = inOrder(append(without(r.OldCopies, c.Old()), Entry{Place: c.From.Place(), Workspace: c.Workspace}))
	}
	return r
}

// HasOldCopyAt reports whether the state has been moved away from a location.
func (r Record) HasOldCopyAt(l state.Location) bool {
	return indexAt(r.OldCopies, l) >= 0
}

// Declaring returns the record with a place that the stack's backend leads to, unless it has that already.
func (r Record) Declaring(entry Entry) Record {
	if !r.Has(entry.Location()) && indexAt(r.Declared, entry.Location()) < 0 {
		r.Declared = inOrder(append(slices.Clone(r.Declared), entry))
	}
	return r
}

// Without returns the record without a location.
func (r Record) Without(l state.Location) Record {
	r.States = without(r.States, l)
	r.Declared = without(r.Declared, l)
	return r
}

// Joined returns the record with the states, the places and the resources of another.
func (r Record) Joined(other Record) Record {
	r.States = inOrder(slices.Concat(r.States, other.States))
	r.OldCopies = inOrder(slices.Concat(r.OldCopies, other.OldCopies))
	for _, entry := range other.Declared {
		r = r.Declaring(entry)
	}
	r.Protected = sorted.Set(r.Protected, other.Protected)
	r.Suspects = sorted.Set(r.Suspects, other.Suspects)
	return r
}

// All returns the states, and then the places that are only declared.
func (r Record) All() []Entry { return slices.Concat(r.States, r.Declared) }

func indexAt(entries []Entry, l state.Location) int {
	return slices.IndexFunc(entries, func(e Entry) bool { return e.Location().Same(l) })
}

func without(entries []Entry, l state.Location) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Location().Same(l) })
}

func inOrder(entries []Entry) []Entry {
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Location().String(), b.Location().String()) })
	return entries
}

// DeclaredBy returns where a backend block leads with an environment's settings.
// It is false for a backend that a run's own flags or variables must complete.
func DeclaredBy(block state.Backend, e project.Environment, settings state.Partial, around state.Surroundings) (Entry, bool) {
	own, err := settings.For(block.Type)
	completed := block.With(own)
	entry := Entry{Place: completed.Place(around), Workspace: cmp.Or(e.Workspace, state.DefaultWorkspace)}
	if own.Get("path") != nil && own.Get(state.WorkspaceDir) == nil && entry.Place.Type == state.Local {
		entry.Place = entry.Place.WithWorkspacesIn(entry.Place.Settings["path"] + ".d")
	}
	around.Getenv = e.Env.Get
	return entry, err == nil && !completed.Place(around).Partial && entry.Location().Key() != ""
}
