package synth

import (
	"context"
	"os"

	_ "github.com/tfsynth/tfsynth" // the library's source, which the bindings bring up to date
	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
)

// within opens the project in the run's environments, waits for its turn there, and cleans up after work.
func within[T any](ctx context.Context, options Options, work func([]*checkout.Checkout) (T, error)) (result T, err error) {
	err = checkout.Within(ctx, options.settings(options.Dir, newLog(options)), func(all []*checkout.Checkout) error {
		done, err := work(all)
		if err != nil {
			return proc.OrInterrupted(ctx, err)
		}
		result = done
		return nil
	})
	return result, err
}

func (o Options) settings(dir string, log *console.Console) checkout.Settings {
	return checkout.Settings{Dir: dir, Engine: o.Engine, Output: o.Output, Environment: o.Environment, Log: log, Env: os.Environ()}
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
		From:           o.From,
		Force:          o.Force,
		Frozen:         o.Frozen,
		Prune:          o.Prune,
		IncludeIgnored: o.IncludeIgnored,
		Check:          o.Check,
	}
}
