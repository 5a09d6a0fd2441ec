package owned

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Commit carries out the changes of one plan or several. Every file is first written in full elsewhere, so a full disk changes nothing.
// Then each moves into place in one step: those of first, and after the point of no return the rest.
func Commit(ctx context.Context, first []Change, pointOfNoReturn func() error, rest []Change) error {
	var steps []step
	roots := map[*Folder]*os.Root{}
	for i, c := range slices.Concat(first, rest) {
		folder := c.plan.Folder
		root := roots[folder]
		if root == nil {
			var err error
			if root, err = folder.openStaging(); err != nil {
				return fmt.Errorf("writing %s: %w; nothing was changed", folder.Label(""), err)
			}
			defer root.Close()
			defer root.RemoveAll(folder.Staging) //nolint:errcheck // the next run removes it too
			roots[folder] = root
		}
		s := step{Change: c, root: root, staged: folder.Staging + "/" + strconv.Itoa(i)}
		if err := s.stage(ctx); err != nil {
			return fmt.Errorf("writing %s: %w; nothing was changed", c.Path, err)
		}
		steps = append(steps, s)
	}
	if err := applyAll(steps[:len(first)]); err != nil {
		return err
	}
	if err := pointOfNoReturn(); err != nil {
		return err
	}
	return applyAll(steps[len(first):])
}

// WasSetAside reports whether Commit, even one that failed, came to give what was there the name KeptAs.
func (c Change) WasSetAside() bool {
	if c.KeptAs == "" {
		return false
	}
	info, _ := c.plan.Folder.stat(c.KeptAs)
	return info != nil
}

// openStaging makes an empty staging folder. Should a link appear after the plan was made, the root keeps every operation inside f.
func (f *Folder) openStaging() (*os.Root, error) {
	if err := os.MkdirAll(f.Path, 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(f.Path)
	if err != nil {
		return nil, err
	}
	err = root.RemoveAll(f.Staging)
	if err == nil {
		err = root.MkdirAll(path.Dir(f.Staging), 0o777)
	}
	if err == nil {
		err = root.Mkdir(f.Staging, 0o700)
	}
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return root, nil
}

// step is a change, and where in its folder the new content waits.
type step struct {
	Change
	root   *os.Root
	staged string
}

func (s step) makesFolder() bool { return s.File != nil && s.File.Kind == filetree.Folder }

func (s step) stage(ctx context.Context) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case s.Action == Delete || s.OnlyPermissions || s.makesFolder():
		return nil
	case s.File == nil:
		return s.root.WriteFile(s.staged, s.Data, 0o666)
	case s.File.Kind == filetree.Link:
		return s.root.Symlink(filepath.FromSlash(s.File.Target), s.staged)
	}
	f, err := s.root.OpenFile(s.staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := s.File.Content().CopyTo(f); err != nil {
		return err
	}
	if err := f.Close(); err != nil {
		return err
	}
	return s.setPermissions(s.staged)
}

// Permissions are those that a copy gets.
func Permissions(file filetree.Entry) fs.FileMode {
	if file.Kind == filetree.Folder {
		return file.Perm | 0o700 // or it could not be filled
	}
	return file.Perm
}

// setPermissions insists only for what is private, since some file systems refuse any change.
func (s step) setPermissions(name string) error {
	if err := s.root.Chmod(name, Permissions(*s.File)); s.File.IsPrivate() {
		return err
	}
	return nil
}

func applyAll(steps []step) error {
	for _, s := range steps {
		if err := s.apply(); err != nil {
			return fmt.Errorf("replacing %s: %w", s.Path, err)
		}
	}
	return nil
}

func (s step) apply() error {
	if s.KeptAs != "" {
		if err := s.rename(s.Name, s.KeptAs); err != nil {
			return err
		}
	}
	switch {
	case s.Action == Delete:
		return s.delete()
	case s.OnlyPermissions:
		return s.setPermissions(s.Name)
	case s.Shared:
		return fsutil.Replace(s.plan.Folder.Abs(s.Name), s.Data, 0o644, true)
	case s.makesFolder():
		if err := s.root.MkdirAll(s.Name, 0o777); err != nil {
			return err
		}
		return s.setPermissions(s.Name)
	case s.Action == Create:
		if err := s.root.MkdirAll(path.Dir(s.Name), 0o777); err != nil {
			return err
		}
	}
	return s.rename(s.staged, s.Name)
}

func (s step) rename(from, to string) error {
	return fsutil.Patiently(func() error { return s.root.Rename(from, to) })
}

// delete also removes the folders that this leaves empty. A folder that is not empty stays.
func (s step) delete() error {
	name := s.Name
	if info, err := s.root.Lstat(name); err == nil && !info.IsDir() {
		if err := s.root.Remove(name); err != nil {
			return err
		}
		name = path.Dir(name)
	}
	for name != "." && !s.plan.kept[name] && s.root.Remove(name) == nil {
		name = path.Dir(name)
	}
	return nil
}
