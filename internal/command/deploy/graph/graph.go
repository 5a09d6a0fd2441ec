// Package graph says which stack needs which, in what order they run, and which must wait for another's apply. It does no I/O.
package graph

import (
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
)

// Graph is how stacks depend on each other. It has no cycle.
type Graph struct {
	// Order has the chosen stacks, each after those that it needs.
	Order target.Stacks
	// MayRun also has those that stand by.
	MayRun target.Stacks
	// Guesses are the reads among chosen stacks that cannot be worked out.
	Guesses []Link
	// Redirects are the reads that need help to find their producer's state.
	Redirects []Link

	producers, consumers map[string][]*Edge
	waves                map[string]int
}

// Link is one read, and a stack that it means.
type Link struct {
	Reader, Producer *target.Stack
	Read             string
}

// Edge is one stack's need of another.
type Edge struct {
	Producer, Consumer *target.Stack
	// IsGuess says that a read only may mean the producer.
	IsGuess bool
	// Reads are the consumer's of the producer's state. There are none if it only has to come later.
	Reads []target.Read
}

// Producers returns what a stack needs.
func (g Graph) Producers(name string) []*Edge { return g.producers[name] }

// Consumers returns what needs a stack.
func (g Graph) Consumers(name string) []*Edge { return g.consumers[name] }

// HasReader reports whether a stack with a turn in the run reads another's outputs.
func (g Graph) HasReader(name string) bool {
	return slices.ContainsFunc(g.consumers[name], func(e *Edge) bool { return e.Consumer.MayRun() && len(e.Reads) > 0 })
}

// Wave is 1 for a stack that needs no other, and otherwise one more than that of any that it needs.
func (g Graph) Wave(name string) int { return g.waves[name] }

// Above returns some stacks, and all that they are known to need.
func (g Graph) Above(names map[string]bool) map[string]bool {
	return reach(names, g.producers, func(e *Edge) (*target.Stack, bool) { return e.Producer, !e.IsGuess })
}

// Below returns some stacks, and all that are known to need them.
func (g Graph) Below(names map[string]bool) map[string]bool {
	return reach(names, g.consumers, func(e *Edge) (*target.Stack, bool) { return e.Consumer, !e.IsGuess })
}

// Readers returns some stacks, and all that may read them, also through others.
func (g Graph) Readers(names map[string]bool) map[string]bool {
	return reach(names, g.consumers, func(e *Edge) (*target.Stack, bool) { return e.Consumer, len(e.Reads) > 0 })
}

// Read returns some stacks, and all that they may read, also through others.
func (g Graph) Read(names map[string]bool) map[string]bool {
	return reach(names, g.producers, func(e *Edge) (*target.Stack, bool) { return e.Producer, len(e.Reads) > 0 })
}

func reach(start map[string]bool, edges map[string][]*Edge, next func(*Edge) (*target.Stack, bool)) map[string]bool {
	reached := maps.Clone(start)
	queue := slices.Collect(maps.Keys(start))
	for i := 0; i < len(queue); i++ {
		for _, e := range edges[queue[i]] {
			if s, counts := next(e); counts && !reached[s.Name] {
				reached[s.Name] = true
				queue = append(queue, s.Name)
			}
		}
	}
	return reached
}

// Before names the stacks that must end before one starts, also through stacks that do not run.
func (g Graph) Before(name string, destroying bool) (earlier []string) {
	seen := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		for _, other := range g.neighbours(name, destroying) {
			if seen[other.Name] {
				continue
			}
			seen[other.Name] = true
			if other.MayRun() {
				earlier = append(earlier, other.Name)
			} else {
				visit(other.Name)
			}
		}
	}
	visit(name)
	return earlier
}

func (g Graph) neighbours(name string, consumers bool) (all target.Stacks) {
	if consumers {
		for _, e := range g.consumers[name] {
			all = append(all, e.Consumer)
		}
		return all
	}
	for _, e := range g.producers[name] {
		all = append(all, e.Producer)
	}
	return all
}
