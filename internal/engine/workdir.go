package engine

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
)

// Workdir is a scratch folder with no backend, in which the engine runs.
type Workdir struct {
	Dir    string
	data   string // its .terraform
	engine *Engine
}

// newWorkdir makes an empty scratch folder. What it downloads lies beside the cache, so that it can be moved there.
func (e *Engine) newWorkdir() (*Workdir, error) {
	if err := e.Missing(); err != nil {
		return nil, err
	}
	dir, err := e.TempDir()
	return &Workdir{Dir: dir, data: filepath.Join(e.Scratch, filepath.Base(dir), ".terraform"), engine: e}, err
}

// WorkdirAt works in a folder of the caller's making, under one from TempDir.
func (e *Engine) WorkdirAt(dir string) (*Workdir, error) {
	if err := e.Missing(); err != nil {
		return nil, err
	}
	return &Workdir{Dir: dir, data: filepath.Join(dir, ".terraform"), engine: e}, os.MkdirAll(dir, 0o700)
}

// Root returns where the engine runs.
func (w *Workdir) Root() Root {
	return Root{Dir: w.Dir, Data: Data(w.data), spelt: filepath.FromSlash(fsutil.Show(w.Dir, w.data))}
}

// Write puts a file in the folder.
func (w *Workdir) Write(name string, data []byte) error {
	path := filepath.Join(w.Dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	_ = os.Remove(path) // it may be a link to a file of the user's
	return os.WriteFile(path, data, 0o600)
}

// env leaves out what is meant for the user's own runs, and would redirect ours.
func (w *Workdir) env() map[string]string {
	env := tfexec.CleanEnv(helperEnv(w.engine.Env))
	env["TF_DATA_DIR"] = w.Root().spelt
	return env
}

// capture runs a command directly, and returns its standard output.
func (w *Workdir) capture(ctx context.Context, args ...string) ([]byte, error) {
	return w.engine.program.capture(ctx, w.engine.program.command(w.Dir, w.env(), args...))
}

type libraryCall func(context.Context, *tfexec.Terraform) error

// throughLibrary has terraform-exec run a command.
func (w *Workdir) throughLibrary(ctx context.Context, command string, env map[string]string, run libraryCall) error {
	tf, err := tfexec.NewTerraform(w.Dir, w.engine.Path())
	if err != nil {
		return err
	}
	env["PWD"] = w.Dir
	if err := tf.SetEnv(env); err != nil {
		return err
	}
	_ = tf.SetWaitDelay(5 * time.Second)    // Windows refuses, and kills at once
	_ = tf.SetEnableLegacyPipeClosing(true) // or a wrapper's children would keep an interrupted call from returning
	var stderr bytes.Buffer
	lines := w.engine.program.errorLines(&stderr)
	tf.SetStderr(lines)
	err = proc.Supervise(ctx, w.Dir, func(ctx context.Context) error { return run(ctx, tf) })
	lines.Flush()
	return w.engine.program.outcome(ctx, command, stderr.String(), err)
}

// Lock gives the folder a lock file.
func (w *Workdir) Lock(ctx context.Context, entries lock.Entries) error {
	entries, err := w.engine.WithLocalHashes(ctx, entries)
	if err != nil || len(entries) == 0 {
		return err
	}
	return w.Write(lock.ProviderFile, entries.Render())
}

// Init installs modules and providers. Hashed says that the folder's lock file has hashes for every provider.
func (w *Workdir) Init(ctx context.Context, hashed bool) error {
	cache, err := w.engine.pluginCache()
	if err != nil {
		return err
	}
	if cache.isOurs && !hashed {
		defer cache.donate(ctx, w.data)
		return w.initWith(ctx, "")
	}
	release, err := cache.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	return w.initWith(ctx, cache.dir)
}

// initWith runs init with a plugin cache, or with none.
func (w *Workdir) initWith(ctx context.Context, cache string) error {
	config, err := w.engine.Config()
	if err != nil {
		return err
	}
	options := []tfexec.InitOption{tfexec.Backend(false), tfexec.Reattach(w.engine.devOverrides().asRunning())}
	for _, dir := range config.PluginDirs {
		options = append(options, tfexec.PluginDir(dir))
	}
	env := w.env()
	env["TF_PLUGIN_CACHE_DIR"] = cache
	return w.throughLibrary(ctx, "init", env, func(ctx context.Context, tf *tfexec.Terraform) error {
		return tf.Init(ctx, options...)
	})
}
