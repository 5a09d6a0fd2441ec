// Package modtree follows module calls: to learn which providers they need, and to copy local ones along.
package modtree

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// Target is where a called module is: in a folder, or else somewhere to download it from.
type Target struct {
	Dir   string
	Ref   engine.ModuleRef
	Label string // how messages call the module's folder
	Where string // the call's position
	Fix   string // for a folder that does not exist, if there is more to say than usual
}

// TargetOf is for a call in the module at dir, which messages call label.
func TargetOf(c require.Call, dir, label string) Target {
	source := strings.ReplaceAll(c.Source.Source, `\`, "/")
	switch {
	case addr.IsLocal(source):
		return Target{Dir: fsutil.Abs(dir, source), Label: path.Join(label, source), Where: c.Where}
	case filepath.IsAbs(c.Source.Source):
		return Target{Dir: c.Source.Source, Label: c.Source.Source, Where: c.Where}
	}
	label = strings.TrimSuffix(secret.InURLs(c.Source.Source)+"@"+c.Version, "@")
	return Target{Ref: engine.ModuleRef{Source: c.Source.Source, Version: c.Version}, Label: label, Where: c.Where}
}

// Module is a called module.
type Module struct {
	*summary.Module
	Set *require.Set
	// Called holds, by call, the modules that Reach has followed it to.
	Called map[string]Module
}

// Targets are those of one configuration, by call.
type Targets map[string]Target

// Reached is the modules below one configuration.
type Reached struct {
	All    []Module
	Called map[string]Module
}

// Tree reads modules for one run, each of them once.
type Tree struct {
	engine     *engine.Engine
	projectDir string
	refresh    bool

	modules map[string]Module
	dirs    map[engine.ModuleRef]string
	bundles map[string]bundle

	kept Places
	// places is kept.Locked with what this run has added. Originals has the user's folder for each that an app has copied.
	places, originals map[string]string

	tracing sync.Mutex
	traced  map[*summary.Module]*trace.Module
}

// New makes a tree. Refresh says that sources which can move, such as a git branch, are downloaded anew.
func New(e *engine.Engine, projectDir string, refresh bool) *Tree {
	return &Tree{
		engine:     e,
		projectDir: projectDir,
		refresh:    refresh,
		modules:    map[string]Module{},
		dirs:       map[engine.ModuleRef]string{},
		bundles:    map[string]bundle{},
		kept:       Places{InState: func(string, string) string { return "" }},
		places:     map[string]string{},
		originals:  map[string]string{},
		traced:     map[*summary.Module]*trace.Module{},
	}
}

// Reach returns every module that each list of targets leads to. Those that are not cached are downloaded together.
func (t *Tree) Reach(ctx context.Context, lists []Targets) ([]Reached, error) {
	for {
		reached := make([]Reached, len(lists))
		pending := map[engine.ModuleRef]bool{}
		var errs []error
		for i, targets := range lists {
			w := walk{tree: t, pending: pending, seen: map[string]bool{}}
			called := map[string]Module{}
			for _, call := range slices.Sorted(maps.Keys(targets)) {
				errs = append(errs, w.visit(targets[call], call, called))
			}
			reached[i] = Reached{All: w.found, Called: called}
		}
		if err := errors.Join(errs...); err != nil || len(pending) == 0 {
			return reached, err
		}
		if err := t.download(ctx, pending); err != nil {
			return nil, err
		}
	}
}

// Module reads one called module, downloading it if need be.
func (t *Tree) Module(ctx context.Context, target Target) (Module, error) {
	if t.dirOf(target) == "" {
		if err := t.download(ctx, map[engine.ModuleRef]bool{target.Ref: true}); err != nil {
			return Module{}, err
		}
	}
	return t.load(target)
}

func (t *Tree) load(target Target) (m Module, err error) {
	dir := t.dirOf(target)
	if m, loaded := t.modules[dir]; loaded {
		return m, nil
	}
	if !fsutil.IsDir(dir) {
		return m, diag.Errorf(target.Where, "the module folder %s does not exist", target.Label).
			WithFix("%s", cmp.Or(target.Fix, "correct the module's source"))
	}
	if m.Module, err = summary.Load(summary.Files(dir, target.Label, t.engine.Tofu)); err != nil {
		return m, err
	}
	if m.Set, err = require.FromFolder(m.Module, require.ChildModule, require.Engine{Tofu: t.engine.Tofu}); err != nil {
		return m, err
	}
	m.Called = map[string]Module{}
	t.modules[dir] = m
	return m, nil
}

type walk struct {
	tree    *Tree
	pending map[engine.ModuleRef]bool
	seen    map[string]bool
	found   []Module
}

// visit enters the module in called, under the name of its call.
func (w *walk) visit(target Target, name string, called map[string]Module) error {
	dir := w.tree.dirOf(target)
	if dir == "" {
		w.pending[target.Ref] = true
		return nil
	}
	m, err := w.tree.load(target)
	if err != nil {
		return err
	}
	called[name] = m
	if w.seen[dir] {
		return nil
	}
	w.seen[dir] = true
	w.found = append(w.found, m)
	var errs []error
	for _, call := range m.Set.Calls {
		if call.Computed {
			w.tree.engine.Log.Report(call.Unevaluated())
		} else if err := w.tree.checkCopied(call, dir); err != nil {
			errs = append(errs, err)
		} else {
			errs = append(errs, w.visit(TargetOf(call, dir, target.Label), call.Name, m.Called))
		}
	}
	return errors.Join(errs...)
}

// checkCopied refuses a call, in a folder that a CDKTF app has copied, of a module that the app has left behind.
func (t *Tree) checkCopied(call require.Call, dir string) error {
	wanted := TargetOf(call, dir, "").Dir
	original := TargetOf(call, t.originalOf(dir), "").Dir
	if wanted == original || fsutil.IsDir(wanted) || !fsutil.IsDir(original) {
		return nil
	}
	return diag.Errorf(call.Where, "CDKTF has not copied %s, which this module calls", fsutil.Show(t.projectDir, original)).
		WithFix("add it to %q in %s, and read the next plan: path.module then changes once", project.ModulesKey, project.FileName)
}
