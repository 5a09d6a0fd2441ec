package synth

import (
	"context"

	_ "github.com/tfsynth/tfsynth" // the library's source, which the bindings bring up to date
	"github.com/tfsynth/tfsynth/internal/console"
	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/proc"
	"github.com/tfsynth/tfsynth/internal/synthesis"
	"github.com/tfsynth/tfsynth/internal/workspace"
)

// within opens the project, waits for its turn there, and cleans up after work.
func within[T any](ctx context.Context, options Options, work func(*workspace.Checkout) (T, error)) (result T, err error) {
	settings := workspace.Settings{Dir: options.Dir, Engine: options.Engine, Output: options.Output, Log: newLog(options)}
	err = workspace.Within(ctx, settings, func(co *workspace.Checkout) error {
		done, err := work(co)
		if err != nil {
			return proc.OrInterrupted(ctx, err)
		}
		result = done
		return nil
	})
	return result, err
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
