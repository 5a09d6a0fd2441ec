package state

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Location is where one workspace's state is. Compare with Same; String is only for people.
type Location struct {
	id      identity
	unknown bool
	label   string
	// ignoresCase is its place's.
	ignoresCase bool
}

type identity struct {
	backend string
	address
}

// In returns the location of a workspace's state.
func (p Place) In(workspace string) Location {
	l := Location{id: identity{backend: p.Type}, ignoresCase: p.ignoresCase}
	if p.Type == Cloud {
		l.id.backend = Remote // which is how other stacks read it
	}
	var shown []string
	if k, known := kinds[p.Type]; known {
		l.id.address = k.locate(p.Settings, workspace)
		for _, s := range k.deciding {
			if value := p.Settings[s.name]; value != "" && value != "${"+s.name+"}" {
				shown = append(shown, strings.TrimPrefix(s.name+"=", "conn_str=")+value)
			}
		}
	} else {
		for _, name := range slices.Sorted(maps.Keys(p.Settings)) {
			l.id.container += name + "=" + p.Settings[name] + " "
		}
		l.id.object = workspace
	}
	l.unknown = p.Partial && isUnknown(l.id.server+l.id.container+l.id.object) || isUnknown(workspace) || !p.Holds(p.GroupOf(workspace))
	l.label = strings.Join(append([]string{"the backend", p.Type}, shown...), " ")
	switch {
	case p.Type == Local:
		l.label = "the file " + l.id.object
	case workspace == string(Named):
		l.label = "the named workspaces of " + l.label
	case p.GroupOf(workspace) == Named:
		l.label = "workspace " + workspace + " of " + l.label
	}
	return l
}

func (l Location) String() string { return l.label }

// File returns the path of a local state, which may be relative to the project, and "" for any other.
func (l Location) File() string {
	if l.id.backend != Local || l.unknown {
		return ""
	}
	return l.id.object
}

// Same reports whether both are known to be one state.
func (l Location) Same(other Location) bool {
	return !l.unknown && !other.unknown && l.SpeltLike(other)
}

func (l Location) isKnown() bool { return !l.unknown && l.id.backend != "" }

// Key stands for a known location in a record, and is "" for any other.
func (l Location) Key() string {
	if !l.isKnown() {
		return ""
	}
	return fsutil.Key(l.id.backend, l.id.server, l.id.container, l.id.object)
}

// SpeltLike is Same for which what is unknown only needs to be written alike.
func (l Location) SpeltLike(other Location) bool {
	l.ignoresCase = l.ignoresCase || other.ignoresCase // one may be from a record
	other.ignoresCase = l.ignoresCase
	return l.id.backend != "" && l.onDisk() == other.onDisk()
}

// onDisk is alike for the spellings of one file.
func (l Location) onDisk() identity {
	if l.ignoresCase {
		l.id.object = strings.ToLower(l.id.object)
	}
	return l.id
}

// MayBe reports whether nothing that is known tells the two apart.
func (l Location) MayBe(other Location) bool {
	if !l.unknown && !other.unknown {
		return l.Same(other)
	}
	a := l.id
	b := other.id
	return a.backend == b.backend && mayEqual(a.server, b.server) && mayEqual(a.container, b.container) && mayEqual(a.object, b.object)
}

// mayEqual compares what stands before the first expression, and after the last.
func mayEqual(a, b string) bool {
	if !isUnknown(a) && !isUnknown(b) {
		return a == b
	}
	startA, endA := knownEnds(a)
	startB, endB := knownEnds(b)
	startAlike := strings.HasPrefix(startA, startB) || strings.HasPrefix(startB, startA)
	endAlike := strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA)
	return startAlike && endAlike
}

func knownEnds(text string) (start, end string) {
	if !isUnknown(text) {
		return text, text
	}
	return text[:max(strings.Index(text, "{")-1, 0)], text[strings.LastIndex(text, "}")+1:]
}
