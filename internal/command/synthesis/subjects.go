package synthesis

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/command/bounds"
	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/render"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project/variables"
)

// Subject is a stack in one environment.
type Subject struct {
	validate.Subject
	In *checkout.Checkout
}

// WithSubjects does work on the selected stacks as Run would write them. If that fails, the bindings go back to what they were.
func WithSubjects[T any](ctx context.Context, checkouts []*checkout.Checkout, o Options, work func([]Subject) (T, error)) (T, error) {
	return perform(checkouts, o, purpose{}, func(r run) (result T, err error) {
		selected, err := selectedSubjects(ctx, r)
		if err != nil {
			return result, err
		}
		return work(selected)
	})
}

// WithJudge is WithSubjects for work that tries other releases, so that installing the newest would be wasted.
func WithJudge[T any](
	ctx context.Context, checkouts []*checkout.Checkout, o Options, work func(bounds.Judge, []Subject) (T, error),
) (T, error) {
	byListing := func(in input) resolve.Engine { return judgeIn(in.co).ByListing() }
	return perform(checkouts, o, purpose{installer: byListing}, func(r run) (result T, err error) {
		selected, err := selectedSubjects(ctx, r)
		if err != nil {
			return result, err
		}
		return work(judgeIn(checkouts[0]), selected)
	})
}

// subjects returns every stack as it would be checked.
func subjects(ctx context.Context, in input, s solved, stacks []render.Rendered) ([]validate.Subject, error) {
	children, err := s.children.Modules(ctx, s.solution.Revision)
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
func selectedSubjects(ctx context.Context, r run) (selected []Subject, err error) {
	parts, err := computeOnly(ctx, r, func(in input) input { return in })
	if err != nil {
		return nil, err
	}
	values := make([]variables.Set, len(parts))
	var inSelected, inAny []string
	for i, p := range parts {
		all, err := subjects(ctx, p.input, p.solved, p.stacks)
		if err != nil {
			return nil, err
		}
		if values[i], err = p.variables(); err != nil {
			return nil, err
		}
		for _, s := range all {
			declared := slices.AppendSeq(s.Doc.Get(grammar.Variable).Keys(), maps.Keys(s.User.Variables))
			inAny = append(inAny, declared...)
			if s.Selected {
				s.Variables = values[i]
				selected = append(selected, Subject{Subject: s, In: p.co})
				inSelected = append(inSelected, declared...)
			}
		}
	}
	var errs []error
	for i, p := range parts {
		errs = append(errs, values[i].Check(inSelected, inAny, p.log.Report))
	}
	return selected, errors.Join(errs...)
}
