// Package modtree follows module calls: to learn which providers they need, and to copy local ones along.
package modtree

import (
	"cmp"
	"context"
	"path"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/modulecache"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// Target is a call, and where its module is.
type Target struct {
	require.Call
	// Dir is empty for a module that has to be downloaded.
	Dir   string
	Label string // how messages call the module's folder
	Fix   string // for a folder that does not exist, if there is more to say than usual
	// isWritten is as in require.Remote.
	isWritten bool
}

// TargetOf is for a call in the module at dir, which messages call label.
func TargetOf(c require.Call, dir, label string) Target {
	source := strings.ReplaceAll(c.Source.Source, `\`, "/")
	if addr.IsLocal(source) {
		return Target{Call: c, Dir: fsutil.Abs(dir, source), Label: path.Join(label, source)}
	}
	whole, _ := c.Source.Split()
	if folder := c.Source.Path(); folder != "" && !isArchive(whole.Path()) {
		return Target{Call: c, Dir: folder, Label: folder}
	}
	return Target{Call: c, Label: secret.InURLs(c.Source.Source)}
}

func isArchive(source string) bool {
	file, _, _ := strings.Cut(source, "?")
	return fsutil.Exists(file) && !fsutil.IsDir(file)
}

// TargetsOf returns those of the calls in a folder that can be followed.
func TargetsOf(set *require.Set, dir, label string) (targets []Target) {
	for _, call := range set.Calls {
		if !call.Computed {
			targets = append(targets, TargetOf(call, dir, label))
		}
	}
	return targets
}

// Module is a called module.
type Module struct {
	*summary.Module
	Set *require.Set
	// Called holds, by call, the modules that Reach has followed it to.
	Called map[string]Module

	// identity is the same for two that have the same folders, at every depth.
	identity string
}

// Tree reads modules for one run, each of them once.
type Tree struct {
	engine     *engine.Engine
	projectDir string
	packages   *modulecache.Cache

	// modules have no Called. Settled ones do, and nothing below them is remote.
	modules, settled map[string]Module
	bundles          map[string]bundle

	kept Places
	// places is kept.Locked with what this run has added. Originals has the user's folder for each that an app has copied.
	places, originals map[string]string

	tracing sync.Mutex
	traced  map[string]*trace.Module
}

// New makes a tree.
func New(e *engine.Engine, packages *modulecache.Cache, projectDir string) *Tree {
	return &Tree{
		engine:     e,
		projectDir: projectDir,
		packages:   packages,
		modules:    map[string]Module{},
		settled:    map[string]Module{},
		bundles:    map[string]bundle{},
		kept:       Places{InState: func(string, string) string { return "" }},
		places:     map[string]string{},
		originals:  map[string]string{},
		traced:     map[string]*trace.Module{},
	}
}

// Module reads one called module, and none below it. A remote one needs a revision.
func (t *Tree) Module(ctx context.Context, target Target, revision lock.Revision) (m Module, err error) {
	if target.Dir == "" {
		if target, _, err = t.inPackage(ctx, target, revision); err != nil {
			return m, err
		}
	}
	return t.load(target)
}

// inPackage returns a remote target with its folder.
func (t *Tree) inPackage(ctx context.Context, target Target, revision lock.Revision) (Target, *modulecache.Package, error) {
	p, err := t.packages.Get(ctx, target.Source, revision)
	if err == nil {
		target.Dir, err = p.Folder(target.Source)
	}
	target.Label = strings.TrimSuffix(target.Label+"@"+revision.Version.String(), "@")
	return target, &p, diag.Locate(target.Where, err)
}

func (t *Tree) load(target Target) (m Module, err error) {
	dir := target.Dir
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
	t.modules[dir] = m
	return m, nil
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
