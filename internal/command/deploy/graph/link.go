package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// New joins the stacks by what the app has declared, and by the states that each reads.
func New(all target.Stacks, readsOf func(*target.Stack) []target.Read) Graph {
	g := Graph{producers: map[string][]*Edge{}, consumers: map[string][]*Edge{}}
	d := newDirectory(all)
	for _, s := range all {
		for _, name := range s.Dependencies {
			if producer := d.byName[name]; producer != nil && !producer.IsModule && !s.IsModule {
				g.connect(s, producer)
			}
		}
	}
	unknown := map[string][]target.Read{}
	for _, s := range all {
		for _, read := range readsOf(s) {
			local := d.localProducer(s, read)
			if redirected := cmp.Or(local, d.completedProducer(read)); redirected != nil {
				g.Redirects = append(g.Redirects, Link{Reader: s, Producer: redirected, Read: read.Name})
			}
			if producer := cmp.Or(local, d.producer(s, read)); producer != nil {
				g.addRead(s, producer, read)
			} else {
				unknown[s.Name] = append(unknown[s.Name], read)
			}
		}
	}
	// These come last, so that a guess never keeps out what is known.
	for _, s := range all {
		for _, read := range unknown[s.Name] {
			g.guess(s, read, all)
		}
	}
	g.order(all)
	return g
}

func (g *Graph) order(all target.Stacks) {
	g.waves = map[string]int{}
	for _, s := range sorted.AfterNeeds(all, func(s *target.Stack) []*target.Stack { return g.neighbours(s.Name, false) }) {
		for _, e := range g.producers[s.Name] {
			g.waves[s.Name] = max(g.waves[s.Name], g.waves[e.Producer.Name])
		}
		g.waves[s.Name]++
		if s.MayRun() {
			g.MayRun = append(g.MayRun, s)
		}
	}
	g.Order = g.MayRun.Chosen()
}

// guess has a stack depend on every other that a read may mean.
func (g *Graph) guess(reader *target.Stack, read target.Read, all target.Stacks) {
	read.IsGuess = true
	for _, other := range all {
		if other == reader || other.IsModule || !other.Location().MayBe(read.Location()) {
			continue
		}
		before := g.edge(reader, other)
		e := g.addRead(reader, other, read)
		if e == nil || before != nil && !before.IsGuess {
			continue
		}
		e.IsGuess = true
		if other.Chosen && reader.Chosen {
			g.Guesses = append(g.Guesses, Link{Reader: reader, Producer: other, Read: read.Name})
		}
	}
}

// addRead returns nil if the producer needs the reader. Stacks may read each other's last state.
func (g *Graph) addRead(reader, producer *target.Stack, read target.Read) *Edge {
	if g.needs(producer, reader, map[string]bool{}) {
		return nil
	}
	e := g.connect(reader, producer)
	e.Reads = append(e.Reads, read)
	return e
}

func (g *Graph) connect(consumer, producer *target.Stack) *Edge {
	if e := g.edge(consumer, producer); e != nil {
		return e
	}
	e := &Edge{Producer: producer, Consumer: consumer}
	g.producers[consumer.Name] = append(g.producers[consumer.Name], e)
	g.consumers[producer.Name] = append(g.consumers[producer.Name], e)
	return e
}

func (g Graph) edge(consumer, producer *target.Stack) *Edge {
	for _, e := range g.producers[consumer.Name] {
		if e.Producer == producer {
			return e
		}
	}
	return nil
}

// needs reports whether s is other, or depends on it.
func (g Graph) needs(s, other *target.Stack, seen map[string]bool) bool {
	if seen[s.Name] {
		return false
	}
	seen[s.Name] = true
	return s == other || slices.ContainsFunc(g.producers[s.Name], func(e *Edge) bool { return g.needs(e.Producer, other, seen) })
}

// directory finds the stack that a read means.
type directory struct {
	byName  map[string]*target.Stack
	byPlace *state.Index
}

func newDirectory(all target.Stacks) directory {
	byName := map[string]*target.Stack{}
	places := map[string]state.Place{}
	for _, s := range all {
		byName[s.Name] = s
		places[s.Name] = s.Place
	}
	return directory{byName: byName, byPlace: state.NewIndex(places)}
}

func (d directory) producer(reader *target.Stack, read target.Read) *target.Stack {
	if name, isGenerated := strings.CutPrefix(read.Name, protocol.RemoteStatePrefix); isGenerated && d.byName[name] != nil {
		return d.byName[name]
	}
	for _, name := range d.byPlace.Reached(read.Read, reader.Name) {
		if d.byName[name].Location().Same(read.Location()) {
			return d.byName[name]
		}
	}
	return nil
}

// localProducer is for a read of a named workspace's local state by its path, as every reference across stacks is.
// That state lies in the producer's workspace_dir, whatever the path says, and the engine would look in the reader's folder.
func (d directory) localProducer(reader *target.Stack, read target.Read) *target.Stack {
	if !read.IsRedirectable || read.Place.Type != state.Local || read.Workspace == state.DefaultWorkspace {
		return nil
	}
	names := d.byPlace.Reached(state.Read{Place: read.Place, Workspace: state.DefaultWorkspace}, reader.Name)
	if name, isGenerated := strings.CutPrefix(read.Name, protocol.RemoteStatePrefix); isGenerated {
		names = []string{name}
	}
	for _, name := range names {
		if s := d.byName[name]; s != nil && s.Place.Type == state.Local && s.Workspace == read.Workspace {
			return s
		}
	}
	return nil
}

// completedProducer is for a reference across stacks whose producer has been led elsewhere by partial configuration.
func (d directory) completedProducer(read target.Read) *target.Stack {
	name, isGenerated := strings.CutPrefix(read.Name, protocol.RemoteStatePrefix)
	s := d.byName[name]
	if !isGenerated || !read.IsRedirectable || s == nil || len(s.Partial.Keys()) == 0 || read.Location().Same(s.Location()) {
		return nil
	}
	return s
}
