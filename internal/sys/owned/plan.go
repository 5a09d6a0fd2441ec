package owned

import (
	"errors"
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// The things that happen to a file.
const (
	Create = "create"
	Update = "update"
	Delete = "delete"
)

// Change is one path that differs from what it should be.
type Change struct {
	Name   string
	Action string
	Diff   string

	// The path is to hold Data, or else a copy of File.
	Data []byte
	File *filetree.Entry
	// OnlyPermissions says that the copy is there, and needs no more than those.
	OnlyPermissions bool
	// Shared says that the rest of the file is the user's, so that its permissions and a link to it stay.
	Shared bool

	// The plan fills these in: how messages call the path, and the name that something of the user's there is given.
	Path, KeptAs string
	plan         *Plan
}

// ContentOf returns what a path will hold that gets a copy.
func ContentOf(file filetree.Entry) (string, error) {
	switch file.Kind {
	case filetree.Folder:
		return AFolder, nil
	case filetree.Link:
		return linkPrefix + file.Target, nil
	}
	return fsutil.DigestFile(file.Source)
}

// Choices are a run's.
type Choices struct {
	// Force overwrites edits. Check only compares, so that an edit is a difference like any other.
	Force, Check bool
	// Inputs are files that the run read, and so must never replace.
	Inputs []string
}

// Overrules reports whether the run goes on past something that it would otherwise refuse.
func (c Choices) Overrules() bool { return c.Force || c.Check }

// Plan is every change to a folder, worked out before the first is made.
type Plan struct {
	Choices
	Folder  *Folder
	Changes []Change

	errs []error
	// removed holds the names that are deleted, settled those that are dealt with along with all below them,
	// and kept the folders that stay even if they are empty.
	removed, settled, kept map[string]bool
}

// NewPlan returns one with no changes yet.
func NewPlan(folder *Folder, choices Choices) *Plan {
	return &Plan{Choices: choices, Folder: folder, removed: map[string]bool{}, settled: map[string]bool{}, kept: map[string]bool{}}
}

// Fail notes a reason why the plan must not be carried out. Planning goes on, so that one run reports them all. Nil is none.
func (p *Plan) Fail(err error) {
	if err != nil {
		p.errs = append(p.errs, err)
	}
}

// Err returns those reasons.
func (p *Plan) Err() error { return errors.Join(p.errs...) }

// Bookkeeping returns a write for Commit that is not listed among the changes.
func (p *Plan) Bookkeeping(name string, data []byte) Change {
	return Change{Name: name, Action: Create, Data: data, Path: p.Folder.Label(name), plan: p}
}

// Add plans a change to something that is ours.
func (p *Plan) Add(c Change) {
	c.Path = p.Folder.Label(c.Name)
	c.plan = p
	switch {
	case c.Action == Create || !p.isInput(c.Name):
		p.Changes = append(p.Changes, c)
	case c.Action == Update:
		p.Fail(diag.Errorf(c.Path, "is an input of this run, and also where its output would go").
			WithFix("choose another output folder, or move that file"))
	}
}

func (p *Plan) isInput(name string) bool {
	return slices.ContainsFunc(p.Inputs, func(input string) bool {
		if filepath.Base(input) != path.Base(name) {
			return false
		}
		target, _ := os.Lstat(p.Folder.Abs(name))
		info, _ := os.Stat(input)
		return os.SameFile(info, target)
	})
}

// Put plans a change to something of any standing. Only Force discards an edit, and even then what was never ours is only renamed,
// to keptAs. A refusal is for the caller to give a fix, and to pass to Fail.
func (p *Plan) Put(c Change, standing Standing) (keptAs string, refusal *diag.Diagnostic) {
	switch {
	case standing == Edited && !p.Overrules():
		return "", diag.Errorf(p.Folder.Label(c.Name), "was edited after tfsynth wrote it; nothing was changed")
	case standing == Foreign && !p.Overrules():
		return "", diag.Errorf(p.Folder.Label(c.Name), "is in the way, and tfsynth did not write it; nothing was changed")
	case standing == Foreign:
		return p.SetAside(c), nil
	}
	p.Add(c)
	return "", nil
}

// SetAside plans a change that first renames what is there, and returns its new name.
func (p *Plan) SetAside(c Change) (keptAs string) {
	c.KeptAs = path.Join(path.Dir(c.Name), filepath.Base(SpareName(p.Folder.Abs(c.Name))))
	p.Settle(c.Name)
	p.Add(c)
	return c.KeptAs
}

// Rewrite returns the change from one text to another, of which nil is no file. A check gets to see the difference.
func (p *Plan) Rewrite(name string, before, after []byte) Change {
	c := Change{Name: name, Action: Update, Data: after}
	switch {
	case before == nil:
		c.Action = Create
	case after == nil:
		c.Action = Delete
	}
	if p.Check && before != nil {
		c.Diff = Diff(p.Folder.Label(name), before, after)
	}
	return c
}

// Remove plans to delete something of ours, once. A folder goes only if it is empty by then.
func (p *Plan) Remove(name string) {
	if !p.removed[name] {
		p.removed[name] = true
		p.Settle(name)
		p.Add(Change{Name: name, Action: Delete})
	}
}

// Removes reports whether Remove was called for a name.
func (p *Plan) Removes(name string) bool { return p.removed[name] }

// Settle says that a name and all below it are dealt with, and so are no Leftovers.
func (p *Plan) Settle(name string) { p.settled[name] = true }

// KeepFolder has a folder stay when its last file is deleted.
func (p *Plan) KeepFolder(name string) { p.kept[name] = true }

// Leftovers yields each name that is still there, of the claims on what is no longer wanted, with what it holds. The deepest come first.
func (p *Plan) Leftovers(unwanted Claims) iter.Seq2[string, string] {
	return func(yield func(name, held string) bool) {
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(unwanted))) {
			if p.isSettled(name) {
				continue
			}
			held, err := p.Folder.Holding(name)
			if err == nil && held != Nothing && !yield(name, held) {
				return
			}
		}
	}
}

func (p *Plan) isSettled(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if p.settled[name] {
			return true
		}
	}
	return false
}
