// Package filetree lists files so that a copy can be like its source: with its permissions, its empty folders,
// and the links that stay inside it.
package filetree

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Kind is what an entry is.
type Kind uint8

// The kinds.
const (
	File Kind = iota
	Folder
	Link
)

// Entry is something to copy. A folder has an entry only if its files do not imply it: if it is empty, or not open to all.
type Entry struct {
	Name   string // slash-separated, and relative
	Kind   Kind
	Source string
	Perm   fs.FileMode
	Size   int64
	// Target is where a link leads, from its own folder.
	Target string
}

// Skip is asked about each file and folder below those that were named.
type Skip func(name, path string) bool

// Listing is a tree, each folder before what it holds.
type Listing struct {
	Entries []Entry
	// Dangling are the links that lead nowhere, apart from editors' locks.
	Dangling []string

	base  string
	names []string
	skip  Skip
}

// List returns what some names in base hold. A link to something that is listed stays a link. Any other is followed,
// once, so the listing is never larger than what lies on disk.
func List(base string, names []string, skip Skip) (Listing, error) {
	names = slices.SortedFunc(slices.Values(names), compareNames)
	l := &lister{Listing: Listing{base: base, names: names, skip: skip}, named: map[string]string{}, listed: map[string]bool{}}
	for _, name := range names {
		if err := l.root(name); err != nil {
			return Listing{}, err
		}
	}
	// Links come last, when all that they may lead to has its name.
	for i := 0; i < len(l.links); i++ {
		if err := l.link(l.links[i]); err != nil {
			return Listing{}, err
		}
	}
	slices.SortFunc(l.Entries, func(a, b Entry) int { return compareNames(a.Name, b.Name) })
	l.dropImpliedFolders()
	return l.Listing, nil
}

// compareNames gives the order of a walk.
func compareNames(a, b string) int {
	key := func(name string) string {
		if name == "." {
			return ""
		}
		return strings.ReplaceAll(name, "/", "\x00")
	}
	return strings.Compare(key(a), key(b))
}

type lister struct {
	Listing
	named  map[string]string // by real path
	listed map[string]bool   // by name: true with all that it holds, false for a folder on the way to a name
	links  []Entry
}

func (l *lister) root(name string) error {
	for above := name; ; above = path.Dir(above) {
		if l.listed[above] {
			return nil
		}
		if above == "." {
			break
		}
	}
	for above := path.Dir(name); above != "."; above = path.Dir(above) {
		if _, seen := l.listed[above]; seen {
			break
		}
		source := filepath.Join(l.base, above)
		info, err := os.Stat(source)
		if err != nil {
			return err
		}
		l.listed[above] = false
		l.Entries = append(l.Entries, Entry{Name: above, Kind: Folder, Source: source, Perm: info.Mode().Perm()})
	}
	l.listed[name] = true
	source, err := filepath.Abs(filepath.Join(l.base, name))
	if err != nil {
		return err
	}
	resolved, err := Resolve(source)
	if err != nil {
		return err
	}
	return l.add(name, source, resolved)
}

func (l *lister) add(name, source, resolved string) error {
	info, err := os.Stat(resolved)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return err // a socket or a pipe has nothing to copy
	}
	l.named[resolved] = cmp.Or(l.named[resolved], name)
	if !info.IsDir() {
		l.Entries = append(l.Entries, Entry{Name: name, Source: source, Perm: info.Mode().Perm(), Size: info.Size()})
		return nil
	}
	l.Entries = append(l.Entries, Entry{Name: name, Kind: Folder, Source: source, Perm: info.Mode().Perm()})
	children, err := os.ReadDir(resolved)
	for _, child := range children {
		entry := Entry{Name: path.Join(name, child.Name()), Source: filepath.Join(source, child.Name())}
		inside := filepath.Join(resolved, child.Name())
		switch {
		case err != nil || l.skip != nil && l.skip(entry.Name, entry.Source):
		case IsLink(inside, child.Type()) || child.IsDir() && l.named[inside] != "":
			entry.Target = inside
			l.links = append(l.links, entry)
		default:
			err = l.add(entry.Name, entry.Source, inside)
		}
	}
	return err
}

// link takes an entry whose target is still its own real path.
func (l *lister) link(e Entry) error {
	resolved, err := Resolve(e.Target)
	switch name := l.named[resolved]; {
	case errors.Is(err, fs.ErrPermission):
		return err
	case err != nil:
		if !strings.HasPrefix(path.Base(e.Name), ".#") {
			l.Dangling = append(l.Dangling, e.Source)
		}
		return nil
	case name == "":
		return l.add(e.Name, e.Source, resolved)
	default:
		target, err := filepath.Rel(path.Dir(e.Name), name)
		l.Entries = append(l.Entries, Entry{Name: e.Name, Kind: Link, Source: e.Source, Target: filepath.ToSlash(target)})
		return err
	}
}

func (l *lister) dropImpliedFolders() {
	occupied := map[string]bool{}
	for _, e := range l.Entries {
		if e.Name != "." {
			occupied[path.Dir(e.Name)] = true
		}
	}
	l.Entries = slices.DeleteFunc(l.Entries, func(e Entry) bool { return e.Kind == Folder && occupied[e.Name] && !e.IsPrivate() })
}

// IsPrivate reports whether some users may not read the entry.
func (e Entry) IsPrivate() bool { return e.Kind != Link && e.Perm&0o004 == 0 }

// Below returns entries as they are called from a folder above them.
func Below(folder string, entries []Entry) []Entry {
	moved := slices.Clone(entries)
	for i := range moved {
		moved[i].Name = path.Join(folder, moved[i].Name)
	}
	return moved
}
