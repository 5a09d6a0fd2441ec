package deploy

import (
	"context"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/graph"
	"github.com/tfsynth/tfsynth/internal/command/deploy/inputs"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/parallel"
)

// Listed is a stack in the output folder.
type Listed struct {
	Environment  string   `json:"environment,omitempty"`
	Name         string   `json:"name"`
	Dir          string   `json:"dir"`
	ModuleMode   bool     `json:"moduleMode"`
	Dependencies []string `json:"dependencies"`
	Wave         int      `json:"wave"`
	// State is absent for a module.
	State *ListedState `json:"state,omitempty"`
	inputs.Digests
	Label string `json:"-"`
}

// ListedState is where a stack has its state.
type ListedState struct {
	state.Place
	Workspace string `json:"workspace"`
}

// Listing is what the list of one environment holds.
type Listing struct {
	Stacks []Listed `json:"stacks"`
	Rest
}

// List returns the chosen stacks in dependency order. It starts no engine.
func List(co *checkout.Checkout, r request.Request) (Listing, error) {
	output, rest, err := choose(co, r)
	if err != nil {
		return Listing{}, err
	}
	g := graph.New(output.Stacks, (*target.Stack).Reads)
	var digests map[string]inputs.Digests
	if r.WantDigests {
		digests = digestsOf(co, g.Order)
	}
	listing := Listing{Rest: rest}
	listing.LeftOut += len(g.MayRun) - len(g.Order)
	for _, s := range g.Order {
		listed := Listed{
			Environment:  co.Environment.Name,
			Name:         s.Name,
			Dir:          s.Folder,
			ModuleMode:   s.IsModule,
			Dependencies: needsOf(g, s),
			Wave:         g.Wave(s.Name),
			Digests:      digests[s.Name],
			Label:        co.Out.Label(s.Name),
		}
		if !s.IsModule {
			listed.State = &ListedState{Place: s.Place, Workspace: s.Workspace}
		}
		listing.Stacks = append(listing.Stacks, listed)
	}
	return listing, nil
}

func needsOf(g graph.Graph, s *target.Stack) []string {
	needs := append([]string{}, s.Dependencies...)
	for _, e := range g.Producers(s.Name) {
		if !e.IsGuess {
			needs = append(needs, e.Producer.Name)
		}
	}
	slices.Sort(needs)
	return slices.Compact(needs)
}

// digestsOf gives none to a stack whose inputs cannot all be read.
func digestsOf(co *checkout.Checkout, stacks target.Stacks) map[string]inputs.Digests {
	reader := inputs.NewReader(co)
	return sideBySide(stacks, func(s *target.Stack) inputs.Digests {
		in, err := reader.Of(s, false)
		if err != nil {
			co.Log.Report(diag.Warningf(s.Where(), "has no digest, so it always counts as changed").WithDetail(err.Error()))
			return inputs.Digests{}
		}
		return reader.Digests(in)
	})
}

// sideBySide returns what work makes of each stack, by name.
func sideBySide[T any](stacks target.Stacks, work func(*target.Stack) T) map[string]T {
	var mu sync.Mutex
	byName := map[string]T{}
	_ = parallel.Each(context.Background(), stacks, func(s *target.Stack) error { // none fails
		result := work(s)
		mu.Lock()
		defer mu.Unlock()
		byName[s.Name] = result
		return nil
	})
	return byName
}
