package synthesis

import (
	"context"
	"errors"
	"io/fs"
	"syscall"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/render"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/glob"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// run is one command's work in the environments that it covers. All is computed for each of them before anything is written.
type run struct {
	checkouts []*checkout.Checkout
	options   Options
	purpose   purpose
	journal   *fsutil.Journal // of the bindings
}

// part is what a run has computed for one environment.
type part struct {
	input
	solved
	stacks []render.Rendered
	pruned []Pruned
}

func (p part) stackNames() (names []string) {
	for _, s := range p.stacks {
		names = append(names, s.Name)
	}
	return names
}

// perform undoes the journal if work fails. That has what must be written before all is computed, such as bindings.
func perform[T any](checkouts []*checkout.Checkout, o Options, p purpose, work func(run) (T, error)) (T, error) {
	r := run{checkouts: checkouts, options: o, purpose: p, journal: &fsutil.Journal{}}
	result, err := work(r)
	switch {
	case err == nil:
		return result, nil
	case errors.Is(err, fs.ErrPermission) && o.Check || errors.Is(err, syscall.EROFS):
		err = diag.Errorf("", "this run has to write into the project, which it may not").WithDetail(err.Error()).
			WithFix("run it in a copy that can be written to; a check writes only missing bindings, " +
				"and what an app puts into an output folder that it names")
	}
	return result, errors.Join(err, r.journal.Undo())
}

// each makes a pass in every environment. One starts from the locks as the one before would leave them, so the last has them all.
func (r run) each(ctx context.Context, pass func(context.Context, input) (part, error)) ([]part, error) {
	var parts []part
	locks := r.checkouts[0].Locks
	for _, co := range r.checkouts {
		in, err := r.read(co, locks)
		if err != nil {
			return nil, err
		}
		p, err := pass(ctx, in)
		if err != nil {
			return nil, co.Log.Locate(err)
		}
		locks = p.nextLocks()
		parts = append(parts, p)
	}
	return parts, r.checkStacks(parts)
}

// checkStacks refuses a name or a pattern that no environment has a stack for.
func (r run) checkStacks(parts []part) error {
	if !r.checkouts[0].IsOneOfAll() {
		return nil // the pass has
	}
	var names []string
	for _, p := range parts {
		names = append(names, p.stackNames()...)
	}
	_, err := glob.Select(r.options.Stacks, sorted.Set(names))
	return err
}

func last(parts []part) part { return parts[len(parts)-1] }
