package fsutil

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/tfsynth/tfsynth/internal/base/diag"
)

// Journal changes files so that the changes can be undone. It is safe for concurrent use.
type Journal struct {
	// Touches has an undo give each file the present time, so that a build which goes by times drops what it made of the undone content.
	Touches bool

	mu      sync.Mutex
	steps   []step
	folders []string // that did not exist
}

// step is what a file was before one change. Info is nil if there was none.
type step struct {
	path string
	data []byte
	info fs.FileInfo
	// edit is set for a file of the user's.
	edit *Edit
}

// Replace is the package's Replace.
func (j *Journal) Replace(path string, data []byte) error {
	return j.change(path, nil, func() error { return Replace(path, data, 0o644, false) })
}

// Apply is the package's Apply, for one edit. It is not undone if the file has been saved again since.
func (j *Journal) Apply(e Edit) error {
	return j.change(e.Path, &e, func() error { return Apply(e) })
}

// Remove deletes a file.
func (j *Journal) Remove(path string) error {
	return j.change(path, nil, func() error { return os.Remove(path) })
}

// Discard deletes a folder that another program derives from the files. An undo deletes it again, since it may then be of the new ones.
func (j *Journal) Discard(path string) error {
	j.mu.Lock()
	j.steps = append(j.steps, step{path: path})
	j.mu.Unlock()
	return os.RemoveAll(path)
}

func (j *Journal) change(path string, edit *Edit, do func() error) error {
	before, err := stepOf(path)
	if err != nil {
		return err
	}
	before.edit = edit
	var folders []string
	for dir := filepath.Dir(path); before.info == nil && !Exists(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	err = do()
	j.mu.Lock()
	defer j.mu.Unlock()
	j.folders = append(j.folders, folders...)
	if err == nil {
		j.steps = append(j.steps, before)
	}
	return err
}

func stepOf(path string) (step, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return step{path: path}, nil
	}
	data, err := os.ReadFile(path)
	return step{path: path, data: data, info: info}, err
}

// IsEmpty reports whether there is nothing to undo.
func (j *Journal) IsEmpty() bool { return len(j.steps) == 0 }

// OnlyCreated reports whether every file that existed is still as it was.
func (j *Journal) OnlyCreated() bool {
	created := map[string]bool{}
	for _, s := range j.steps {
		if s.info != nil && !created[s.path] {
			return false
		}
		created[s.path] = true
	}
	return true
}

// Keep makes the changes so far final.
func (j *Journal) Keep() { j.steps, j.folders = nil, nil }

// Undo takes the changes back, the last one first, and stops at one that it cannot. So wherever it ends, by a kill
// or a full disk, the files are as they once were on the way here.
func (j *Journal) Undo() error {
	defer j.Keep()
	var left []error
	for _, s := range slices.Backward(j.steps) {
		if s.isOvertaken() {
			left = append(left, diag.Errorf(s.edit.Name, "was saved during this run, so it stays as it is now").
				WithFix("take this run's edits out of it by hand"))
		} else if err := s.restore(j.Touches); err != nil {
			return errors.Join(append(left, err)...)
		}
	}
	slices.Sort(j.folders)
	for _, dir := range slices.Backward(j.folders) {
		_ = os.Remove(dir) // unless something else has come into it
	}
	return errors.Join(left...)
}

func (s step) isOvertaken() bool {
	if s.edit == nil {
		return false
	}
	now, _ := os.ReadFile(s.path)
	return !bytes.Equal(now, s.edit.After) && !bytes.Equal(now, s.edit.Before)
}

func (s step) restore(touch bool) error {
	if s.info == nil {
		return os.RemoveAll(s.path)
	}
	if err := Replace(s.path, s.data, s.info.Mode().Perm(), false); err != nil || touch {
		return err
	}
	return os.Chtimes(s.path, time.Time{}, s.info.ModTime())
}
