// Package preview makes a copy of a stack in which what it reads of other stacks is as their plans will leave it.
// The engine plans that copy as it will plan the stack once those are applied, apart from the values that only applying gives.
// A copy may have other versions instead, and is then planned as the stack will be after an upgrade.
package preview

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/command/deploy/backend"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/modulecache"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// ownFolder holds what the copy has beside the stack's files.
const ownFolder = ".tfsynth"

// Copy returns the stack with a session in the copy, and what removes that.
func Copy(co *checkout.Checkout, f backend.Folder, reads []Read) (_ backend.Folder, remove func(), err error) {
	c, err := newCopier(co, f.Stack)
	if err != nil {
		return f, c.remove, err
	}
	c.reads = reads
	data, err := f.Data.Twin(c.ownData())
	f.Session = f.Session.In(c.dir, data)
	f.IsCopy = true
	return f, c.remove, errors.Join(
		err,
		c.linkData(),
		c.respell(f.Folder, data),
		write(c.dir, emptyStateFile, []byte(emptyState)),
		write(c.dir, settingsFile, append(sensitiveOutputs(f.Stack, reads), unencryptedReads(f.Stack, reads, co.Engine.Env)...)),
	)
}

// Versions is what an upgrade changes in a stack's folder.
type Versions struct {
	Files     map[string][]byte
	Providers lock.Entries
	Modules   modulecache.Calls
}

// CopyWith is Copy for other versions. It runs init there.
func CopyWith(ctx context.Context, co *checkout.Checkout, f backend.Folder, v Versions) (_ backend.Folder, remove func(), err error) {
	c, err := newCopier(co, f.Stack)
	if err != nil {
		return f, c.remove, err
	}
	for name, content := range v.Files {
		if err := write(c.dir, name, content); err != nil {
			return f, c.remove, err
		}
	}
	data := engine.Data(cmp.Or(c.dataInside(), c.ownData()))
	f.Session = f.Session.In(c.dir, data)
	f.IsCopy = true
	if err := f.InitialiseCopy(ctx, f.Session, v.Providers, v.Modules); err != nil {
		return f, c.remove, err
	}
	return f, c.remove, c.respell(c.dir, data)
}

type copier struct {
	stack *target.Stack
	dir   string
	reads []Read
	tofu  bool
	// edited has where the engine is to find each module, by its own folder.
	edited map[string]string
}

// newCopier copies the stack's files but for its data folder. Providers that pack a folder do not follow links, and some write beside it.
func newCopier(co *checkout.Checkout, s *target.Stack) (c copier, err error) {
	const shareFrom = 1 << 20
	c = copier{stack: s, tofu: co.Engine.Tofu, edited: map[string]string{}}
	if c.dir, err = co.Records().FolderBeside(s.Name); err != nil {
		return c, err
	}
	listing, err := filetree.List(s.Folder, []string{"."}, func(name, source string) bool {
		return source == string(s.Data) || name == ".gitignore"
	})
	if err != nil {
		return c, err
	}
	entries := slices.DeleteFunc(listing.Entries, func(e filetree.Entry) bool { return e.Name == "." })
	return c, filetree.Copy(c.dir, entries, shareFrom)
}

func (c copier) remove() { _ = os.RemoveAll(c.dir) }

func (c copier) ownData() string { return filepath.Join(c.dir, ownFolder, "data") }

// dataInside returns the place in the copy that the stack's data folder has in its own, or "" if that is elsewhere.
func (c copier) dataInside() string {
	if data := string(c.stack.Data); fsutil.Contains(c.stack.Folder, data) {
		return fsutil.Abs(c.dir, fsutil.Show(c.stack.Folder, data))
	}
	return ""
}

func (c copier) linkData() error {
	if c.dataInside() == "" {
		return nil
	}
	return os.Symlink(string(c.stack.Data), c.dataInside())
}

// respell edits the configuration that is in a folder into the copy, and the modules of a data folder where they need it.
// One that was installed for the copy alone stays as it is, or its absolute paths would lead to the files of another version.
func (c copier) respell(from string, data engine.Data) error {
	err := data.MoveModules(func(spelt string) (string, error) {
		if source := fsutil.Abs(from, spelt); !fsutil.Contains(string(data), source) {
			return c.module(source, spelt)
		}
		return spelt, nil
	})
	if err != nil {
		return err
	}
	return c.edit(from, c.dir, c.substitution("."))
}

// substitution keeps a module from noticing that it is planned elsewhere. Spelt is its path.module.
func (c copier) substitution(spelt string) expr.Substitution {
	quoted := func(text string) string { return expr.String(filepath.ToSlash(text)).Source() }
	s := expr.Substitution{
		References: map[string]string{"path.cwd": quoted(c.stack.Folder)},
		Calls:      map[string][2]string{"abspath": {"replace(", ", " + quoted(filepath.Base(c.dir)) + ", " + quoted(c.stack.Name) + ")"}},
	}
	if spelt != "." {
		s.References["path.module"] = quoted(spelt)
	}
	return s
}

// module returns the folder of an edited copy if a module needs one. That has only its configuration.
func (c copier) module(source, spelt string) (string, error) {
	if c.edited[source] != "" {
		return c.edited[source], nil
	}
	files := summary.Files(source, "", c.tofu)
	if len(readsIn(c.reads, source)) == 0 && !summary.Mention(files, "path.cwd") && !summary.Mention(files, "abspath") {
		return spelt, nil
	}
	c.edited[source] = path.Join(ownFolder, strconv.Itoa(len(c.edited)), filepath.Base(source))
	return c.edited[source], c.edit(source, fsutil.Abs(c.dir, c.edited[source]), c.substitution(spelt))
}

// edit writes the configuration of the module in source into dir, with a stand-in for each of its reads.
func (c copier) edit(source, dir string, s expr.Substitution) error {
	added := standIns(readsIn(c.reads, source))
	maps.Copy(s.References, added.references)
	errs := []error{write(dir, localsFile, added.locals), write(dir, overridesFile, added.overrides)}
	for _, file := range summary.Files(source, "", c.tofu) {
		errs = append(errs, substitute(file, dir, s, added.inBlocks))
	}
	return errors.Join(errs...)
}

// substitute also takes what changes only inside some blocks, by their addresses.
func substitute(file config.File, dir string, s expr.Substitution, inBlocks map[string]expr.Substitution) error {
	text, err := file.Text()
	if err != nil {
		return err
	}
	in := expr.Substitution.InNative
	if file.IsJSON() {
		in = expr.Substitution.InJSON
	}
	blocks, _ := config.Skim(file, text) // the engine says what is wrong
	for _, b := range slices.Backward(blocks) {
		if inside, changes := inBlocks[b.Address()]; changes {
			start, end := b.Written.Range()
			text = slices.Concat(text[:start], in(inside, text[start:end]), text[end:])
		}
	}
	return write(dir, file.Name, in(s, text))
}

// write never goes through a link, which may lead to the original.
func write(dir, name string, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	_ = os.Remove(filepath.Join(dir, name))
	return fsutil.Replace(filepath.Join(dir, name), data, 0o600, false)
}
