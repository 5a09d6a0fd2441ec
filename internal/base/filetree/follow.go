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
func (l Listing) followed() (files []Entry, ok bool) {
	budget := 20_000 + 20*len(l.Entries)
	// The walk passes over what it cannot read, which List has reported.
	// Direct is the same file's path without the links on the way, which are slow to resolve again for each link below.
	var walk func(name, direct string, parents []fs.FileInfo)
	walk = func(name, direct string, parents []fs.FileInfo) {
		budget--
		source := filepath.Join(l.base, name)
		info, err := os.Stat(source)
		switch {
		case err != nil || budget < 0 || slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
		case info.Mode().IsRegular():
			files = append(files, Entry{Name: name, Source: source, Perm: info.Mode().Perm(), Size: info.Size()})
		case info.IsDir():
			children, _ := os.ReadDir(direct)
			for _, child := range children {
				inner := path.Join(name, child.Name())
				asked := filepath.Join(source, child.Name())
				next := filepath.Join(direct, child.Name())
				if IsLink(next, child.Type()) {
					asked = next
					next, _ = Resolve(next) // one that leads nowhere ends at its Stat
				}
				if l.skip == nil || !l.skip(inner, asked) {
					walk(inner, next, append(parents, info))
				}
			}
		}
	}
	for _, name := range l.names {
		walk(name, filepath.Join(l.base, name), nil)
	}
	return files, budget >= 0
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
