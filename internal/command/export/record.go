package export

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// recordFile is committed with an export, so that any clone knows which files are ours and unedited.
const recordFile = protocol.ExportFile

type record struct {
	owned.Header
	Stack string `json:"stack"`
	// Project is the folder of the project that wrote it, from its own. An older record has none.
	Project string `json:"project,omitempty"`
	// Files has what each path holds. It has the old content too while a run replaces it.
	Files owned.Claims `json:"files"`
}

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

// releases is what the record has of a lock, whose hashes and layout the engine may change.
func releases(entries lock.Entries) (all []string) {
	for p, entry := range entries {
		all = append(all, lock.Release(p, entry))
	}
	slices.Sort(all)
	return all
}
