package deploy

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/command/deploy/graph"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
)

// Listed is a stack in the output folder.
type Listed struct {
	Environment  string   `json:"environment,omitempty"`
	Name         string   `json:"name"`
	Dir          string   `json:"dir"`
	ModuleMode   bool     `json:"moduleMode"`
	Dependencies []string `json:"dependencies"`
	Label        string   `json:"-"`
}

// List returns the chosen stacks in dependency order. It starts no engine.
func List(co *checkout.Checkout, r request.Request) (all []Listed, err error) {
	output, err := target.Load(co, r)
	if err != nil {
		return nil, err
	}
	g := graph.New(output.Stacks, (*target.Stack).Reads)
	for _, s := range g.Order {
		needs := append([]string{}, s.Dependencies...)
		for _, e := range g.Producers(s.Name) {
			if !e.IsGuess {
				needs = append(needs, e.Producer.Name)
			}
		}
		slices.Sort(needs)
		all = append(all, Listed{
			Environment:  co.Environment.Name,
			Name:         s.Name,
			Dir:          s.Folder,
			ModuleMode:   s.IsModule,
			Dependencies: slices.Compact(needs),
			Label:        co.Out.Label(s.Name),
		})
	}
	return all, nil
}
