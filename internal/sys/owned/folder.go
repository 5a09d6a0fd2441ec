package owned

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Folder holds our files among the user's, and need not exist yet. Names in it are slash-separated, and never lead through a link.
// It is safe for concurrent use.
type Folder struct {
	Path string
	// Project is the folder from which messages spell paths.
	Project string
	// Staging names the folder in it where files wait for their commit.
	Staging string

	clear sync.Map // the names that are known to be folders, or absent
}

// Abs returns a name's path.
func (f *Folder) Abs(name string) string { return filepath.Join(f.Path, filepath.FromSlash(name)) }

// Label is how messages call a name.
func (f *Folder) Label(name string) string { return fsutil.Show(f.Project, f.Abs(name)) }

// Blocker returns the link or the file that stands where a name needs a folder, or "".
func (f *Folder) Blocker(name string) string {
	parent := path.Dir(name)
	if _, known := f.clear.Load(parent); known || parent == "." {
		return ""
	}
	if blocker := f.Blocker(parent); blocker != "" {
		return blocker
	}
	if info, err := os.Lstat(f.Abs(parent)); err == nil && !info.IsDir() {
		return parent
	}
	f.clear.Store(parent, true)
	return ""
}

// CheckParents refuses a name that has a Blocker, since a link could point anywhere.
func (f *Folder) CheckParents(name string) error {
	if blocker := f.Blocker(name); blocker != "" {
		return diag.Errorf(f.Label(blocker), "is a symbolic link or a file where tfsynth needs a folder of its own").
			WithFix("move it away, or choose another output")
	}
	return nil
}

// stat returns nil if there is nothing.
func (f *Folder) stat(name string) (fs.FileInfo, error) {
	if err := f.CheckParents(name); err != nil {
		return nil, err
	}
	info, err := os.Lstat(f.Abs(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return info, err
}

// Holding returns what is at a name, as Claims have it.
func (f *Folder) Holding(name string) (string, error) {
	info, err := f.stat(name)
	switch {
	case info == nil:
		return Nothing, err
	case info.IsDir():
		return AFolder, nil
	case info.Mode().IsRegular():
		return fsutil.DigestFile(f.Abs(name))
	case filetree.IsLink(f.Abs(name), info.Mode()):
		target, err := os.Readlink(f.Abs(name))
		return linkPrefix + filepath.ToSlash(target), err
	}
	return other, nil
}

// Read returns a file's content, and nil if there is none. Odd is set for a link or a folder, which is never followed.
func (f *Folder) Read(name string) (data []byte, odd bool, err error) {
	info, err := f.stat(name)
	switch {
	case info == nil:
		return nil, false, err
	case !info.Mode().IsRegular():
		return []byte{}, true, nil
	}
	data, err = os.ReadFile(f.Abs(name))
	return data, false, err
}

// SpareName returns a free path at which to keep a file.
func SpareName(file string) string {
	for file += ".bak"; ; file += ".bak" {
		if _, err := os.Lstat(file); err != nil {
			return file
		}
	}
}
