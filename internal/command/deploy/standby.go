package deploy

import (
	"context"
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/deploy/graph"
	"github.com/tfsynth/tfsynth/internal/command/deploy/guard"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
)

// A stack that stands by costs nothing, not even an init, until a stack that it reads turns out to change what it reads.

// isAffected reports whether the stack has to run, and if not, whether its readers may still lag behind its last apply.
func (s step) isAffected() (isAffected, mayBeAhead bool) {
	if len(s.Graph.Awaited(s.folder.Name, s.earlier.having(Changes, Waiting, Applied))) > 0 {
		return true, false
	}
	// A producer that differs from the list and has nothing to do may have been applied by a run that did not get to its readers.
	inDoubt := slices.DeleteFunc(slices.Clone(s.Graph.Producers(s.folder.Name)), func(e *graph.Edge) bool {
		producer := s.earlier[e.Producer.Name]
		return len(e.Reads) == 0 || !producer.mayBeAhead && producer.status != Unchanged
	})
	return slices.ContainsFunc(inDoubt, s.isBehind), len(inDoubt) > 0
}

// isBehind reports whether the stack's last apply has read other outputs than its producer has now. If that cannot be told, it may have.
func (s step) isBehind(e *graph.Edge) bool {
	own, err := s.states.Of(s.folder.Name)
	if err != nil {
		return true
	}
	producers, err := s.states.Of(e.Producer.Name)
	if err != nil || own.Empty() {
		return true
	}
	present := producers.Outputs()
	for _, read := range e.Reads {
		names := read.Outputs()
		if slices.Contains(names, summary.EveryOutput) {
			names = present.Keys()
		}
		differs := func(seen *jsondoc.Node) bool {
			return slices.ContainsFunc(names, func(name string) bool {
				return present.Get(name) != nil && string(seen.Get(name).Compact()) != string(present.Get(name).Compact())
			})
		}
		if slices.ContainsFunc(own.Seen(read.Name), differs) {
			return true
		}
	}
	return false
}

// wake opens and initialises the stack, as a run of it alone would.
func (s step) wake(ctx context.Context) (step, error) {
	s.waking.Lock()
	defer s.waking.Unlock()
	name := s.folder.Name
	stacks := s.Stacks.Choosing(map[string]bool{name: true}, nil)
	opened, err := s.backends.Open(ctx, stacks)
	if err != nil {
		return s, err
	}
	if err := guard.Rivals(s.co.Environment, opened.Stacks().Chosen(), s.backends.Rival); err != nil {
		return s, err
	}
	if err := guard.SharedState(s.Request, opened.Stacks(), s.backends.Left); err != nil {
		return s, err
	}
	settled, err := s.backends.Settle(ctx, opened)
	if err != nil {
		return s, err
	}
	s.folder = settled.Named(name)
	s.prepared = new(*s.prepared)
	s.states = maps.Clone(s.states)
	s.states[name] = settled.States(ctx)[name]
	s.StateOf = s.states.Of
	s.Graph = graph.New(s.Stacks, (*target.Stack).Reads) // its remote modules are installed now
	return s, nil
}
