package synth

import (
	"context"
	"errors"
	"sync"

	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/require"
	"github.com/tfsynth/tfsynth/internal/secret"
	"github.com/tfsynth/tfsynth/internal/workspace"
)

// Added describes what Add did.
type Added struct {
	Declared []Declaration `json:"declared"`
}

// Declaration is an entry of the project file.
type Declaration struct {
	// List is "terraformProviders" or "terraformModules".
	List       string `json:"list"`
	Source     string `json:"source"`
	Constraint string `json:"constraint"`
}

// Add declares providers and modules, each as SOURCE[@CONSTRAINT], or changes their constraints: all of them or none.
// Name, if set, is for a single one. In a TypeScript project it goes on as Get does.
//
// Where a locked version will have to move, Add warns as Upgrade does, and fails if bindings from elsewhere hold that version.
func Add(ctx context.Context, options Options, name string, entries ...string) (*Added, error) {
	return within(ctx, options, func(w *workspace.Workspace) (*Added, error) {
		declarations, err := w.Project.DeclarationsOf(entries, name)
		if err != nil {
			return nil, err
		}
		declared, edit, err := w.Project.With(declarations...)
		if err != nil {
			return nil, err
		}
		w.Project = declared
		in, err := read(w, options, false)
		if err != nil {
			return nil, err
		}
		if err := declare(ctx, in, sync.OnceValue(func() error { return fsutil.Apply(edit) })); err != nil {
			return nil, err
		}
		added := &Added{}
		for _, d := range declarations {
			added.Declared = append(added.Declared, Declaration{List: d.List, Source: secret.InURLs(d.Source), Constraint: d.Constraint})
		}
		return added, nil
	})
}

// declare has the project file written before any lock. The declaration stands even if its versions cannot be had yet.
func declare(ctx context.Context, in input, writeProject func() error) error {
	atOnce, advice := bindings.AfterAdd(in.project)
	var problem error
	trouble := diag.Warningf("", "the bindings could not be generated").WithFix("mend that, and run `tfsynth get`")
	if atOnce {
		_, problem = undoing(in, func() (*Bindings, error) { return get(ctx, in, bindings.Declared, writeProject) })
	} else if mayMove(in) {
		problem, trouble = foreseeOnly(ctx, in), unforeseen()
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
