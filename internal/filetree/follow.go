package filetree

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
)

// followed returns the files that a walk of the listed names finds if it follows every link, but for those that lead in a circle.
// Linked packages can make those very many, and the result is then false.
func (l Listing) followed() ([]Entry, bool) {
	f := &follower{skip: l.skip, budget: 20_000 + 20*len(l.Entries)}
	for _, name := range l.names {
		f.walk(name, filepath.Join(l.base, name), nil)
	}
	return f.files, f.budget >= 0
}

type follower struct {
	skip   Skip
	budget int
	files  []Entry
}

// walk passes over what it cannot read, which List has reported.
func (f *follower) walk(name, source string, parents []fs.FileInfo) {
	f.budget--
	info, err := os.Stat(source)
	if err != nil || f.budget < 0 || slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }) {
		return
	}
	if info.Mode().IsRegular() {
		f.files = append(f.files, Entry{Name: name, Source: source, Perm: info.Mode().Perm(), Size: info.Size()})
	}
	if !info.IsDir() {
		return
	}
	children, _ := os.ReadDir(source)
	for _, child := range children {
		childName := path.Join(name, child.Name())
		childSource := filepath.Join(source, child.Name())
		if f.skip == nil || !f.skip(childName, childSource) {
			f.walk(childName, childSource, append(parents, info))
		}
	}
}

// Named returns what a tree's name is made from. Where that is affordable, links count as what they lead to,
// so that the name is the same on a system that has copies in their place.
func (l Listing) Named() []Entry {
	if slices.ContainsFunc(l.Entries, func(e Entry) bool { return e.Kind == Link }) {
		if files, ok := l.followed(); ok {
			return files
		}
	}
	return WithoutFolders(l.Entries)
}

// Copyable returns the entries, or on Windows, where few may make links, copies in their place.
func (l Listing) Copyable() []Entry {
	if runtime.GOOS == "windows" {
		return l.Named()
	}
	return l.Entries
}

// WithoutFolders leaves out what git does not keep.
func WithoutFolders(entries []Entry) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Kind == Folder })
}
