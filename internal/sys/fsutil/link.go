package fsutil

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
)

// Link makes a file or a folder appear at another path, for reading. Few users may make links on Windows.
// There a folder gets a junction, and the last resort is a copy, of hard links where those can be had.
func Link(target, path string) error {
	if err := os.Symlink(target, path); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	if IsDir(target) && makeJunction(target, path) == nil {
		return nil
	}
	listing, err := filetree.List(target, []string{"."}, nil)
	if err != nil {
		return err
	}
	return filetree.Copy(path, listing.Named(), 0)
}

// LinkEntries gives a folder all that another has and keep picks, unless it has that name already.
// It passes over what cannot be read, which a program could not read through a link either.
func LinkEntries(from, to string, keep func(name string) bool) error {
	entries, _ := os.ReadDir(from)
	var errs []error
	for _, entry := range entries {
		path := filepath.Join(to, entry.Name())
		if _, absent := os.Lstat(path); absent == nil || !keep(entry.Name()) {
			continue
		}
		err := Link(filepath.Join(from, entry.Name()), path)
		if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) && !IsBusy(err) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}
