package outdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// aside is the folder that holds parts of the output folder while that is lent.
type aside string

func (a aside) path(names ...string) string { return filepath.Join(string(a), filepath.Join(names...)) }

// Recover puts back what was set aside for an app, also by a run that was killed meanwhile.
func Recover(output string, report func(*diag.Diagnostic)) error {
	a := asideOf(output)
	if !fsutil.Exists(string(a)) {
		return nil
	}
	for _, folder := range []string{savedFolder, hiddenFolder, spareFolder} {
		err := fs.WalkDir(os.DirFS(a.path(folder)), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			return a.putBack(folder, name, entry, output, report)
		})
		if err != nil && fsutil.Exists(a.path(folder)) {
			return diag.Errorf(string(a), "holds files of the output folder that could not be put back: %v", err).
				WithFix("mend that, and run this again")
		}
	}
	return os.RemoveAll(string(a))
}

// putBack drops a file only if what is in its place proves it redundant. Otherwise both stay.
func (a aside) putBack(folder, name string, entry fs.DirEntry, output string, report func(*diag.Diagnostic)) error {
	held := a.path(folder, name)
	target := filepath.Join(output, name)
	_, err := os.Lstat(target)
	isFree := err != nil
	switch {
	case entry.Name() == partialName && entry.IsDir():
		return fs.SkipDir
	case entry.Name() == partialName:
		return nil
	case entry.IsDir() && isFree && hashedAssetFolder.MatchString(inOwnStack(name)):
		if err := move(held, target); err != nil {
			return err
		}
		return fs.SkipDir
	case entry.IsDir():
		return nil
	case isFree || folder == hiddenFolder && isAppsOwn(name, target):
		return move(held, target)
	case folder == savedFolder && isSame(a.path(spareFolder, name), target):
		return move(held, target) // the spare was only put back for the app
	case isSame(held, target) || isLaterState(target, held):
		return nil
	}
	kept := owned.SpareName(target)
	if folder == hiddenFolder {
		report(diag.Warningf(target, "is as tfsynth last wrote it; what was written there while the app ran, or since, is in %s",
			filepath.Base(kept)))
		if err := fsutil.Rename(target, kept); err != nil {
			return err
		}
		return move(held, target)
	}
	report(diag.Warningf(target, "was changed while the app ran, or after that run was cut short; what it held before is in %s",
		filepath.Base(kept)))
	return move(held, kept)
}

// isSame compares links by where they lead.
func isSame(a, b string) bool {
	targetA, errA := os.Readlink(a)
	targetB, errB := os.Readlink(b)
	if errA == nil || errB == nil {
		return targetA == targetB
	}
	return fsutil.SameContent(a, b)
}

// isLaterState reports whether the engine has made one file of the other.
func isLaterState(later, earlier string) bool {
	after, errAfter := state.ReadFile(later)
	before, errBefore := state.ReadFile(earlier)
	return errAfter == nil && errBefore == nil && after.Follows(before)
}

// move copies where the two paths are on different file systems.
func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if err := fsutil.Rename(from, to); !errors.Is(err, syscall.EXDEV) {
		return err
	}
	if err := copyEntry(from, to); err != nil {
		return err
	}
	return os.RemoveAll(from)
}

// copyEntry copies a file, a link as it is, or a folder. The copy gets its name only once it is whole.
func copyEntry(from, to string) error {
	target, err := os.Readlink(from)
	entries := []filetree.Entry{{Name: ".", Kind: filetree.Link, Target: target}}
	if err != nil {
		listing, err := filetree.List(from, []string{"."}, nil)
		if err != nil || len(listing.Entries) == 0 { // a socket or a pipe has nothing to copy
			return err
		}
		entries = listing.Entries
	}
	partial := filepath.Join(filepath.Dir(to), partialName)
	defer os.RemoveAll(partial)
	if err := filetree.Copy(partial, entries, filetree.NeverShare); err != nil {
		return err
	}
	return fsutil.Rename(partial, to)
}

const partialName = ".partial" + protocol.WorkSuffix
