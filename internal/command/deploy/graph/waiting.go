package graph

import (
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// Pending has the stacks whose plans have yet to be applied. Each reports whether that may change any of some outputs.
type Pending map[string]func(outputs []string) bool

// Awaited returns the needs of a stack whose producers' applies may give it another plan.
func (g Graph) Awaited(name string, pending Pending) (awaited []*Edge) {
	for _, e := range g.producers[name] {
		if changes := pending[e.Producer.Name]; changes != nil && len(e.Reads) > 0 && changes(e.OutputsRead()) {
			awaited = append(awaited, e)
		}
	}
	return awaited
}

// Lack is what a stack reads and a producer's state does not hold.
type Lack struct {
	Producer *target.Stack
	// Output is "" if that state is empty.
	Output string
}

// Lacking looks for why a stack's plan has failed: among the pending producers, and if onlyPending is not set, those that are not chosen.
// It returns nil if they hold all that is read.
func (g Graph) Lacking(name string, pending Pending, onlyPending bool, stateOf func(name string) (state.Snapshot, error)) (*Lack, error) {
	for _, e := range g.producers[name] {
		mayLack := pending[e.Producer.Name] != nil || !onlyPending && !e.Producer.Chosen && !e.IsGuess
		if len(e.Reads) == 0 || !mayLack {
			continue
		}
		snapshot, err := stateOf(e.Producer.Name)
		if err != nil {
			return nil, err
		}
		if snapshot.Empty() {
			return &Lack{Producer: e.Producer}, nil
		}
		for _, output := range e.OutputsRead() {
			if e.Producer.Config.Outputs[output] != nil && !snapshot.HasOutput(output) {
				return &Lack{Producer: e.Producer, Output: output}, nil
			}
		}
	}
	return nil, nil
}

// OutputsRead lists those that the consumer refers to.
func (e *Edge) OutputsRead() (names []string) {
	for _, read := range e.Reads {
		names = append(names, read.Outputs()...)
	}
	return names
}
