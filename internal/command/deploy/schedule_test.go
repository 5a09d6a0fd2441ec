package deploy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfsynth/tfsynth/internal/command/deploy/graph"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/dev/targettest"
)

func graphOf(stacks string) graph.Graph {
	return graph.New(targettest.Stacks(strings.Split(stacks, ",")...), func(*target.Stack) []target.Read { return nil })
}

func TestSchedule(t *testing.T) {
	destroy := request.Request{Options: request.Options{Destroying: true}}
	output := request.Request{Action: request.Output}
	for name, c := range map[string]struct {
		request request.Request
		ends    map[string]Status
		want    string
	}{
		"all end well":      {request.Request{}, nil, "a unchanged[], b unchanged[], c unchanged[], d unchanged[]"},
		"a failure spreads": {request.Request{}, map[string]Status{"a": Failed}, "a failed[], b skipped, c skipped, d unchanged[]"},
		"so does a refusal": {request.Request{}, map[string]Status{"b": Declined},
			"a unchanged[], b declined[], c skipped, d unchanged[]"},
		"a change is pending": {request.Request{}, map[string]Status{"a": Changes},
			"a changes[], b unchanged[a], c unchanged[], d unchanged[]"},
		"a destroy goes back": {destroy, map[string]Status{"b": Failed}, "d unchanged[], c unchanged[], b failed[], a skipped"},
		"outputs do not wait": {output, map[string]Status{"a": Failed}, "a failed[], b unchanged[], c unchanged[], d unchanged[]"},
	} {
		var got []string
		for _, o := range schedule(t.Context(), c.request, graphOf("a,b a,c b,d"), func(s *target.Stack, earlier outcomes) outcome {
			o := outcome{status: Unchanged, detail: fmt.Sprint(slices.Sorted(maps.Keys(earlier.having(Changes))))}
			if status, ends := c.ends[s.Name]; ends {
				o.status = status
			}
			return o
		}) {
			if o.status == Skipped {
				o.detail = ""
			}
			got = append(got, fmt.Sprintf("%s %s%s", o.stack.Name, o.status, o.detail))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestNoStackStartsAfterAnInterrupt(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	var started atomic.Int32
	oneAtATime := request.Request{Options: request.Options{Parallelism: 1}}
	schedule(ctx, oneAtATime, graphOf("a,b,c,d"), func(*target.Stack, outcomes) outcome {
		started.Add(1)
		interrupt()
		return outcome{status: Applied}
	})
	if started.Load() != 1 {
		t.Errorf("%d stacks were started", started.Load())
	}
}

func TestOneAtATimeGoInOrder(t *testing.T) {
	var started string
	oneAtATime := request.Request{Options: request.Options{Parallelism: 1}}
	schedule(t.Context(), oneAtATime, graphOf("a,b d,c,d,e"), func(s *target.Stack, _ outcomes) outcome {
		started += s.Name
		return outcome{status: Applied}
	})
	if started != "adbce" {
		t.Errorf("got %s", started)
	}
}

func TestWhatAWaitingStackReports(t *testing.T) {
	unchanged := outcome{status: Unchanged, effect: plan.NoEffect()}
	changed := outcome{status: Changes, detail: "1 to add", effect: plan.NoEffect()}
	failed := outcome{status: Failed, detail: "Unsupported attribute"}
	part := plan.Planned{Said: plan.Said{Summary: "1 to add"}, Effect: plan.NoEffect()}
	for want, o := range map[string]outcome{
		"unchanged true ": unchanged.awaiting(""),
		"waiting false reads an output that may change once base is applied":      unchanged.awaiting("base"),
		"waiting true 1 to add; more may follow once base is applied":             changed.awaiting("base"),
		"waiting false cannot be planned until base is applied":                   failed.lacking("base", plan.Planned{}),
		"waiting true 1 to add; the rest cannot be planned until base is applied": failed.lacking("base", part),
	} {
		if got := fmt.Sprintf("%s %t %s", o.status, o.effect != nil, o.detail); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
