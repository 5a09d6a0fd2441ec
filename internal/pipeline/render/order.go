package render

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/cycle"
	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

func indexOf(stacks []Rendered) *state.Index {
	places := map[string]state.Place{}
	for _, s := range stacks {
		places[s.Name] = s.Place
	}
	return state.NewIndex(places)
}

// order adds to each manifest the dependencies that the app did not give, from the states that are read, and refuses a cycle.
func (c Context) order(stacks []Rendered) error {
	producers := indexOf(stacks)
	byName := map[string]*stack.Stack{}
	for _, s := range stacks {
		byName[s.Name] = s.Stack
	}
	var errs []error
	for _, s := range stacks {
		for _, read := range stack.RemoteStates(s.Doc, c.Previous.Around(s.Name)) {
			reached := producers.Reached(read, s.Name)
			if len(reached) == 0 {
				continue
			}
			switch producer := byName[reached[len(reached)-1]]; {
			case s.IsModule() && s.Selected:
				errs = append(errs, s.ReadsStackError(producer.Name))
			case !s.Listed || !producer.Listed:
				s.Manifest.Dependencies = sorted.Set(s.Manifest.Dependencies, []string{producer.Name})
			}
		}
	}
	needs := func(name string) []string { return byName[name].Manifest.Dependencies }
	if loop := cycle.Find(slices.Sorted(maps.Keys(byName)), needs); loop != nil {
		errs = append(errs, diag.Errorf("", "stacks depend on each other in a cycle: %s", strings.Join(loop, " -> ")).
			WithFix("move what they share into a stack of its own"))
	}
	return errors.Join(errs...)
}

// departure is a place that a stack no longer keeps its state in.
type departure struct {
	Rendered
	from state.Place
}

// checkReaders refuses to leave a stack reading state from a place that its producer has left.
func (c Context) checkReaders(stacks []Rendered) error {
	var departures []departure
	for _, s := range stacks {
		for _, from := range []state.Place{c.placeFromApp(s), s.Last} {
			if s.Selected && !from.IsZero() && from.Moved(s.Place) {
				departures = append(departures, departure{s, from})
			}
		}
	}
	if len(departures) == 0 {
		return nil
	}
	producers := indexOf(stacks)
	var errs []error
	for _, reader := range stacks {
		doc := reader.Doc
		if !reader.Selected {
			doc = c.Previous.Document(reader.Name)
		}
		reads := stack.RemoteStates(doc, c.Previous.Around(reader.Name))
		for _, name := range slices.Sorted(maps.Keys(reads)) {
			i := slices.IndexFunc(departures, func(d departure) bool { return d.Name != reader.Name && reads[name].Reaches(d.from) })
			if i >= 0 && len(producers.Reached(reads[name], reader.Name)) == 0 {
				errs = append(errs, departures[i].strands(reader, name))
			}
		}
	}
	return errors.Join(errs...)
}

func (d departure) strands(reader Rendered, source string) error {
	if d.IsModule() {
		return diag.Errorf("stack "+reader.Name, "reads the state of stack %s, which has none in module mode", d.Name).
			WithFix("take %s out of module mode, or write it elsewhere with `tfsynth synth %[1]s --module-mode --output DIR`", d.Name)
	}
	err := diag.Errorf("stack "+reader.Name, "data.terraform_remote_state.%s would go on reading %s, but stack %s now uses %s",
		source, d.from.In(state.DefaultWorkspace), d.Name, d.Place.In(state.DefaultWorkspace))
	if !reader.Selected {
		return err.WithFix("synthesize both stacks together")
	}
	return err.WithFix("set the backend in the app, so that references follow it, or override that data source")
}
