// Package engine runs terraform or tofu. It is the only importer of terraform-exec.
package engine

import (
	"context"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/engine/cliconfig"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/pinning"
)

// Platform is this machine's, as provider packages name it.
const Platform = runtime.GOOS + "_" + runtime.GOARCH

// Settings is what an engine needs from a run.
type Settings struct {
	Choice  string // "terraform", "tofu", a path, or "" to look at the environment
	Project string // the folder by which a version manager chooses
	Output  string // the output folder
	// Owner is a name that no other run in the project has while this one lasts.
	Owner   string
	Cache   string
	Scratch string // a folder that the caller removes when the run ends
	Log     *console.Console
	// Env is the run's. The engine gets it, and all that depends on what the engine will see reads it here.
	Env environ.Vars
	// PreferTofu decides whose addresses to use when no engine is chosen or installed.
	PreferTofu bool
}

// Engine is the chosen engine. It need not be installed until something has to run it.
type Engine struct {
	Settings
	Tofu bool
	// Config returns the user's CLI configuration.
	Config func() (*cliconfig.Config, error)

	program  *program
	hashes   *localHashes
	cleanups []func()

	mu        sync.Mutex
	installed map[Release]*Workdir
}

// Find chooses the engine without starting it, unless only running it can tell which one it is.
func Find(ctx context.Context, s Settings) *Engine {
	p := findProgram(ctx, s)
	e := &Engine{Settings: s, Tofu: p.tofu, program: p, installed: map[Release]*Workdir{}}
	e.Config = sync.OnceValues(func() (*cliconfig.Config, error) { return loadConfig(s, p.tofu) })
	e.hashes = &localHashes{engine: e, byFolder: map[string]string{}}
	return e
}

func loadConfig(s Settings, tofu bool) (*cliconfig.Config, error) {
	config, err := cliconfig.Load(tofu, s.Env)
	if err != nil {
		return nil, err
	}
	arguments, _ := ArgumentsIn(s.Env, "init") // the commands that pass them on report a malformed one
	dirs, _ := arguments.Take("plugin-dir")
	for i, dir := range dirs {
		dirs[i] = fsutil.Abs(filepath.Join(s.Output, protocol.StacksFolder, "any"), dir) // init runs in a stack's folder
	}
	config.UsePluginDirs(dirs)
	return config, nil
}

// Step announces work for which the engine or we may run the user's credentials helper, which may ask on the terminal.
func (e *Engine) Step(format string, args ...any) (done func()) {
	if config, err := e.Config(); err == nil && config.HasHelper() {
		e.Log.Announce(format, args...)
		return func() {}
	}
	return e.Log.Step(format, args...)
}

// Missing returns why the engine cannot run, or nil.
func (e *Engine) Missing() error { return e.program.missing }

// Path is the engine's binary, or "" if it is missing.
func (e *Engine) Path() string { return e.program.path }

// Name is "terraform" or "tofu".
func (e *Engine) Name() string { return e.program.name() }

// Version is the engine's.
func (e *Engine) Version() (pinning.Version, error) { return e.program.version() }

// Fingerprint changes when the engine does.
func (e *Engine) Fingerprint() string { return e.program.fingerprint() }

// Host is the registry that a source without a host means.
func (e *Engine) Host() string { return addr.DefaultHost(e.Tofu) }
