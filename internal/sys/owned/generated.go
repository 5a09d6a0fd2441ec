package owned

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"

	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Generated is a folder of source that the app needs before it can run, and that may be too much to hold in memory.
// So each file is written at once, through a journal that a failed run undoes. It is safe for concurrent use.
type Generated struct {
	Dir     string
	Journal *fsutil.Journal
	// BeforeChange, if there is one, is called before a file is written or removed.
	BeforeChange func(name string) error
}

// ErrInTheWay is for a file that Write may not replace.
var ErrInTheWay = errors.New("a file is in the way")

// Path returns that of a slash-separated name.
func (g Generated) Path(name string) string { return fsutil.Abs(g.Dir, name) }

// Write makes a file hold some content. MayReplace is asked about anything else that is there, with nil if that cannot be read.
func (g Generated) Write(name string, content []byte, mayReplace func(existing []byte) bool) error {
	if _, err := os.Lstat(g.Path(name)); err == nil {
		existing, err := os.ReadFile(g.Path(name))
		if err == nil && bytes.Equal(existing, content) {
			return nil
		}
		if !mayReplace(existing) {
			return ErrInTheWay
		}
	}
	if err := g.beforeChange(name); err != nil {
		return err
	}
	return g.Journal.Replace(g.Path(name), content)
}

// Remove deletes a file, and the folders that this leaves empty.
func (g Generated) Remove(name string) error {
	if err := g.beforeChange(name); err != nil {
		return err
	}
	if err := g.Journal.Remove(g.Path(name)); err != nil {
		return err
	}
	for dir := path.Dir(name); dir != "." && os.Remove(g.Path(dir)) == nil; {
		dir = path.Dir(dir)
	}
	return nil
}

// Prune removes the files below a folder that are stale, and those that a killed run has half written.
func (g Generated) Prune(folder string, isStale func(name string) bool) error {
	var stale []string
	_ = fs.WalkDir(os.DirFS(g.Dir), folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fs.SkipDir // what cannot be read stays
		case entry.IsDir():
			fsutil.Sweep(g.Path(name))
		case entry.Type().IsRegular() && isStale(name):
			stale = append(stale, name)
		}
		return nil
	})
	var errs []error
	for _, name := range stale {
		errs = append(errs, g.Remove(name))
	}
	return errors.Join(errs...)
}

func (g Generated) beforeChange(name string) error {
	if g.BeforeChange == nil {
		return nil
	}
	return g.BeforeChange(name)
}
