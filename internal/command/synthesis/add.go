package synthesis

import (
	"context"
	"errors"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Add writes declarations into the project file.
func Add(ctx context.Context, co *checkout.Checkout, o Options, declarations []project.Declaration) error {
	declared, edit, err := co.Project.With(declarations...)
	if err != nil {
		return err
	}
	withDeclarations := *co
	withDeclarations.Project = declared
	in, err := read(&withDeclarations, o, purpose{})
	if err != nil {
		return err
	}
	return declare(ctx, in, sync.OnceValue(func() error { return fsutil.Apply(edit) }))
}

// declare has the project file written before any lock. The declaration stands even if its versions cannot be had yet.
func declare(ctx context.Context, in input, writeProject func() error) error {
	atOnce, advice := bindings.AfterAdd(in.project)
	var problem error
	trouble := diag.Warningf("", "the bindings could not be generated").WithFix("mend that, and run `tfsynth get`")
	if atOnce {
		_, problem = undoing(in, func(in input) (*Generated, error) { return get(ctx, in, bindings.Declared, writeProject) })
	} else if mayMove(in) {
		problem = foreseeOnly(ctx, in)
		trouble = unforeseen()
	}
	if ctx.Err() != nil || errors.As(problem, new(require.HeldError)) {
		return errors.Join(ctx.Err(), problem)
	}
	if err := writeProject(); err != nil {
		return err
	}
	if problem != nil {
		in.log.Report(trouble.WithDetail(problem.Error()))
	}
	if advice != "" {
		in.log.Report(diag.Notef("", "%s", advice))
	}
	return nil
}

// foreseeOnly is for a project whose locks and bindings a later command moves.
func foreseeOnly(ctx context.Context, in input) error {
	folder, bound, err := choose(ctx, in, bindings.Current)
	if err == nil {
		_, err = foresee(ctx, in, folder, bound)
	}
	return errors.Join(err, in.journal.Undo())
}
