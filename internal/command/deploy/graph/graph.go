// Package graph says which stack needs which, in what order they run, and which must wait for another's apply. It does no I/O.
package graph

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
)

// Graph is how stacks depend on each other. It has no cycle.
type Graph struct {
	// Order has the chosen stacks, each after those that it needs.
	Order target.Stacks
	// Guesses are the reads among chosen stacks that cannot be worked out.
	Guesses []Link
	// Redirects are the reads that need help to find their producer's state.
	Redirects []Link

	producers, consumers map[string][]*Edge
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

// HasChosenReader reports whether a chosen stack reads another's outputs.
func (g Graph) HasChosenReader(name string) bool {
	return slices.ContainsFunc(g.consumers[name], func(e *Edge) bool { return e.Consumer.Chosen && len(e.Reads) > 0 })
}

// Before names the chosen stacks that must end before one starts, also through stacks that are not chosen.
func (g Graph) Before(name string, destroying bool) (earlier []string) {
	seen := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		for _, other := range g.neighbours(name, destroying) {
			if seen[other.Name] {
				continue
			}
			seen[other.Name] = true
			if other.Chosen {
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
