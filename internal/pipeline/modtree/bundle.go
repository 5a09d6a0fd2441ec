package modtree

import (
	"path"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// bundle is the copy of a local module.
type bundle struct {
	dir    string
	source string // for the call
	files  []stack.File
	// outgrown has the asset folder that it lies in, if that is no longer named after what it holds.
	outgrown []string
}

// bundle gathers a local module with the local modules that it calls, keeping their places relative to each other.
func (t *Tree) bundle(target Target, p *project.Project, by caller) (bundle, error) {
	if b, ok := t.bundles[target.Dir]; ok {
		return b, nil
	}
	dirs, err := t.localClosure(target, nil)
	if err != nil {
		return bundle{}, err
	}
	root := fsutil.CommonFolder(dirs)
	mirrors := p.LocalModules == project.MirrorModules && fsutil.Contains(p.Dir, root) && !slices.Contains(dirs, p.Dir)
	if mirrors {
		root = p.Dir
	}
	listing, err := t.list(root, dirs, p)
	if err != nil {
		return bundle{}, err
	}
	below := fsutil.Show(root, target.Dir)
	b := bundle{dir: target.Dir}
	place := below
	if !mirrors {
		hash, err := stack.ModuleHash(listing.Named())
		if err != nil {
			return bundle{}, err
		}
		place = t.placeOf(target.Dir, hash, below, by)
		if place != path.Join(modulesFolder+hash, below) {
			b.outgrown = []string{stack.AssetFolder(place + "/")}
		}
	}
	b.source = "./" + place
	folder := path.Join(place, fsutil.Relative(target.Dir, root))
	if path.Join(folder, below) == place && (mirrors || stack.AssetFolder(folder+"/") != "") {
		b.files = filetree.Below(folder, listing.Copyable())
	} else if b.files, err = t.layOut(target, place, p, nil); err != nil {
		return bundle{}, err
	}
	t.bundles[target.Dir] = b
	return b, nil
}

func (t *Tree) list(root string, dirs []string, p *project.Project) (filetree.Listing, error) {
	names := make([]string, len(dirs))
	for i, dir := range dirs {
		names[i] = fsutil.Show(root, dir)
	}
	return stack.Gather(root, names, stack.NeverCopied(p.Path(p.Output)), p.Label, t.engine.Log.Report)
}

// layOut copies each module to where its caller looks for it. That is for one which has kept its place, but calls others than it did.
func (t *Tree) layOut(target Target, place string, p *project.Project, callers []string) ([]stack.File, error) {
	if !strings.HasPrefix(place, "assets/") {
		return nil, diag.Errorf(target.Where, "%s lies too far from the module that calls it to be copied beside that", target.Label).
			WithFix(anotherPlace)
	}
	listing, err := t.list(target.Dir, []string{target.Dir}, p)
	if err != nil {
		return nil, err
	}
	files := filetree.Below(place, listing.Copyable())
	callers = append(slices.Clip(callers), target.Dir)
	for _, call := range t.modules[target.Dir].Set.Calls {
		inner := TargetOf(call, target.Dir, target.Label)
		if call.Computed || !addr.IsLocal(call.Source.Source) || slices.Contains(callers, inner.Dir) {
			continue
		}
		more, err := t.layOut(inner, path.Join(place, call.Source.Source), p, callers)
		if err != nil {
			return nil, err
		}
		files = append(files, more...)
	}
	return files, nil
}

const anotherPlace = `delete the module's line under "copies" in ` + lock.OwnFile +
	", and read the next plan: its path.module then changes once"

// join returns the files of some bundles. Modules that were alike when they got their place may differ by now.
func (t *Tree) join(bundles []bundle) ([]stack.File, error) {
	var files []stack.File
	sources := map[string]string{}
	for _, b := range bundles {
		for _, file := range b.files {
			other, taken := sources[file.Name]
			if taken && other != file.Source && file.Kind == filetree.File && !fsutil.SameContent(other, file.Source) {
				return nil, diag.Errorf("", "%s and %s would both be copied to %s",
					fsutil.Show(t.projectDir, other), fsutil.Show(t.projectDir, file.Source), file.Name).WithFix(anotherPlace)
			}
			sources[file.Name] = file.Source
			files = append(files, file)
		}
	}
	return files, nil
}

// LocalClosure returns the folder of a local module, and those of the local modules that it calls.
func (t *Tree) LocalClosure(target Target) ([]string, error) { return t.localClosure(target, nil) }

func (t *Tree) localClosure(target Target, dirs []string) ([]string, error) {
	if slices.Contains(dirs, target.Dir) {
		return dirs, nil
	}
	m, err := t.load(target)
	if err != nil {
		return nil, err
	}
	dirs = append(dirs, target.Dir)
	for _, inner := range m.Set.Calls {
		if !inner.Computed && addr.IsLocal(inner.Source.Source) {
			if dirs, err = t.localClosure(TargetOf(inner, target.Dir, target.Label), dirs); err != nil {
				return nil, err
			}
		}
	}
	return dirs, nil
}
