package deploy

import (
	"context"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/command/deploy/graph"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
)

// schedule does work for each stack that may run, once those before it have ended well, and returns the outcomes in that order.
func schedule(ctx context.Context, r request.Request, g graph.Graph, work func(*target.Stack, outcomes) outcome) []outcome {
	order := slices.Clone(g.MayRun)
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
			earlier := outcomes{}
			for _, name := range stacksBefore(r, g, s) {
				earlier[name] = outcomeOf[name]()
				if !earlier[name].status.OK() {
					return outcome{stack: s, status: Skipped, detail: "because " + name + " did not finish"}
				}
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			if ctx.Err() != nil {
				return outcome{stack: s, status: Skipped, detail: "the run was interrupted"}
			}
			o := work(s, earlier)
			o.stack = s
			return o
		})
	}
	ended := make([]outcome, len(order))
	var all sync.WaitGroup
	for i, s := range order {
		all.Go(func() { ended[i] = outcomeOf[s.Name]() })
		if limit == 1 {
			all.Wait() // so that they go in order
		}
	}
	all.Wait()
	return ended
}

func stacksBefore(r request.Request, g graph.Graph, s *target.Stack) []string {
	if r.Action == request.Output {
		return nil
	}
	return g.Before(s.Name, r.Destroying)
}
