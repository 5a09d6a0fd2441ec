package modtree

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Places says where the copies of local modules are in a stack's folder. That is their path.module, which states hold.
// So a copy is named after its content only once, and the lock keeps that name.
type Places struct {
	// Locked is lock.State.Copies.
	Locked map[string]string
	// InState returns the source that a call had in the last output, if the stack's local state may hold it.
	InState func(stack, call string) string
	// Unrecorded says that this run adds nothing to the lock.
	Unrecorded bool
}

// Keeping has the tree give copies their places.
func (t *Tree) Keeping(places Places) *Tree {
	t.kept = places
	maps.Copy(t.places, places.Locked)
	return t
}

const modulesFolder = "assets/module/"

// caller is a call in a stack.
type caller struct{ stack, call string }

// placeOf returns that of a module whose files have a hash, and lie at some path below it.
func (t *Tree) placeOf(dir, hash, below string, by caller) string {
	key := addr.AsLocal(fsutil.Relative(t.projectDir, dir))
	if t.places[key] != "" {
		return t.places[key]
	}
	place := path.Join(modulesFolder+hash, below)
	if held := path.Clean(t.kept.InState(by.stack, by.call)); strings.HasPrefix(held, modulesFolder) {
		place = held
	} else if slices.Contains(slices.Collect(maps.Values(t.kept.Locked)), place) {
		place = path.Join(modulesFolder+strings.ToUpper(fsutil.Key(hash, key)), below) // another module once had these files
	}
	t.places[key] = place
	return place
}

// adoptCDKTFs notes the folder into which a CDKTF app has copied all the project's local modules, if a source leads there.
func (t *Tree) adoptCDKTFs(l Located, source string, p *project.Project) {
	folder := stack.AssetFolder(path.Clean(source) + "/")
	dirs := p.LocalModuleDirs()
	copied := fsutil.Abs(filepath.Dir(l.Source), folder)
	if !strings.HasPrefix(folder, "assets/__cdktf_module_asset") || len(dirs) == 0 || t.originals[copied] != "" {
		return
	}
	t.originals[copied] = fsutil.CommonFolder(dirs)
	if t.places[lock.CDKTFModules] == "" && !t.kept.Unrecorded {
		t.places[lock.CDKTFModules] = folder
	}
	if t.places[lock.CDKTFModules] == folder && !isNamedAfterContent(copied) {
		l.Outgrown = append(l.Outgrown, folder)
	}
}

func isNamedAfterContent(dir string) bool {
	listing, _ := filetree.List(dir, []string{"."}, nil) // copying it says what is wrong
	ours, _ := stack.ModuleHash(listing.Named())
	theirs, _ := filetree.HashOfBytes(filetree.Contents(listing.Named())...)
	return filepath.Base(dir) == ours || filepath.Base(dir) == theirs
}

// Copies returns lock.State.Copies as it is to be. Pruning drops the modules that are gone.
func (c Children) Copies(pruning bool) map[string]string {
	places := maps.Clone(c.tree.places)
	maps.DeleteFunc(places, func(key, _ string) bool {
		return pruning && key != lock.CDKTFModules && !fsutil.IsDir(fsutil.Abs(c.tree.projectDir, key))
	})
	return places
}
