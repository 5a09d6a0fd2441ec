// Package preview makes a copy of a stack in which what it reads of other stacks is as their plans will leave it.
// The engine plans that copy as it will plan the stack once those are applied, apart from the values that only applying gives.
package preview

import (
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
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// ownFolder holds what the copy has beside the stack's files.
const ownFolder = ".tfsynth"

// Copy returns the stack with a session in the copy, and what removes that.
func Copy(co *checkout.Checkout, f backend.Folder, reads []Read) (_ backend.Folder, remove func(), err error) {
	dir, err := co.Records().FolderBeside(f.Name)
	remove = func() { _ = os.RemoveAll(dir) }
	if err != nil {
		return f, remove, err
	}
	c := copier{stack: f.Stack, dir: dir, reads: reads, tofu: co.Engine.Tofu, edited: map[string]string{}}
	if err := c.copyFiles(); err != nil {
		return f, remove, err
	}
	data, err := f.Data.WithModulesIn(filepath.Join(dir, ownFolder, "data"), c.module)
	f.Session = f.Session.In(dir, data)
	f.IsCopy = true
	return f, remove, errors.Join(
		err,
		c.edit(f.Folder, dir, c.substitution(".")),
		write(dir, emptyStateFile, []byte(emptyState)),
		write(dir, settingsFile, append(sensitiveOutputs(f.Stack, reads), unencryptedReads(f.Stack, reads, co.Engine.Env)...)),
	)
}

type copier struct {
	stack *target.Stack
	dir   string
	reads []Read
	tofu  bool
	// edited has where the engine is to find each module, by its own folder.
	edited map[string]string
}

// copyFiles links only to the data folder. Providers that pack a folder do not follow links, and some write beside it.
func (c copier) copyFiles() error {
	const shareFrom = 1 << 20
	data := string(c.stack.Data)
	listing, err := filetree.List(c.stack.Folder, []string{"."}, func(name, source string) bool {
		return source == data || name == ".gitignore"
	})
	if err != nil {
		return err
	}
	entries := slices.DeleteFunc(listing.Entries, func(e filetree.Entry) bool { return e.Name == "." })
	if err := filetree.Copy(c.dir, entries, shareFrom); err != nil || !fsutil.Contains(c.stack.Folder, data) {
		return err
	}
	return os.Symlink(data, fsutil.Abs(c.dir, fsutil.Show(c.stack.Folder, data)))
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
func (c copier) module(spelt string) (string, error) {
	source := fsutil.Abs(c.stack.Folder, spelt)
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
