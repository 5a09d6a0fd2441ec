// Package handwritten is hand-written Terraform that belongs to no project: a root or a module, with its children and its versions.
// Nothing there is changed or left behind.
package handwritten

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/modulecache"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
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

	modules  lock.Modules
	resolver *resolve.Resolver
	tofu     bool
}

// Sources are where releases come from. Folders that share them list and download each once.
type Sources struct {
	Registry func() (resolve.Registry, error)
	packages *modulecache.Cache
}

// SourcesOf returns an engine's.
func SourcesOf(e *engine.Engine) Sources {
	return Sources{Registry: resolve.RegistryOf(e), packages: modulecache.New(e)}
}

// Read reads a folder and the modules that it calls, downloading those that are elsewhere.
// No lock holds those, so they are what init has left there, or else the newest.
func Read(ctx context.Context, e *engine.Engine, from Sources, dir, label string) (*Folder, error) {
	files := summary.Files(dir, label, e.Tofu)
	switch {
	case !fsutil.IsDir(dir):
		return nil, diag.Errorf(label, "is not a folder").WithFix("give the folder that holds the .tf files")
	case len(files) == 0:
		return nil, diag.Errorf(label, "holds no Terraform file that %s reads", e.Name()).
			WithFix("give the folder that holds the .tf files")
	}
	packages := from.packages.For(e)
	f := &Folder{Dir: dir, Label: label, Tree: modtree.New(e, packages, dir), Env: e.Env, tofu: e.Tofu}
	var err error
	if f.Module.Module, err = summary.Load(files); err != nil {
		return nil, err
	}
	if f.Set, err = require.FromFolder(f.Module.Module, require.UserFile, require.Engine{Tofu: e.Tofu}); err != nil {
		return nil, err
	}
	f.Lock, err = lock.ReadProviders(filepath.Join(dir, lock.ProviderFile), path.Join(label, lock.ProviderFile))
	if err != nil {
		return nil, err
	}
	sources := resolve.Sources{Engine: e, Registry: from.Registry, Packages: packages, Installed: installed{f.Data()}}
	f.resolver = resolve.New(sources, &project.Project{Dir: dir}, lock.State{Shared: f.Lock.Entries})
	solution, err := f.resolver.SolveModules(ctx, resolve.Question{Sets: []*require.Set{{Stack: stackName}}, Children: calls{f}})
	if err != nil {
		return nil, err
	}
	f.modules = solution.Modules
	if f.Children, err = f.reach(ctx, solution.Revision); err != nil {
		return nil, err
	}
	for _, call := range slices.Concat(f.Set.Calls, f.Children.Unevaluated()) {
		if call.Computed {
			e.Log.Report(call.Unevaluated())
		}
	}
	return f, nil
}

// stackName is what the resolver knows the folder by.
const stackName = "folder"

func (f *Folder) reach(ctx context.Context, revisions require.Revisions) (modtree.Reached, error) {
	return f.Tree.Reach(ctx, stackName, modtree.TargetsOf(f.Set, f.Dir, f.Label), revisions)
}

// LockedAs returns the entries that hold a stack with the folder's calls to the modules that were read.
func (f *Folder) LockedAs(stack string) lock.Modules {
	locked := lock.Modules{}
	for key, m := range f.modules {
		locked[stack+strings.TrimPrefix(key, stackName)] = m
	}
	return locked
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
func (f *Folder) Resolve(ctx context.Context) (resolve.Answers, error) {
	solution, err := f.resolver.Solve(ctx, resolve.Question{
		Sets:     []*require.Set{{Stack: stackName, Providers: f.Set.Providers}},
		Children: reached(f.Children),
	})
	return solution.Stacks[stackName], err
}

// calls are the folder's children while they are being found, and reached once they have been.
type (
	calls   struct{ folder *Folder }
	reached modtree.Reached
)

func (c calls) Needs(ctx context.Context, revisions require.Revisions) ([][]require.Provider, []require.Remote, error) {
	found, err := c.folder.reach(ctx, revisions)
	return nil, found.Open, err
}

func (r reached) Needs(context.Context, require.Revisions) ([][]require.Provider, []require.Remote, error) {
	return [][]require.Provider{modtree.Reached(r).Providers()}, nil, nil
}

// installed has the folder's modules. Its providers are in its lock.
type installed struct{ data engine.Data }

func (installed) Stacks() []string                    { return nil }
func (installed) Lock(string) (lock.Providers, error) { return lock.Providers{}, nil }

func (i installed) InstalledModule(ctx context.Context, _, call string, m addr.Module) lock.Revision {
	return i.data.Revision(ctx, call, m)
}
