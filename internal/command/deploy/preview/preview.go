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
	"time"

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
	"github.com/tfsynth/tfsynth/internal/sys/environ"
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
	c.Reads = reads
	c.data, err = f.Data.Twin(c.ownData())
	f.Session = f.Session.In(c.dir, c.data)
	f.IsCopy = true
	return f, c.remove, errors.Join(err, c.linkData(), c.respell(f.Folder), c.writeSettings(co.Engine.Env))
}

// Versions is what an upgrade changes in a stack's folder.
type Versions struct {
	Files     map[string][]byte
	Providers lock.Entries
	Modules   modulecache.Calls
}

// Given is what copies that are to be compared have alike. Time is what plantimestamp() gives there.
type Given struct {
	Reads []Read
	Time  time.Time
}

// CopyWith is Copy for other versions. It runs init there.
func CopyWith(ctx context.Context, co *checkout.Checkout, f backend.Folder, v Versions, given Given) (backend.Folder, func(), error) {
	c, err := newCopier(co, f.Stack)
	if err != nil {
		return f, c.remove, err
	}
	for name, content := range v.Files {
		if err := write(c.dir, name, content); err != nil {
			return f, c.remove, err
		}
	}
	c.Given = given
	c.data = engine.Data(cmp.Or(c.dataInside(), c.ownData()))
	f.Session = f.Session.In(c.dir, c.data)
	f.IsCopy = true
	if err := f.InitialiseCopy(ctx, f.Session, v.Providers, v.Modules); err != nil {
		return f, c.remove, err
	}
	return f, c.remove, errors.Join(c.respell(c.dir), c.writeSettings(co.Engine.Env))
}

type copier struct {
	stack *target.Stack
	dir   string
	data  engine.Data
	Given
	tofu bool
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
	entries := slices.DeleteFunc(listing.Copyable(), func(e filetree.Entry) bool { return e.Name == "." })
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
	return fsutil.Link(string(c.stack.Data), c.dataInside())
}

func (c copier) writeSettings(env environ.Vars) error {
	if len(c.Reads) == 0 {
		return nil
	}
	settings := append(sensitiveOutputs(c.stack, c.Reads), unencryptedReads(c.stack, c.Reads, env)...)
	return errors.Join(write(c.dir, emptyStateFile, []byte(emptyState)), write(c.dir, settingsFile, settings))
}

// readsOf returns those of the module in a folder, which may be the copy's.
func (c copier) readsOf(dir string) []Read {
	switch {
	case fsutil.Contains(string(c.data), dir):
		dir = fsutil.Abs(string(c.stack.Data), fsutil.Show(string(c.data), dir))
	case fsutil.Contains(c.dir, dir):
		dir = fsutil.Abs(c.stack.Folder, fsutil.Show(c.dir, dir))
	}
	return readsIn(c.Reads, dir)
}

// respell edits the configuration that is in a folder into the copy, and the modules where they need it.
func (c copier) respell(from string) error {
	err := c.data.MoveModules(func(spelt string) (string, error) { return c.module(fsutil.Abs(from, spelt), spelt) })
	if err != nil {
		return err
	}
	return c.edit(from, c.dir, c.substitution("."))
}

// clock has the substitution for a copy's own time alone.
func (c copier) clock() expr.Substitution {
	s := expr.Substitution{References: map[string]string{}, Calls: map[string][2]string{}}
	if !c.Time.IsZero() {
		s.Calls["plantimestamp"] = [2]string{"element([", ", " + strconv.Quote(c.Time.UTC().Format(time.RFC3339)) + "], 1)"}
	}
	return s
}

// substitution keeps a module from noticing that it is planned elsewhere. Spelt is its path.module.
func (c copier) substitution(spelt string) expr.Substitution {
	quoted := func(text string) string { return expr.String(filepath.ToSlash(text)).Source() }
	s := c.clock()
	s.References["path.cwd"] = quoted(c.stack.Folder)
	s.Calls["abspath"] = [2]string{"replace(", ", " + quoted(filepath.Base(c.dir)) + ", " + quoted(c.stack.Name) + ")"}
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
	isGiven := len(c.readsOf(source)) > 0 || !c.Time.IsZero() && summary.Mention(files, "plantimestamp")
	// One that was installed for the copy alone keeps its place and its paths, which would else lead to the files of another version.
	isInstalled := fsutil.Contains(string(c.data), source)
	switch {
	case isInstalled && isGiven:
		c.edited[source] = spelt
		return spelt, c.edit(source, source, c.clock())
	case isInstalled || !isGiven && !summary.Mention(files, "path.cwd") && !summary.Mention(files, "abspath"):
		return spelt, nil
	}
	c.edited[source] = path.Join(ownFolder, strconv.Itoa(len(c.edited)), filepath.Base(source))
	return c.edited[source], c.edit(source, fsutil.Abs(c.dir, c.edited[source]), c.substitution(spelt))
}

// edit writes the configuration of the module in source into dir, with a stand-in for each of its reads.
func (c copier) edit(source, dir string, s expr.Substitution) error {
	added := standIns(c.readsOf(source))
	maps.Copy(s.References, added.references)
	var errs []error
	for _, file := range summary.Files(source, "", c.tofu) {
		errs = append(errs, substitute(file, dir, s, added.inBlocks))
	}
	// These come last, since dir may be the source.
	errs = append(errs, write(dir, localsFile, added.locals), write(dir, overridesFile, added.overrides))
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
