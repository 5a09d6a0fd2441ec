// Package inventory keeps the folder tfsynth.states, which tells a fresh clone where the stacks have their states.
//
// People commit it, so it holds no credentials, and nothing that changes with an ordinary apply. Each stack of each environment has
// a file of its own: two branches conflict only over one stack, and runs in two environments never write the same file.
package inventory

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/gitignore"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// Inventory is the records of one environment.
type Inventory struct {
	// Stacks are by their present names.
	Stacks map[string]Record

	project, dir string
	// earlier has the other names under which a stack has a file. Its record stays under one, as its state does.
	earlier map[string][]string
}

type storedRecord struct {
	owned.Header
	Record
}

// Load reads the records in a folder of the inventory: an environment's, or with no name those of a project that has none.
// NameNow gives the name that a stack has after its renames.
func Load(project, folder string, nameNow func(string) string) (*Inventory, error) {
	inv := &Inventory{
		Stacks:  map[string]Record{},
		project: project,
		dir:     filepath.Join(project, protocol.StatesFolder, folder),
		earlier: map[string][]string{},
	}
	var errs []error
	for _, file := range fsutil.Glob(inv.dir, "*.json") {
		filedAs := strings.TrimSuffix(file, ".json")
		if protocol.BadStackName(filedAs) != "" {
			continue
		}
		record, err := inv.read(filepath.Join(inv.dir, file))
		errs = append(errs, err)
		name := nameNow(filedAs)
		inv.Stacks[name] = inv.Stacks[name].Joined(record)
		if name != filedAs {
			inv.earlier[name] = append(inv.earlier[name], filedAs)
		}
	}
	return inv, errors.Join(errs...)
}

// outputPrefix starts the name of a folder that is no environment's, since those have no dot.
const outputPrefix = "output."

// OrphanedFolders names those of environments that the project does not declare, and if it declares any, the one without a name.
func OrphanedFolders(p *project.Project) []string {
	folders := slices.DeleteFunc(fsutil.Subfolders(p.Path(protocol.StatesFolder)), func(name string) bool {
		return strings.Contains(name, ".") || slices.Contains(p.EnvironmentNames(), name)
	})
	if len(p.Environments) > 0 {
		folders = append(folders, "")
	}
	return folders
}

// FolderFor names the folder of a run's records. Without environments, each output folder has its own, as it has on one machine.
func FolderFor(p *project.Project, e project.Environment, output string) string {
	switch {
	case e.Name != "" || output == p.Path(p.Output):
		return e.Name
	case fsutil.Contains(p.Dir, output):
		return outputPrefix + strings.ReplaceAll(p.Label(output), "/", ".")
	}
	return outputPrefix + filepath.Base(output)
}

// paths are those of a stack's files. The first is to hold its whole record.
func (inv *Inventory) paths(stack string) (paths []string) {
	for _, name := range append(slices.Clone(inv.earlier[stack]), stack) {
		paths = append(paths, filepath.Join(inv.dir, name+".json"))
	}
	return paths
}

// Label is how messages call a stack's file.
func (inv *Inventory) Label(stack string) string {
	return fsutil.Show(inv.project, inv.paths(stack)[0])
}

// read takes no damaged file for an empty one, which would let a changed backend pass.
func (inv *Inventory) read(path string) (Record, error) {
	const fix = "restore it from version control, with the entries of both sides after a merge, or delete it"
	var stored storedRecord
	label := fsutil.Show(inv.project, path)
	file, err := owned.Inventory.Load(path, label, &stored)
	isIncomplete := func(e Entry) bool { return e.Place.IsZero() || e.Workspace == "" }
	switch {
	case err != nil || !file.Exists:
		return Record{}, err
	case file.Unreadable != nil:
		return Record{}, diag.Flatten(file.Unreadable)[0].WithFix(fix)
	case !file.Fits || stored.Format < 1 || len(stored.All()) == 0 || slices.ContainsFunc(stored.All(), isIncomplete):
		return Record{}, diag.Errorf(label, "does not say where the stack's states are").WithFix(fix)
	}
	return stored.withPaths(func(path string) string { return fsutil.Show(inv.project, fsutil.Abs(inv.project, path)) }), nil
}

// withPaths respells those of its local places.
func (r Record) withPaths(spell func(string) string) Record {
	r.States = slices.Clone(r.States)
	for i, e := range r.States {
		if e.Place.Type != state.Local {
			continue
		}
		r.States[i].Place.Settings = maps.Clone(e.Place.Settings)
		for name, path := range e.Place.Settings {
			r.States[i].Place.Settings[name] = spell(path)
		}
	}
	return r
}

// portable makes a path that leaves the project, but not its repository, the same in every clone.
func (inv *Inventory) portable(path string) string {
	if repository := gitignore.RepositoryOf(inv.project); filepath.IsAbs(path) && repository != "" && fsutil.Contains(repository, path) {
		return fsutil.Relative(inv.project, path)
	}
	return path
}

// Put gives a stack a record, and reports whether that has changed a file. A record without entries has none.
func (inv *Inventory) Put(stack string, r Record) (hasChanged bool, err error) {
	before, _ := inv.encode(inv.Stacks[stack])
	after, err := inv.encode(r)
	if err != nil || bytes.Equal(before, after) {
		return false, err
	}
	inv.Stacks[stack] = r
	unwanted := inv.paths(stack)
	if after != nil {
		fsutil.SweepOnly(inv.dir, filepath.Base(unwanted[0]))
		if err := fsutil.Replace(unwanted[0], after, 0o644, false); err != nil {
			return false, err
		}
		unwanted = unwanted[1:]
	}
	for _, path := range unwanted {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return true, err
}

func (inv *Inventory) encode(r Record) ([]byte, error) {
	if len(r.All()) == 0 {
		return nil, nil
	}
	return owned.Encode(storedRecord{Header: owned.Inventory.Header(), Record: r.withPaths(inv.portable)})
}
