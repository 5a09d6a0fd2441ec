package synth

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
)

// Validation is the engine's verdict on each stack.
type Validation struct {
	Stacks []ValidatedStack `json:"stacks"`
}

// ValidatedStack is valid if none of its problems is an error.
type ValidatedStack struct {
	Environment string    `json:"environment,omitempty"`
	Name        string    `json:"name"`
	Valid       bool      `json:"valid"`
	Problems    []Problem `json:"problems"`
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
	return within(ctx, options, func(all []*checkout.Checkout) (*Validation, error) {
		return synthesis.WithSubjects(ctx, all, options.internal(), func(selected []synthesis.Subject) (*Validation, error) {
			return validateAll(ctx, selected)
		})
	})
}

func validateAll(ctx context.Context, selected []synthesis.Subject) (*Validation, error) {
	result := &Validation{Stacks: make([]ValidatedStack, len(selected))}
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, s := range selected {
		workers.Go(func() error {
			s.In.Log.Announce("Validating %s", s.Name)
			problems, err := validate.Run(ctx, s.In.Engine, s.Subject)
			result.Stacks[i] = validated(s.Name, problems)
			result.Stacks[i].Environment = s.In.Environment.Name
			return s.In.Log.Locate(diag.Locate("stack "+s.Name, err))
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	return result, nil
}

func validated(name string, problems []validate.Problem) ValidatedStack {
	s := ValidatedStack{Name: name, Valid: true, Problems: []Problem{}}
	for _, p := range problems {
		severity := SeverityWarning
		if !p.Warning {
			severity = SeverityError
			s.Valid = false
		}
		s.Problems = append(s.Problems, Problem{Severity: severity, Where: p.Where, Path: p.Path, Summary: p.Summary, Detail: p.Detail})
	}
	return s
}
