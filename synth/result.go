package synth

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/pipeline/pin"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
)

func resultOf(outcomes []synthesis.Outcome, err error) (*Result, error) {
	if err != nil {
		return nil, err
	}
	result := &Result{Stacks: []Stack{}, Changes: []Change{}, Moves: []Move{}}
	if len(outcomes) == 1 {
		result.Output = outcomes[0].Output
	}
	for _, outcome := range outcomes {
		result.add(outcome)
	}
	return result, nil
}

func (result *Result) add(outcome synthesis.Outcome) {
	environment := outcome.Environment
	if environment != "" {
		result.Environments = append(result.Environments, Environment{Name: environment, Output: outcome.Output})
	}
	for _, s := range outcome.Stacks {
		result.Stacks = append(result.Stacks, Stack{
			Environment:  environment,
			Name:         s.Name,
			Dir:          s.Folder,
			ModuleMode:   s.IsModule(),
			Dependencies: s.Manifest.Dependencies,
			Providers:    pins(slices.Concat(s.Decision.Providers, s.Decision.Indirect)),
			Modules:      pins(s.Decision.Modules),
		})
	}
	for _, change := range outcome.LockChanges {
		result.Changes = append(result.Changes, Change{Path: change.Path, Action: change.Action, Diff: change.Diff})
	}
	for _, change := range outcome.Changes {
		own := Change{Environment: environment, Path: change.Path, Action: change.Action, Diff: change.Diff}
		result.Changes = append(result.Changes, own)
	}
	for _, move := range outcome.Moves {
		result.Moves = append(result.Moves, Move(move))
	}
	for _, u := range outcome.Pruned {
		pruned := Pruned{Environment: u.Environment, Kind: KindProvider, Source: u.Source, Version: u.Version, Key: u.Key}
		if u.IsModule() {
			pruned.Kind = KindModule
		}
		result.Pruned = append(result.Pruned, pruned)
	}
}

func pins(decided []pin.Pin) []Pin {
	all := []Pin{}
	for _, p := range decided {
		constraints := []Constraint{}
		for _, t := range p.Terms {
			if c := constraintOf(t); c.Constraint != "" && !slices.Contains(constraints, c) {
				constraints = append(constraints, c)
			}
		}
		all = append(all, Pin{
			Name:        p.Name,
			Source:      p.Source,
			Declared:    p.Declared.String(),
			Resolved:    p.Resolved.String(),
			Written:     p.Written,
			Rule:        p.Rule,
			Constraints: constraints,
		})
	}
	return all
}

func constraintOf(t require.Term) Constraint {
	return Constraint{Constraint: t.Constraint.String(), From: t.Origin.String()}
}
