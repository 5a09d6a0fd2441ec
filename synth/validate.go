package synth

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/grammar"
	"github.com/tfsynth/tfsynth/internal/render"
	"github.com/tfsynth/tfsynth/internal/validate"
)

// Validation is the engine's verdict on each stack.
type Validation struct {
	Stacks []ValidatedStack `json:"stacks"`
}

// ValidatedStack is valid if none of its problems is an error.
type ValidatedStack struct {
	Name     string    `json:"name"`
	Valid    bool      `json:"valid"`
	Problems []Problem `json:"problems"`
}

// Problem is a diagnostic of the engine's.
type Problem struct {
	// Severity is SeverityError or SeverityWarning.
	Severity string `json:"severity"`
	// Where is what caused it: a line of Go, a construct's path, an override, or a line of a file of the user's.
	Where string `json:"where"`
	// Path is its place in the stack, as an override would spell it.
	Path    string `json:"path,omitempty"`
	Summary string `json:"summary"`
	Detail  string `json:"detail"`
}

// Validate has the engine check what Run would write, with no backend and no credentials. It writes neither output nor locks.
func Validate(ctx context.Context, options Options) (*Validation, error) {
	return withInput(ctx, options, func(in input) (*Validation, error) {
		selected, err := selectedSubjects(ctx, in)
		if err != nil {
			return nil, err
		}
		result := &Validation{make([]ValidatedStack, len(selected))}
		workers, ctx := errgroup.WithContext(ctx)
		workers.SetLimit(runtime.GOMAXPROCS(0))
		for i, s := range selected {
			workers.Go(func() error {
				in.log.Announce("Validating %s", s.Name)
				problems, err := validate.Run(ctx, in.engine, s)
				result.Stacks[i] = validated(s.Name, problems)
				return diag.Locate("stack "+s.Name, err)
			})
		}
		if err := workers.Wait(); err != nil {
			return nil, err
		}
		return result, nil
	})
}

func validated(name string, problems []validate.Problem) ValidatedStack {
	s := ValidatedStack{Name: name, Valid: true, Problems: []Problem{}}
	for _, p := range problems {
		severity := SeverityWarning
		if !p.Warning {
			severity, s.Valid = SeverityError, false
		}
		s.Problems = append(s.Problems, Problem{severity, p.Where, p.Path, p.Summary, p.Detail})
	}
	return s
}

// subjects returns every stack as it would be checked.
func subjects(ctx context.Context, in input, s solved, stacks []render.Rendered) ([]validate.Subject, error) {
	children, err := s.children.Modules(ctx, s.solution.ModuleVersion)
	if err != nil {
		return nil, err
	}
	all := make([]validate.Subject, len(stacks))
	for i, rendered := range stacks {
		all[i] = validate.Subject{
			Rendered: rendered, Answers: s.solution.Stacks[rendered.Name], Children: children[i],
			Originals: s.children.Stacks[i].Originals(in.project.Dir), Copies: in.previous.Copies(rendered.Name),
		}
	}
	return all, nil
}

// selectedSubjects runs the pipeline, and returns the selected stacks with their variables.
func selectedSubjects(ctx context.Context, in input) ([]validate.Subject, error) {
	solved, stacks, err := compute(ctx, in)
	if err != nil {
		return nil, err
	}
	all, err := subjects(ctx, in, solved, stacks)
	if err != nil {
		return nil, err
	}
	values, err := in.variables()
	if err != nil {
		return nil, err
	}
	var selected []validate.Subject
	var inSelected, inAny []string
	for _, s := range all {
		declared := slices.AppendSeq(s.Doc.Get(grammar.Variable).Keys(), maps.Keys(s.User.Variables))
		inAny = append(inAny, declared...)
		if s.Selected {
			s.Variables = values
			selected, inSelected = append(selected, s), append(inSelected, declared...)
		}
	}
	return selected, values.Check(inSelected, inAny, in.log.Report)
}
