package synthesis

import (
	"context"
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/command/bounds"
	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/render"
)

// WithSubjects does work on the selected stacks as Run would write them. If that fails, the bindings go back to what they were.
func WithSubjects[T any](ctx context.Context, co *checkout.Checkout, o Options, work func([]validate.Subject) (T, error)) (T, error) {
	return pass(co, o, purpose{}, func(in input) (result T, err error) {
		selected, err := selectedSubjects(ctx, in)
		if err != nil {
			return result, err
		}
		return work(selected)
	})
}

// WithJudge is WithSubjects for work that tries other releases, so that installing the newest would be wasted.
func WithJudge[T any](
	ctx context.Context, co *checkout.Checkout, o Options, work func(bounds.Judge, []validate.Subject) (T, error),
) (T, error) {
	return pass(co, o, purpose{installsNothing: true}, func(in input) (result T, err error) {
		selected, err := selectedSubjects(ctx, in)
		if err != nil {
			return result, err
		}
		return work(in.judge(), selected)
	})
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
			Rendered:  rendered,
			Answers:   s.solution.Stacks[rendered.Name],
			Children:  children[i],
			Originals: s.children.Stacks[i].Originals(in.project.Dir),
			Copies:    in.previous.Copies(rendered.Name),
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
			selected = append(selected, s)
			inSelected = append(inSelected, declared...)
		}
	}
	return selected, values.Check(inSelected, inAny, in.log.Report)
}
