package deploy

import (
	"context"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/command/deploy/graph"
	"github.com/tfsynth/tfsynth/internal/command/deploy/guard"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/engine"
)

// outcome is what a stack's step came to.
type outcome struct {
	stack  *target.Stack
	status Status
	detail string
	// isPlanned says that the engine has made a whole plan. Effect is nil if what that does is not known.
	isPlanned bool
	effect    *plan.Effect
	review    guard.Review
	outputs   map[string]engine.Output
}

// mayChange is for an outcome that has yet to be applied.
func (o outcome) mayChange(outputs []string) bool {
	return o.status == Waiting || o.effect == nil || o.effect.ChangesAny(outputs)
}

// schedule does work for each chosen stack once those before it have ended well, and returns the outcomes in that order.
func schedule(ctx context.Context, r request.Request, g graph.Graph, work func(*target.Stack, graph.Pending) outcome) []outcome {
	order := slices.Clone(g.Order)
	if r.Destroying {
		slices.Reverse(order)
	}
	limit := r.Parallelism
	if limit < 1 {
		limit = len(order)
	}
	slots := make(chan struct{}, limit)
	outcomeOf := map[string]func() outcome{}
	for _, s := range order {
		outcomeOf[s.Name] = sync.OnceValue(func() outcome {
			pending := graph.Pending{}
			for _, name := range stacksBefore(r, g, s) {
				switch earlier := outcomeOf[name](); {
				case !earlier.status.OK():
					return outcome{status: Skipped, detail: "because " + name + " did not finish"}
				case earlier.status == Changes || earlier.status == Waiting:
					pending[name] = earlier.mayChange
				}
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			if ctx.Err() != nil {
				return outcome{status: Skipped, detail: "the run was interrupted"}
			}
			return work(s, pending)
		})
	}
	outcomes := make([]outcome, len(order))
	var all sync.WaitGroup
	for i, s := range order {
		all.Go(func() {
			outcomes[i] = outcomeOf[s.Name]()
			outcomes[i].stack = s
		})
		if limit == 1 {
			all.Wait() // so that they go in order
		}
	}
	all.Wait()
	return outcomes
}

func stacksBefore(r request.Request, g graph.Graph, s *target.Stack) []string {
	if r.Action == request.Output {
		return nil
	}
	return g.Before(s.Name, r.Destroying)
}
