package synth

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/console"
	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/synthesis"
	"github.com/tfsynth/tfsynth/internal/workspace"
)

// within opens the project, waits for its turn there, and cleans up after work.
func within[T any](ctx context.Context, options Options, work func(*workspace.Workspace) (T, error)) (none T, err error) {
	settings := workspace.Settings{Dir: options.Dir, Engine: options.Engine, Output: options.Output, Log: newLog(options)}
	w, leave, err := workspace.Open(ctx, settings)
	if err != nil {
		return none, err
	}
	defer leave()
	result, err := work(w)
	if err != nil {
		return none, orInterrupted(ctx, err)
	}
	return result, nil
}

// orInterrupted puts an interrupt in place of the errors that it has caused.
func orInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func newLog(options Options) *console.Console {
	log := console.New(options.Log)
	if options.Report != nil {
		log.Divert(func(d diag.Diagnostic) { options.Report(public(&d)) })
	}
	return log
}

func (o Options) internal() synthesis.Options {
	return synthesis.Options{
		Stacks:         o.Stacks,
		App:            o.App,
		Overrides:      o.Overrides,
		Policy:         o.Policy,
		ModuleMode:     o.ModuleMode,
		Versions:       o.Versions,
		Sources:        o.Sources,
		Context:        o.Context,
		Vars:           o.Vars,
		VarFiles:       o.VarFiles,
		Packages:       o.Packages,
		Force:          o.Force,
		Frozen:         o.Frozen,
		Prune:          o.Prune,
		IncludeIgnored: o.IncludeIgnored,
		Check:          o.Check,
	}
}
