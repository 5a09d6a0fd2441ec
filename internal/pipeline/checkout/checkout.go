// Package checkout is what every command works in: the project, its locks, its output folder and its engine.
// While one is open, no other run is at work in the project.
package checkout

import (
	"context"
	"sync"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Settings choose the project, and what a run uses instead of the project's own choices.
type Settings struct {
	// Dir is where the search for the project starts, and relative paths too.
	Dir            string
	Engine, Output string
	Log            *console.Console
	// Env is for the app and the engine.
	Env environ.Vars
}

// Checkout is an open project.
type Checkout struct {
	// Start is Settings.Dir, absolute and with links resolved.
	Start   string
	Project *project.Project
	Locks   *lock.Project
	Out     *outdir.Previous
	Engine  *engine.Engine
	Log     *console.Console

	output    string
	env       environ.Vars
	variables func() (variables.Set, error)
}

// Within waits for its turn in the project, reads it, and cleans up after work.
func Within(ctx context.Context, s Settings, work func(*Checkout) error) error {
	dir, endTurn, err := project.Enter(ctx, s.Dir, s.Log)
	if err != nil {
		return err
	}
	defer endTurn()
	co, err := read(dir, s)
	if err != nil {
		return err
	}
	settings := s.ofEngine(dir)
	settings.Output = co.output
	settings.PreferTofu = co.Locks.WrittenByTofu()
	return withEngine(ctx, settings, func(e *engine.Engine) error {
		co.Engine = e
		return work(co)
	})
}

// InFolder is Within for a folder that is no project. It leaves nothing there.
func InFolder(ctx context.Context, s Settings, work func(*engine.Engine) error) error {
	endTurn, err := fsutil.TakeTurn(ctx, s.Dir, func() func() { return s.Log.Step("Waiting for another tfsynth run in this folder") })
	if err != nil {
		return err
	}
	defer endTurn()
	return withEngine(ctx, s.ofEngine(s.Dir), work)
}

func (s Settings) ofEngine(dir string) engine.Settings {
	return engine.Settings{Choice: s.Engine, Project: dir, Log: s.Log, Env: s.Env}
}

func withEngine(ctx context.Context, s engine.Settings, work func(*engine.Engine) error) (err error) {
	var clean func()
	if s.Cache, s.Scratch, clean, err = fsutil.Scratch(ctx); err != nil {
		return err
	}
	defer clean()
	e := engine.Find(ctx, s)
	defer e.Close()
	return work(e)
}

func read(dir string, s Settings) (co *Checkout, err error) {
	co = &Checkout{Log: s.Log, env: s.Env}
	if co.Start, err = fsutil.Real(s.Dir); err != nil {
		return nil, err
	}
	if co.Project, err = project.Load(dir); err != nil {
		return nil, err
	}
	for _, warning := range co.Project.Warnings {
		co.Log.Report(warning)
	}
	co.output = co.Project.Path(co.Project.Output)
	if s.Output != "" {
		co.output = fsutil.Abs(co.Start, s.Output)
	}
	for _, output := range []string{co.Project.Path(co.Project.Output), co.output} {
		if err := outdir.Recover(output, co.Log.Report); err != nil {
			return nil, err
		}
		outdir.Sweep(output)
	}
	fsutil.Sweep(dir)
	return co, co.Reread()
}

// Reread reads the locks and the output folder again, after a run has written them.
func (co *Checkout) Reread() (err error) {
	if co.Locks, err = lock.Load(co.Project.Dir); err != nil {
		return err
	}
	co.Out, err = outdir.Open(co.Project.Dir, co.output, co.env, co.Log)
	return err
}

// Records is what runs of the engine keep in the output folder.
func (co *Checkout) Records() outdir.Records { return outdir.Records{Previous: co.Out} }

// Variables returns the project's, and those of a run's files and assignments. They are read once, since a file may be a pipe.
func (co *Checkout) Variables(files, assignments []string) (variables.Set, error) {
	if co.variables == nil {
		co.variables = sync.OnceValues(func() (variables.Set, error) {
			return variables.Load(co.Project.Dir, co.Start, files, assignments, co.env)
		})
	}
	return co.variables()
}
