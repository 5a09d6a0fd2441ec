// Package checkout is what every command works in: the project in one environment, with its locks, its output folder and its engine.
// While one is open, no other run is at work in the project, until it lets those of other environments in.
package checkout

import (
	"context"
	"errors"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/modulecache"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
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
	// Environment is empty for the one that Env names, if any.
	Environment string
	// NeedsOne is for work that touches state, which never covers all environments, and never guesses one.
	NeedsOne bool
	Log      *console.Console
	// Env is for the app and the engine.
	Env environ.Vars
	// Planned has the variables of the saved plan that the run applies, if any.
	Planned *jsondoc.Node
}

// Checkout is an open project, in one environment.
type Checkout struct {
	// Start is Settings.Dir, absolute and with links resolved.
	Start       string
	Project     *project.Project
	Environment project.Environment
	Locks       *lock.Project
	// Modules are those of Locks, or else what this run has synthesized with, if it has left the locks alone.
	Modules  lock.Modules
	Out      *outdir.Previous
	Engine   *engine.Engine
	Registry func() (resolve.Registry, error)
	Packages *modulecache.Cache
	Log      *console.Console
	// IsGlimpse says that the run only looks at this environment, and so must leave its output alone.
	IsGlimpse bool

	run *run
}

// run is what the checkouts of one run share.
type run struct {
	Settings
	turn    *turn
	start   string
	project *project.Project
	// chosen are the environments that the run is for.
	chosen         []project.Environment
	cache, scratch string
	opened         []*Checkout
	given          func() (variables.Set, error)
}

// Within waits for its turn in the project, and does work in the environment that is named, or else in all. It cleans up afterwards.
func Within(ctx context.Context, s Settings, work func([]*Checkout) error) error {
	r, err := enter(ctx, s)
	if err != nil {
		return err
	}
	defer r.turn.end()
	return r.do(ctx, work)
}

func (r *run) do(ctx context.Context, work func([]*Checkout) error) (err error) {
	for _, warning := range r.project.Warnings {
		r.Log.Report(warning)
	}
	for _, output := range r.outputs() {
		if err := outdir.Recover(output, r.Log.Report); err != nil {
			return err
		}
		outdir.Sweep(output)
	}
	fsutil.Sweep(r.project.Dir)
	var clean func()
	if r.cache, r.scratch, clean, err = fsutil.Scratch(ctx); err != nil {
		return err
	}
	defer clean()
	defer r.closeEngines()
	var all []*Checkout
	for _, e := range r.chosen {
		log := r.Log
		if len(r.chosen) > 1 {
			log = log.In(e.Name)
		}
		co, err := r.open(ctx, e, engine.Settings{Output: r.outputOf(e), Env: e.Over(r.Env), Log: log})
		if err != nil {
			return err
		}
		all = append(all, co)
	}
	return work(all)
}

// open takes those of the engine's settings that are an environment's own.
func (r *run) open(ctx context.Context, e project.Environment, settings engine.Settings) (*Checkout, error) {
	co := &Checkout{Start: r.start, Project: r.project, Environment: e, Log: settings.Log, run: r}
	settings.Choice = r.Engine
	settings.Project = r.project.Dir
	settings.Owner = r.outputOf(r.chosen[0])
	settings.Cache = r.cache
	settings.Scratch = r.scratch
	if err := co.read(settings); err != nil {
		return nil, err
	}
	settings.PreferTofu = co.Locks.WrittenByTofu()
	co.Engine = engine.Find(ctx, settings)
	co.Registry = resolve.RegistryOf(co.Engine)
	co.Packages = modulecache.New(co.Engine)
	if len(r.opened) > 0 {
		co.Packages = r.opened[0].Packages.For(co.Engine)
	}
	r.opened = append(r.opened, co)
	return co, nil
}

func (r *run) closeEngines() {
	for _, co := range r.opened {
		co.Engine.Close()
	}
}

// InFolder is Within for a folder that is no project. It leaves nothing there.
func InFolder(ctx context.Context, s Settings, work func(*engine.Engine) error) error {
	if err := project.CheckVersion(s.Dir); err != nil {
		return err
	}
	endTurn, err := fsutil.TakeTurn(ctx, s.Dir, func() func() { return s.Log.Step("Waiting for another tfsynth run in this folder") })
	if err != nil {
		return err
	}
	defer endTurn()
	settings := engine.Settings{Choice: s.Engine, Project: s.Dir, Log: s.Log, Env: s.Env}
	var clean func()
	if settings.Cache, settings.Scratch, clean, err = fsutil.Scratch(ctx); err != nil {
		return err
	}
	defer clean()
	e := engine.Find(ctx, settings)
	defer e.Close()
	return work(e)
}

// Reread reads the locks and the output folder again, after a run has written them.
func (co *Checkout) Reread() error { return co.read(co.Engine.Settings) }

func (co *Checkout) read(s engine.Settings) error {
	locks, err := lock.Load(co.Project.Dir, co.Project.EnvironmentNames()...)
	if err != nil {
		return err
	}
	co.Locks = locks.In(co.Environment.Name)
	co.Modules = co.Locks.Modules
	co.Out, err = outdir.Open(co.Project.Dir, s.Output, s.Env, co.Log)
	return err
}

// Records is what runs of the engine keep in the output folder.
func (co *Checkout) Records() outdir.Records { return outdir.Records{Previous: co.Out} }

// Variables returns the project's, the environment's, and those of a run's files and assignments.
func (co *Checkout) Variables(files, assignments []string) (variables.Set, error) {
	given, err := co.givenVariables(files, assignments)
	all, invalid := given.In(co.Environment, co.Project.Dir, co.Engine.Env)
	if !co.IsGlimpse {
		all = all.Over(co.run.Planned)
	}
	return all, errors.Join(err, invalid)
}

// givenVariables reads the flags' once for all environments, since a file may be a pipe. They are not meant for a glimpse.
func (co *Checkout) givenVariables(files, assignments []string) (variables.Set, error) {
	r := co.run
	if co.IsGlimpse {
		return variables.Load(r.project.Dir, r.start, nil, nil, r.Env)
	}
	if r.given == nil {
		r.given = sync.OnceValues(func() (variables.Set, error) {
			return variables.Load(r.project.Dir, r.start, files, assignments, r.Env)
		})
	}
	return r.given()
}
