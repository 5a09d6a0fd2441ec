package synthesis

import (
	"context"
	"errors"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Add writes declarations into the project file.
func Add(ctx context.Context, checkouts []*checkout.Checkout, o Options, declarations []project.Declaration) error {
	declared, err := checkouts[0].Project.With(declarations...)
	if err != nil {
		return err
	}
	edit := checkouts[0].Project.EditTo(declared)
	withDeclarations := withProject(checkouts, declared)
	// What is wrong with the options or the project's other files is no reason to go on without bindings.
	if _, err := (run{options: o}).read(withDeclarations[0], checkouts[0].Locks); err != nil {
		return err
	}
	return declare(ctx, withDeclarations, o, sync.OnceValue(func() error { return fsutil.Apply(edit) }))
}

// withProject returns the checkouts as they would be with another project file.
func withProject(checkouts []*checkout.Checkout, p *project.Project) (changed []*checkout.Checkout) {
	for _, co := range checkouts {
		co = new(*co)
		co.Project = p
		changed = append(changed, co)
	}
	return changed
}

// declare has the project file written before any lock. The declaration stands even if its versions cannot be had yet.
func declare(ctx context.Context, checkouts []*checkout.Checkout, o Options, writeProject func() error) error {
	atOnce, advice := bindings.AfterAdd(checkouts[0].Project)
	_, problem := perform(checkouts, o, purpose{}, func(r run) (*Generated, error) {
		if atOnce {
			return get(ctx, r, bindings.Declared, writeProject)
		}
		_, err := r.each(ctx, foreseeOnly)
		return nil, err
	})
	if ctx.Err() != nil || errors.As(problem, new(require.HeldError)) {
		return errors.Join(ctx.Err(), problem)
	}
	if err := writeProject(); err != nil {
		return err
	}
	log := checkouts[0].Log.In("")
	trouble := unforeseen()
	if atOnce {
		trouble = diag.Warningf("", "the bindings could not be generated").WithFix("mend that, and run `tfsynth get`")
	}
	if problem != nil {
		log.Report(trouble.WithDetail(problem.Error()))
	}
	if advice != "" {
		log.Report(diag.Notef("", "%s", advice))
	}
	return nil
}

// foreseeOnly is for a project whose locks and bindings a later command moves.
func foreseeOnly(ctx context.Context, in input) (part, error) {
	unmoved := part{input: in, solved: solved{solution: resolve.Solution{Locks: in.locks.State}}}
	if !mayMove(in) {
		return unmoved, nil
	}
	folder, bound, err := choose(ctx, in, bindings.Current)
	if err == nil {
		_, err = foresee(ctx, in, folder, bound)
	}
	return unmoved, errors.Join(err, in.journal.Undo())
}
