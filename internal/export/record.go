package export

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/lock"
	"github.com/tfsynth/tfsynth/internal/owned"
	"github.com/tfsynth/tfsynth/internal/protocol"
	"github.com/tfsynth/tfsynth/internal/stack"
)

// recordFile is committed with an export, so that any clone knows which files are ours and unedited.
const recordFile = protocol.ExportFile

type record struct {
	owned.Header
	Stack string `json:"stack"`
	// Project is the folder of the project that wrote it, from its own. An older record has none.
	Project string `json:"project,omitempty"`
	// Files has what each path holds. It has the old content too while a run replaces it.
	Files map[string][]string `json:"files"`
}

// What a path holds is one of these, or a file's digest, which leaves out line ends.
const (
	nothing = ""
	aFolder = "folder"
	aLink   = "link:" // and its target
)

// readRecord returns an empty record along with what has damaged one, which --force may pass over.
func readRecord(dir, label string) (r record, damage, err error) {
	file, err := owned.ExportRecord.Load(filepath.Join(dir, recordFile), label, &r)
	switch {
	case err != nil:
		return r, nil, err
	case file.Unreadable != nil:
		return record{}, file.Unreadable, nil
	case file.Exists && (!file.Fits || r.Format < 1):
		return record{}, diag.Errorf(label, "is not a list of exported files"), nil
	}
	maps.DeleteFunc(r.Files, func(name string, _ []string) bool {
		isState := func(part string) bool { return part == ".git" || stack.IsEngines(part) && name != lock.ProviderFile }
		return !filepath.IsLocal(name) || slices.ContainsFunc(strings.Split(name, "/"), isState)
	})
	return r, nil, nil
}

func (r record) text() []byte {
	data, _ := owned.Encode(r) // strings only
	return data
}

// during is the record that holds from the first change to the last.
func (r record) during(next record) record {
	both := next
	both.Files = maps.Clone(next.Files)
	for name, held := range r.Files {
		both.Files[name] = slices.Compact(slices.Concat(both.Files[name], held))
	}
	return both
}

// holding returns what is at a path, without following a link.
func holding(path string) (string, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil && !fsutil.IsDir(filepath.Dir(path)), errors.Is(err, fs.ErrNotExist):
		return nothing, nil
	case err != nil:
		return nothing, err
	case info.IsDir():
		return aFolder, nil
	case info.Mode().IsRegular():
		return fsutil.DigestFile(path)
	}
	target, err := os.Readlink(path)
	return aLink + filepath.ToSlash(target), err
}

// releases is what the record has of a lock, whose hashes and layout the engine may change.
func releases(entries lock.Entries) (all []string) {
	for p, entry := range entries {
		all = append(all, p.Short().String()+" "+entry.Version.String())
	}
	slices.Sort(all)
	return all
}
