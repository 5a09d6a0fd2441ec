package modtree

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
	"github.com/tfsynth/tfsynth/pinning"
)

// A cache entry holds the downloaded package, and a file that names the module's folder within it.
const (
	packageFolder = "package"
	subdirFile    = "subdir"
)

func isExact(ref engine.ModuleRef) bool {
	_, err := pinning.ParseVersion(ref.Version)
	return err == nil
}

// entry is where a module is cached. One that can move is the project's own snapshot, so that no other project changes it.
func (t *Tree) entry(ref engine.ModuleRef) string {
	owner := t.projectDir
	if isExact(ref) {
		owner = ""
	}
	return filepath.Join(t.engine.Cache, "modules", fsutil.Key(t.engine.Host(), ref.Source, ref.Version, owner))
}

// dirOf returns a module's folder, or "" if it has yet to be downloaded.
func (t *Tree) dirOf(target Target) string {
	if target.Dir != "" {
		return target.Dir
	}
	ref := target.Ref
	if dir, known := t.dirs[ref]; known || t.refresh && !isExact(ref) {
		return dir
	}
	t.dirs[ref] = moduleIn(t.entry(ref))
	return t.dirs[ref]
}

// Cached returns the folder in which a remote module was read for synthesizing, or "". It downloads nothing.
func (t *Tree) Cached(ref engine.ModuleRef) string { return moduleIn(t.entry(ref)) }

func moduleIn(entry string) string {
	subdir, err := os.ReadFile(filepath.Join(entry, subdirFile))
	if dir := filepath.Join(entry, packageFolder, string(subdir)); err == nil && fsutil.IsDir(dir) {
		return dir
	}
	return ""
}

func (t *Tree) download(ctx context.Context, pending map[engine.ModuleRef]bool) error {
	refs := slices.SortedFunc(maps.Keys(pending), func(a, b engine.ModuleRef) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Version, b.Version))
	})
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = strings.TrimSpace(secret.InURLs(ref.Source) + " " + ref.Version)
	}
	if err := t.engine.Missing(); err != nil {
		return err
	}
	t.engine.Log.Announce("Reading modules %s", strings.Join(names, ", "))
	downloads, err := t.engine.FetchModules(ctx, refs)
	for i, download := range downloads {
		if err == nil {
			t.dirs[refs[i]], err = t.store(refs[i], download)
		}
	}
	return err
}

// store moves a download into the cache in one step, so that other runs see all of it or none.
func (t *Tree) store(ref engine.ModuleRef, download engine.Download) (string, error) {
	fresh := download.Package + "-entry"
	entry := t.entry(ref)
	if err := os.Mkdir(fresh, 0o700); err != nil {
		return "", err
	}
	if err := os.Rename(download.Package, filepath.Join(fresh, packageFolder)); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(fresh, subdirFile), []byte(download.Subdir), 0o600); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(entry), 0o700); err != nil {
		return "", err
	}
	if info, err := os.Lstat(filepath.Join(fresh, packageFolder)); err == nil && info.IsDir() {
		_ = os.RemoveAll(filepath.Join(fresh, packageFolder, ".git")) // its remote URL may hold a credential
	}
	if !isExact(ref) || moduleIn(entry) == "" {
		_ = os.Rename(entry, download.Package+"-stale")
	}
	if os.Rename(fresh, entry) != nil {
		entry = fresh // another run was first; ours serves until this run ends
	}
	return filepath.Join(entry, packageFolder, download.Subdir), nil
}
