package fsutil

import (
	"cmp"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
)

// Exists reports whether there is anything at path, following links.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsDir reports whether path is a folder, following links.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Show is how messages spell path: relative to base where it lies inside.
func Show(base, path string) string {
	if rel := inside(base, path); rel != "" {
		return filepath.ToSlash(rel)
	}
	return path
}

// Abs resolves path against base.
func Abs(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, filepath.FromSlash(path))
}

// Real returns a folder's absolute path with links resolved. An empty one is the current folder.
func Real(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filetree.Resolve(dir)
}

// Resolved returns an absolute path with the links resolved in as much of it as exists.
func Resolved(path string) string {
	if resolved, err := filetree.Resolve(path); err == nil || path == filepath.Dir(path) {
		return cmp.Or(resolved, path)
	}
	return filepath.Join(Resolved(filepath.Dir(path)), filepath.Base(path))
}

// Contains reports whether child is parent, or lies in it.
func Contains(parent, child string) bool { return inside(parent, child) != "" }

// inside spells child from parent, and is "" if it lies elsewhere.
func inside(parent, child string) string {
	if rel, err := filepath.Rel(parent, child); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	start := child[:min(len(parent), len(child))]
	if start != parent && strings.EqualFold(start, parent) && IgnoresCase(parent) {
		return inside(parent, parent+child[len(parent):])
	}
	return ""
}

// IgnoresCase reports whether the disk that a path is on, or would be, takes Prod and prod for one name, as most do on macOS and Windows.
func IgnoresCase(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		name := filepath.Base(path)
		otherwise := strings.ToUpper(name)
		if otherwise == name {
			otherwise = strings.ToLower(name)
		}
		if info, err := os.Stat(path); err == nil && otherwise != name {
			twin, err := os.Stat(filepath.Join(filepath.Dir(path), otherwise))
			return err == nil && os.SameFile(info, twin)
		}
	}
	return false
}

// CommonFolder returns the deepest folder that contains each of some.
func CommonFolder(dirs []string) string {
	common := dirs[0]
	for _, dir := range dirs {
		for !Contains(common, dir) && common != filepath.Dir(common) {
			common = filepath.Dir(common)
		}
	}
	return common
}

// Relative spells path from base, also where it lies outside.
func Relative(base, path string) string {
	if relative, err := filepath.Rel(base, path); err == nil {
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(path)
}

// Above returns the nearest folder at or above dir in which stat finds a name, or "". Stat says whether links are followed.
func Above(dir, name string, stat func(string) (fs.FileInfo, error)) string {
	if _, err := stat(filepath.Join(dir, name)); err == nil {
		return dir
	}
	if dir == filepath.Dir(dir) {
		return ""
	}
	return Above(filepath.Dir(dir), name, stat)
}

// Subfolders returns the names of the folders in dir, which need not exist. Links are left out.
func Subfolders(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Glob returns the slash-separated names below dir that match a valid pattern. Dir itself is never taken for one.
func Glob(dir, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	return names
}

// Head returns as much of a file as holds its header, and nothing if it cannot be read.
func Head(path string) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, 1024))
	return head
}

// Walk yields dir and all that is below it. It passes over what cannot be read, and the folders below dir that skip picks.
func Walk(dir string, skip func(path, name string) bool) iter.Seq2[string, fs.DirEntry] {
	return func(yield func(string, fs.DirEntry) bool) {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil, path != dir && entry.IsDir() && skip(path, entry.Name()):
				return fs.SkipDir
			case !yield(path, entry):
				return fs.SkipAll
			}
			return nil
		})
	}
}
