package bindings

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// recordFile lies in the bindings folder of a CDKTF project, and says what we have written there.
const recordFile = "tfsynth.bindings.json"

type record struct {
	owned.Header
	// Units holds the files of each provider and module.
	Units map[string]recordedUnit `json:"units"`
}

type recordedUnit struct {
	// Inputs is empty while its files are being changed.
	Inputs  string `json:"stamp"`
	Version string `json:"version,omitempty"`
	// Files maps a path from the bindings folder to the start of its digest.
	Files map[string]string `json:"files"`
}

// unit is the bindings of one provider or module, as they should be.
type unit struct {
	name, version string
	// inputs changes whenever its files would.
	inputs   string
	generate func(write func(name string, content []byte) error) error
}

// recorded is a bindings folder that has, or will have, a record.
type recorded struct {
	*Folder
	files  owned.Generated
	record record
	exists bool
	// mayReplace is asked about a file that stands in the way, and is not in the record.
	mayReplace func(name string, content []byte) bool
}

// DefaultFolder has the bindings of a CDKTF project that names none.
const DefaultFolder = ".gen"

// FolderOfCDKTF is the bindings folder of a CDKTF project.
func FolderOfCDKTF(p *project.Project) string { return p.Path(cmp.Or(p.BindingsDir, DefaultFolder)) }

func (f *Folder) openRecorded() (*recorded, error) {
	dir := FolderOfCDKTF(f.project)
	r := &recorded{Folder: f, files: owned.Generated{Dir: dir, Journal: f.Journal}}
	f.Location = f.project.Label(dir)
	file, err := owned.BindingsRecord.Load(r.path(recordFile), r.label(recordFile), &r.record)
	if err != nil {
		return nil, err
	}
	r.exists = file.Exists
	// One that is damaged, as by a merge, only makes everything stale. One that a merge has left with a key twice still serves.
	if r.record.Units == nil || !file.Fits {
		r.record.Units = map[string]recordedUnit{}
	}
	for _, u := range r.record.Units {
		// The record may be committed, and must not lead to deleting a file elsewhere.
		maps.DeleteFunc(u.Files, func(name, _ string) bool { return !r.mayHold(name) })
	}
	return r, nil
}

// mayHold reports whether bindings can have a path. CDKTF's generator puts Java's into the source tree instead of the folder.
func (r *recorded) mayHold(name string) bool {
	return filepath.IsLocal(name) || r.project.Language == "java" && strings.Contains(path.Clean(name), "/src/")
}

func (r *recorded) path(name string) string { return r.files.Path(name) }

func (r *recorded) label(name string) string { return r.project.Label(r.path(name)) }

func shortDigest(content []byte) string { return fsutil.Digest(fsutil.UnixLines(content))[:12] }

func (r *recorded) holds(name, digest string) bool {
	content, err := os.ReadFile(r.path(name))
	return err == nil && shortDigest(content) == digest
}

// isCurrent reports whether a unit's files are all there, from the same inputs. Only `get` takes the time to read them.
func (r *recorded) isCurrent(u unit) bool {
	last, known := r.record.Units[u.name]
	for name, digest := range last.Files {
		if !fsutil.Exists(r.path(name)) || r.scope != Current && !r.holds(name, digest) {
			return false
		}
	}
	return known && last.Inputs == u.inputs
}

// renew replaces one file of a unit that is otherwise current. That takes no engine, as making all of it again would.
func (r *recorded) renew(u unit, name string, content []byte) error {
	files := r.record.Units[u.name].Files
	if files[name] == "" || files[name] == shortDigest(content) || !r.isCurrent(u) {
		return nil
	}
	if err := r.files.Write(name, content, func([]byte) bool { return true }); err != nil {
		return err
	}
	files[name] = shortDigest(content)
	return r.save()
}

// isUnfinished reports whether a run has ended, by a kill or a full disk, while it changed the files.
func (r *recorded) isUnfinished() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.record.Units)), func(u recordedUnit) bool { return u.Inputs == "" })
}

// bring writes the units that are stale, removes those that are no longer wanted, and if there were any calls finish.
// The record vouches for none of those from before the first change until after the last.
func (r *recorded) bring(units []unit, finish func() error) (Changes, error) {
	var changes Changes
	stale := slices.DeleteFunc(slices.Clone(units), r.isCurrent)
	for _, u := range stale {
		changes.Written = append(changes.Written, u.name)
	}
	for _, name := range slices.Sorted(maps.Keys(r.record.Units)) {
		if !slices.ContainsFunc(units, func(u unit) bool { return u.name == name }) {
			changes.Removed = append(changes.Removed, name)
		}
	}
	if !changes.Any() && r.exists {
		return changes, nil
	}
	for _, name := range slices.Concat(changes.Written, changes.Removed) {
		r.record.Units[name] = recordedUnit{Files: r.record.Units[name].Files}
	}
	fsutil.Sweep(r.files.Dir)
	if err := r.save(); err != nil {
		return changes, err
	}
	if err := r.change(stale, changes.Removed); err != nil {
		return changes, err
	}
	if err := finish(); err != nil {
		return changes, err
	}
	return changes, r.save()
}

func (r *recorded) change(stale []unit, unwanted []string) error {
	last := maps.Clone(r.record.Units)
	for _, u := range stale {
		files, err := r.write(u)
		if err != nil {
			return err
		}
		r.record.Units[u.name] = recordedUnit{Inputs: u.inputs, Version: u.version, Files: files}
	}
	for _, name := range unwanted {
		delete(r.record.Units, name)
	}
	var errs []error
	kept := r.names()
	for _, u := range last {
		for name, digest := range u.Files {
			if !kept[name] && r.holds(name, digest) {
				errs = append(errs, r.files.Remove(name))
			}
		}
	}
	return errors.Join(errs...)
}

func (r *recorded) save() error {
	r.record.Header = owned.BindingsRecord.Header()
	r.exists = true
	data, _ := owned.Encode(r.record) // strings only
	return r.Journal.Replace(r.path(recordFile), data)
}

func (r *recorded) names() map[string]bool {
	files := map[string]bool{}
	for _, u := range r.record.Units {
		for name := range u.Files {
			files[name] = true
		}
	}
	return files
}

func (r *recorded) write(u unit) (map[string]string, error) {
	var mu sync.Mutex
	files := map[string]string{}
	ours := r.names()
	err := u.generate(func(name string, content []byte) error {
		digest := shortDigest(content)
		mu.Lock()
		files[name] = digest
		mu.Unlock()
		err := r.files.Write(name, content, func(existing []byte) bool { return ours[name] || r.mayReplace(name, existing) })
		if errors.Is(err, owned.ErrInTheWay) {
			return diag.Errorf(r.label(name), "is in the way, and no generator wrote it").
				WithFix(`move it, or choose another "codeMakerOutput"`)
		}
		return err
	})
	return files, err
}
