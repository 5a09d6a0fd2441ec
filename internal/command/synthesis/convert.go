package synthesis

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/command/convert"
	"github.com/tfsynth/tfsynth/internal/command/convert/gocode"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/schema"
)

// Program is the Go of a conversion, and the interfaces of the modules that it calls.
type Program struct {
	gocode.Program
	interfaces map[string]*schema.Module
}

// alone does work in a new project, which has no environments.
func alone[T any](co *checkout.Checkout, work func(input) (T, error)) (T, error) {
	return perform([]*checkout.Checkout{co}, Options{}, purpose{}, func(r run) (result T, err error) {
		in, err := r.read(co, co.Locks)
		if err != nil {
			return result, err
		}
		return work(in)
	})
}

// WriteProgram fills a conversion's new project.
func WriteProgram(ctx context.Context, co *checkout.Checkout, plan *convert.Conversion) (*Program, error) {
	return alone(co, func(in input) (*Program, error) {
		generated, versions, err := choose(ctx, in, bindings.Declared)
		if err != nil {
			return nil, err
		}
		interfaces, err := generated.Interfaces(ctx, versions)
		if err != nil {
			return nil, err
		}
		program, err := plan.Program(interfaces, generated.Location)
		if err != nil {
			return nil, err
		}
		return &Program{Program: program, interfaces: interfaces}, plan.Write(program.Files)
	})
}

// ProveConversion is Run, with a comparison before anything is written. It counts the blocks that are equal to the source's.
func ProveConversion(ctx context.Context, co *checkout.Checkout, plan *convert.Conversion, program *Program) (int, error) {
	return alone(co, func(in input) (int, error) {
		defer in.journal.Keep() // the project is to compile even if it is wrong
		s, err := solveWithBindings(ctx, in)
		if err != nil {
			return 0, err
		}
		made := s.children.Stacks[0]
		equal, err := plan.Prove(made.FromApp, made.Set, program.interfaces)
		if err != nil {
			return 0, err
		}
		stacks, err := pinAndRender(in, s, toOutput)
		if err != nil {
			return 0, err
		}
		if _, err := write(ctx, []part{{input: in, solved: s, stacks: stacks}}); err != nil {
			return 0, err
		}
		return equal, noteState(outdir.Records{Previous: in.previous}, plan, stacks[0].Place)
	})
}

// noteState records what the source's folder knows of the state. That stays in the source, which people delete once it is converted.
func noteState(records outdir.Records, plan *convert.Conversion, place state.Place) error {
	if err := records.NoteFiles(place); err != nil {
		return err
	}
	history, isKnown := plan.History(place)
	if !isKnown {
		return nil
	}
	states, err := records.States()
	if err != nil {
		return err
	}
	states.Histories[plan.Stack] = history
	return records.SaveStates(states)
}
