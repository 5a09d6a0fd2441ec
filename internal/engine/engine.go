// Package engine runs terraform or tofu. It is the only importer of terraform-exec.
package engine

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/addr"
	"github.com/tfsynth/tfsynth/internal/cliconfig"
	"github.com/tfsynth/tfsynth/internal/console"
	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/pinning"
)

// Platform is this machine's, as provider packages name it.
const Platform = runtime.GOOS + "_" + runtime.GOARCH

// Settings is what an engine needs from a run.
type Settings struct {
	Choice  string // "terraform", "tofu", a path, or "" to look at the environment
	Project string // the folder by which a version manager chooses
	Output  string // the output folder
	Cache   string
	Scratch string // a folder that the caller removes when the run ends
	Log     *console.Console
	// PreferTofu decides whose addresses to use when no engine is chosen or installed.
	PreferTofu bool
}

// Engine is the chosen engine. It need not be installed until something has to run it.
type Engine struct {
	Settings
	Tofu bool
	// Config returns the user's CLI configuration.
	Config func() (*cliconfig.Config, error)

	path    string
	missing error
	// indirect says that path is not the engine itself, but a version manager's shim or some other wrapper.
	indirect bool
	version  func() (pinning.Version, error)

	cleanups []func()

	mu        sync.Mutex
	installed map[Release]*Workdir
	hashes    map[string]string // of cached packages, by folder
}

// Find chooses the engine without starting it, unless only running it can tell which one it is.
func Find(ctx context.Context, s Settings) *Engine {
	e := &Engine{Settings: s, installed: map[Release]*Workdir{}, hashes: map[string]string{}}
	e.Config = sync.OnceValues(e.loadConfig)
	e.version = sync.OnceValues(func() (pinning.Version, error) { return e.askVersion(ctx) })
	choice := cmp.Or(s.Choice, os.Getenv("TFSYNTH_ENGINE"), os.Getenv("TERRAFORM_BINARY_NAME"))
	candidates := []string{choice}
	if choice == "" {
		candidates = []string{"terraform", "tofu"}
	}
	for _, name := range candidates {
		if path, err := exec.LookPath(name); err == nil {
			// A relative path would be resolved against each working folder.
			e.path, e.missing = filepath.Abs(path)
			e.identify(ctx)
			return e
		}
	}
	const fix = "install Terraform or OpenTofu, or name one with --engine terraform|tofu|PATH"
	if choice == "" {
		e.Tofu, e.missing = s.PreferTofu, diag.Errorf("", "no engine: neither terraform nor tofu is on PATH").WithFix(fix)
		return e
	}
	e.Tofu = choice != "terraform" && (s.PreferTofu || strings.Contains(filepath.Base(choice), "tofu"))
	e.missing = diag.Errorf("", "the engine %q was not found, or is not executable", choice).WithFix(fix)
	return e
}

func (e *Engine) loadConfig() (*cliconfig.Config, error) {
	config, err := cliconfig.Load(e.Tofu)
	if err != nil {
		return nil, err
	}
	arguments, _ := Env(os.LookupEnv).Arguments("init") // the commands that pass them on report a malformed one
	dirs, _ := arguments.Take("plugin-dir")
	for i, dir := range dirs {
		dirs[i] = fsutil.Abs(filepath.Join(e.Output, "stacks", "any"), dir) // init runs in a stack's folder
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
func (e *Engine) Missing() error { return e.missing }

// Path is the engine's binary, or "" if it is missing.
func (e *Engine) Path() string { return e.path }

// Name is "terraform" or "tofu".
func (e *Engine) Name() string {
	if e.Tofu {
		return "tofu"
	}
	return "terraform"
}

// Host is the registry that a source without a host means.
func (e *Engine) Host() string { return addr.DefaultHost(e.Tofu) }
