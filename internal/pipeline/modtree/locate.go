package modtree

import (
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/draft"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Located is a stack whose local modules have been found, and brought along where they must be.
type Located struct {
	draft.Draft
	Set *require.Set
	// targets are those of the stack's own calls, by name.
	targets map[string]Target
}

// Locate finds the modules of each draft, given its set.
func (t *Tree) Locate(drafts []draft.Draft, sets []*require.Set, p *project.Project) (Children, error) {
	all := make([]Located, len(drafts))
	var errs []error
	for i, d := range drafts {
		d.Stack = d.Editable(grammar.Module)
		all[i] = Located{Draft: d, Set: sets[i], targets: map[string]Target{}}
		bodies := maps.Collect(d.Doc.Get(grammar.Module).Members())
		var bundles []bundle
		for _, c := range sets[i].Calls {
			copied, err := t.locate(all[i], c, bodies[c.Name], p)
			errs = append(errs, diag.Locate(c.Where, err))
			if len(copied.files) > 0 && !slices.ContainsFunc(bundles, func(b bundle) bool { return b.dir == copied.dir }) {
				bundles = append(bundles, copied)
				d.Outgrown = append(d.Outgrown, copied.outgrown...)
			}
		}
		files, err := t.join(bundles)
		errs = append(errs, err)
		d.AddFiles(files)
	}
	return Children{t, all}, errors.Join(errs...)
}

// locate gives a call's body its source, and returns what has to be copied for it.
func (t *Tree) locate(l Located, c require.Call, body *jsondoc.Node, p *project.Project) (bundle, error) {
	var target Target
	var mustCopy bool
	switch {
	case c.Swap != nil && c.Swap.Dir != "":
		dir := filepath.Join(c.Swap.Dir, c.Source.Subdir)
		target = t.folderTarget(dir, c)
		mustCopy = l.IsModule()
		body.Set("source", jsondoc.NewString(sourceFrom(l.Folder, dir)))
	case c.Source.IsRegistry():
		target = TargetOf(c, "", "")
		body.Set("source", jsondoc.NewString(c.Source.Source))
	case addr.IsLocal(c.Source.Source):
		target, mustCopy = t.findLocal(l.Draft, c)
		t.adoptCDKTFs(l, c.Source.Source, p)
		if mustCopy && p.LocalModules == project.ReferenceModules && l.Kind != stack.FromApp && !l.IsModule() {
			mustCopy = false
			body.Set("source", jsondoc.NewString(sourceFrom(l.Folder, target.Dir)))
			t.warnOfUpload(l)
		}
	default:
		target = TargetOf(c, "", "")
	}
	l.targets[c.Name] = target
	if !mustCopy {
		return bundle{}, nil
	}
	copied, err := t.bundle(target, p, caller{l.Name, c.Name})
	body.Set("source", jsondoc.NewString(copied.source))
	return copied, err
}

func (t *Tree) warnOfUpload(l Located) {
	for _, b := range slices.Concat(l.Set.Backends, l.Set.Beside.Backends) {
		if l.Selected && (b.Type == state.Cloud || b.Type == state.Remote) {
			const message = "stack %s refers to local modules outside its folder, but a remote run uploads that folder alone"
			t.engine.Log.Report(diag.Warningf(b.Origin.Where, message, l.Name).
				WithFix(`set "localModules": "copy", unless the workspace runs locally or has the stack's folder as its working directory`))
		}
	}
}

func (t *Tree) folderTarget(dir string, c require.Call) Target {
	return Target{Call: c, Dir: dir, Label: fsutil.Show(t.projectDir, dir)}
}

// sourceFrom spells a folder as a module's source.
func sourceFrom(folder, dir string) string {
	relative, err := filepath.Rel(fsutil.Resolved(folder), dir) // ".." leads out of where a link has led
	if err != nil {
		return dir
	}
	return addr.AsLocal(filepath.ToSlash(relative))
}

// findLocal says where a relative source starts: beside the stack's own file, in its output folder, or in the project.
func (t *Tree) findLocal(d draft.Draft, c require.Call) (target Target, mustCopy bool) {
	source := strings.ReplaceAll(c.Source.Source, `\`, "/")
	beside := fsutil.Abs(filepath.Dir(d.Source), source)
	fromOutput := fsutil.Abs(d.Folder, source)
	inProject := fsutil.Abs(t.projectDir, source)
	switch included, isIncluded := t.includedModule(d, c); {
	case isIncluded && !fsutil.IsDir(inProject) && !fsutil.IsDir(beside):
		return included, false
	case d.Kind != stack.Plain && filepath.IsLocal(source) && fsutil.IsDir(beside):
		// The app has copied it already.
		return Target{Call: c, Dir: beside, Label: "stack " + d.Name + ": " + strings.TrimPrefix(source, "./")}, false
	case d.Kind == stack.Plain && fsutil.IsDir(beside):
		return t.folderTarget(beside, c), true
	case fsutil.IsDir(fromOutput) && (d.Kind != stack.FromLibrary || !fsutil.IsDir(inProject)):
		// Only a module, which is shipped, needs its own copy.
		return t.folderTarget(fromOutput, c), d.IsModule() && !filepath.IsLocal(source)
	}
	return t.folderTarget(inProject, c), true
}

// includedModule finds the source of a folder that "include" puts in the stack's, and that is not there yet on a first run.
func (t *Tree) includedModule(d draft.Draft, c require.Call) (Target, bool) {
	folder := path.Clean(strings.ReplaceAll(c.Source.Source, `\`, "/"))
	for _, file := range d.Included {
		if rest, inside := strings.CutPrefix(file.Name, folder+"/"); inside && addr.IsLocal(c.Source.Source) {
			return t.folderTarget(filepath.Clean(strings.TrimSuffix(file.Source, filepath.FromSlash(rest))), c), true
		}
	}
	return Target{}, false
}

// Originals returns, for the stack's included files and the folders that its calls lead to, how messages call their sources.
func (l Located) Originals(projectDir string) map[string]string {
	labels := map[string]string{}
	calls := maps.Collect(l.Doc.Get(grammar.Module).Members())
	for _, file := range l.Included {
		labels[file.Name] = fsutil.Show(projectDir, file.Source)
	}
	for name, target := range l.targets {
		if target.Dir != "" {
			labels[path.Clean(calls[name].Get("source").Str())] = target.Label
		}
	}
	return labels
}

// Children is the modules below some stacks.
type Children struct {
	tree   *Tree
	Stacks []Located
}

// Modules returns those of each stack, and of the user's files in it, as far as their revisions are known.
func (c Children) Modules(ctx context.Context, revisions require.Revisions) ([]Reached, error) {
	all := make([]Reached, len(c.Stacks))
	errs := make([]error, len(c.Stacks))
	for i, l := range c.Stacks {
		all[i], errs[i] = c.tree.Reach(ctx, l.Name, c.tree.targetsOf(l), revisions)
		for _, call := range all[i].Unevaluated() {
			c.tree.engine.Log.Report(call.Unevaluated())
		}
	}
	return all, errors.Join(errs...)
}

func (t *Tree) targetsOf(l Located) []Target {
	byName := map[string]Target{}
	for name, body := range l.Doc.Get(grammar.Module).Members() {
		if target, isLocated := l.targets[name]; isLocated {
			target.Source.Source = body.Get("source").Str() // which may be a copy's
			target.isWritten = true
			byName[name] = target
		}
	}
	for _, target := range TargetsOf(l.Set.Beside, l.Folder, l.FolderLabel) {
		target.Fix = `a source starts in the stack's folder, also in an included file; ` +
			`list the module's folder under "include" to have it there`
		if included, isIncluded := t.includedModule(l.Draft, target.Call); isIncluded {
			target = included
		}
		byName[target.Name] = target
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Target) int { return strings.Compare(a.Name, b.Name) })
}

// Needs returns what the modules of each stack need, and the calls that were not followed.
func (c Children) Needs(ctx context.Context, revisions require.Revisions) (providers [][]require.Provider, open []require.Remote, _ error) {
	all, err := c.Modules(ctx, revisions)
	for _, reached := range all {
		providers = append(providers, reached.Providers())
		open = append(open, reached.Open...)
	}
	return providers, open, err
}
