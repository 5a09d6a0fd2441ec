package state

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// Read is a terraform_remote_state data source.
type Read struct {
	Place     Place
	Workspace string
}

// ReadOf takes the data source's arguments.
func ReadOf(arguments *jsondoc.Node, around Surroundings) Read {
	backend := Backend{Type: arguments.Get("backend").Str(), Config: arguments.Get("config")}
	return Read{backend.Place(around), cmp.Or(arguments.Get("workspace").Str(), DefaultWorkspace)}
}

// Location is the state that is read.
func (r Read) Location() Location { return r.Place.In(r.Workspace) }

// Reaches reports whether r reads from a place, in any workspace. It serves where the run's own workspace must not count.
func (r Read) Reaches(p Place) bool {
	return r.Location().SpeltLike(p.In(r.Workspace)) || r.Place.In(DefaultWorkspace).SpeltLike(p.In(DefaultWorkspace))
}

// Index finds stacks by where they keep state.
type Index struct {
	places map[string]Place
	// byWorkspace holds stacks by their identity without its server.
	byWorkspace map[string]map[identity][]string
}

// NewIndex takes each stack's place.
func NewIndex(places map[string]Place) *Index {
	return &Index{places, map[string]map[identity][]string{}}
}

// Reached returns the other stacks whose places a stack's read reaches, sorted. Failing that it returns the one stack
// that differs only in a server which either side leaves to the environment or to partial configuration.
func (x *Index) Reached(r Read, reader string) []string {
	for _, workspace := range []string{r.Workspace, DefaultWorkspace} {
		if isUnknown(workspace) {
			continue
		}
		var exact, open []string
		read := r.Place.In(workspace)
		for _, name := range x.in(workspace)[read.onDisk().onAnyServer()] {
			switch place := x.places[name]; {
			case name == reader:
			case place.In(workspace).SpeltLike(read):
				exact = append(exact, name)
			case place.leavesServerOpen() || r.Place.leavesServerOpen():
				open = append(open, name)
			}
		}
		if len(exact) > 0 {
			return exact
		}
		if len(open) == 1 {
			return open
		}
	}
	return nil
}

func (x *Index) in(workspace string) map[identity][]string {
	if x.byWorkspace[workspace] == nil {
		x.byWorkspace[workspace] = map[identity][]string{}
		for _, name := range slices.Sorted(maps.Keys(x.places)) {
			id := x.places[name].In(workspace).onDisk().onAnyServer()
			x.byWorkspace[workspace][id] = append(x.byWorkspace[workspace][id], name)
		}
	}
	return x.byWorkspace[workspace]
}

func (id identity) onAnyServer() identity {
	id.server = ""
	return id
}

func (p Place) leavesServerOpen() bool {
	server := p.In(DefaultWorkspace).id.server
	return isUnknown(server) || server == Place{Type: p.Type}.In(DefaultWorkspace).id.server
}

// Clash is stacks that keep their state in one location, so that each would destroy what the others made.
type Clash struct {
	Stacks   []string
	Location Location
}

// Clashes finds them, given each stack's location.
func Clashes(locations map[string]Location) []Clash {
	var all []Clash
	index := map[identity]int{}
	for _, name := range slices.Sorted(maps.Keys(locations)) {
		l := locations[name]
		if !l.isKnown() {
			continue // unknown
		}
		if _, seen := index[l.onDisk()]; !seen {
			index[l.onDisk()] = len(all)
			all = append(all, Clash{Location: l})
		}
		all[index[l.onDisk()]].Stacks = append(all[index[l.onDisk()]].Stacks, name)
	}
	return slices.DeleteFunc(all, func(c Clash) bool { return len(c.Stacks) < 2 })
}

// Diagnostic describes the clash.
func (c Clash) Diagnostic(severity diag.Severity) *diag.Diagnostic {
	last := len(c.Stacks) - 1
	d := diag.Errorf("", "stacks %s and %s keep their state in one place, %s, so each would destroy what the other made",
		strings.Join(c.Stacks[:last], ", "), c.Stacks[last], c.Location)
	d.Severity = severity
	return d.WithFix("give each its own key, path or address; an override for \"*\" and --backend-config reach every stack")
}
