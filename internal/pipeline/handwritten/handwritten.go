// Package handwritten is hand-written Terraform that belongs to no project: a root or a module, with its children and its versions.
// Nothing there is changed or left behind.
package handwritten

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/pinning"
)

// Folder is one, as it has been read.
type Folder struct {
	modtree.Module
	// Dir is absolute, and Label is how messages call it.
	Dir, Label string
	Children   modtree.Reached
	Tree       *modtree.Tree
	// Lock is its own, if it has one.
	Lock lock.Providers
	// Env is the engine's.
	Env environ.Vars
	// Installed holds, by call, the version that init has left for a registry module.
	Installed map[string]pinning.Version

	tofu bool
}

// Read reads a folder and the modules that it calls, downloading those that are elsewhere.
// No lock holds them, so one that can move comes anew.
func Read(ctx context.Context, e *engine.Engine, dir, label string) (*Folder, error) {
	files := summary.Files(dir, label, e.Tofu)
	switch {
	case !fsutil.IsDir(dir):
		return nil, diag.Errorf(label, "is not a folder").WithFix("give the folder that holds the .tf files")
	case len(files) == 0:
		return nil, diag.Errorf(label, "holds no Terraform file that %s reads", e.Name()).
			WithFix("give the folder that holds the .tf files")
	}
	f := &Folder{Dir: dir, Label: label, Tree: modtree.New(e, dir, true), Installed: map[string]pinning.Version{}, tofu: e.Tofu}
	f.Env = e.Env
	var err error
	if f.Module.Module, err = summary.Load(files); err != nil {
		return nil, err
	}
	if f.Set, err = require.FromFolder(f.Module.Module, require.UserFile, require.Engine{Tofu: e.Tofu}); err != nil {
		return nil, err
	}
	f.Lock, err = lock.ReadProviders(filepath.Join(dir, lock.ProviderFile), path.Join(label, lock.ProviderFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	targets := modtree.Targets{}
	for _, call := range f.Set.Calls {
		if call.Computed {
			e.Log.Report(call.Unevaluated())
			continue
		}
		source, _ := addr.ParseModule(call.Source.Source)
		constraint, _ := pinning.Parse(pinning.Module, call.Version) // the engine says what is wrong with it
		if v := f.Data().ModuleVersion(call.Name, source); source.IsRegistry() && !v.IsZero() && constraint.Allows(v) {
			f.Installed[call.Name] = v
			call.Version = v.String()
		}
		targets[call.Name] = modtree.TargetOf(call, dir, label)
	}
	reached, err := f.Tree.Reach(ctx, []modtree.Targets{targets})
	if err != nil {
		return nil, err
	}
	f.Children = reached[0]
	return f, nil
}

// Data is where the engine keeps what init has done, when the user runs it there.
func (f *Folder) Data() engine.Data { return engine.DataOfHandWritten(f.Dir, f.Env) }

// Reread returns the folder's own files as they are now, for an edit. It fails if they no longer say the same.
func (f *Folder) Reread() (*summary.Module, error) {
	now, err := summary.Load(summary.Files(f.Dir, f.Label, f.tofu))
	if err != nil || now.Digest != f.Digest {
		return nil, fsutil.ChangedMeanwhile(f.Label)
	}
	return now, nil
}

// Resolve returns the providers' releases: those of its lock, or else what init would choose.
func (f *Folder) Resolve(ctx context.Context, e *engine.Engine, registry func() (resolve.Registry, error)) (resolve.Answers, error) {
	const name = "folder"
	resolver := resolve.New(e, registry, &project.Project{Dir: f.Dir}, lock.State{Shared: f.Lock.Entries}, nothingInstalled{})
	solution, err := resolver.Solve(ctx, resolve.Question{
		Sets:     []*require.Set{{Stack: name, Providers: f.Set.Providers}},
		Children: children(f.Children.All),
	})
	return solution.Stacks[name], err
}

type children []modtree.Module

func (c children) Providers(context.Context, require.CallVersions) ([][]require.Provider, error) {
	var all []require.Provider
	for _, m := range c {
		all = append(all, m.Set.Providers...)
	}
	return [][]require.Provider{all}, nil
}

type nothingInstalled struct{}

func (nothingInstalled) Stacks() []string                    { return nil }
func (nothingInstalled) Lock(string) (lock.Providers, error) { return lock.Providers{}, nil }

func (nothingInstalled) InstalledModule(string, string, addr.Module) pinning.Version {
	return pinning.Version{}
}
