// Package fsutil holds the file operations that must be safe under crashes and concurrent runs.
package fsutil

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
)

const tempInfix = ".tfsynth-tmp"

// Pending is a file that is written in full but not yet in its place.
type Pending struct {
	temp, path string
	// sameOwner says that it has the owner of the file that it replaces.
	sameOwner bool
}

// Prepare writes data beside path. Unless perm is private, an existing file's owner and permissions carry over.
// A link to it stays a link.
// Durable also flushes it to disk, for files that cannot be made again.
func Prepare(path string, data []byte, perm fs.FileMode, durable bool) (Pending, error) {
	var existing fs.FileInfo
	if target, err := filetree.Resolve(path); err == nil {
		path = target
		if info, err := os.Stat(path); err == nil && !isPrivate(perm) {
			existing = info
			perm = info.Mode().Perm()
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return Pending{}, err
	}
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+tempInfix)
	if err != nil {
		return Pending{}, fmt.Errorf("writing %s: %w", path, err)
	}
	p := Pending{temp: f.Name(), path: path}
	p.sameOwner = existing != nil && giveOwner(p.temp, existing)
	if err := fill(f, data, perm, durable); err != nil {
		p.Discard()
		return Pending{}, fmt.Errorf("writing %s: %w", path, err)
	}
	return p, nil
}

func isPrivate(perm fs.FileMode) bool { return perm&0o044 == 0 }

// MakeFolder is os.MkdirAll under which a private folder is so on Windows too.
func MakeFolder(dir string, perm fs.FileMode) error {
	if err := os.MkdirAll(dir, perm); err != nil || !isPrivate(perm) {
		return err
	}
	return Restrict(dir)
}

// fill writes and closes a new file.
func fill(f *os.File, data []byte, perm fs.FileMode, durable bool) error {
	defer f.Close()
	if isPrivate(perm) {
		if err := Restrict(f.Name()); err != nil {
			return err
		}
	}
	if _, err := f.Write(data); err != nil {
		return err
	}
	if durable {
		if err := f.Sync(); err != nil {
			return err
		}
	}
	if err := f.Close(); err != nil {
		return err
	}
	return os.Chmod(f.Name(), perm)
}

// Commit puts the file in its place in one step.
func (p Pending) Commit() error { return Rename(p.temp, p.path) }

// Discard removes the file if it was not committed.
func (p Pending) Discard() { _ = os.Remove(p.temp) }

// Replace writes a file so that readers and crashes see either the old content or the new.
func Replace(path string, data []byte, perm fs.FileMode, durable bool) error {
	p, err := Prepare(path, data, perm, durable)
	if err != nil {
		return err
	}
	defer p.Discard()
	return p.Commit()
}

// Unfinished returns a pattern for what a killed Prepare leaves of the files that match another.
func Unfinished(pattern string) string { return "." + pattern + tempInfix + "*" }

// Sweep removes those in dir. The caller must be the only writer there.
func Sweep(dir string) { SweepOnly(dir, "*") }

// SweepOnly is Sweep for the files that match a pattern.
func SweepOnly(dir, pattern string) {
	for _, name := range Glob(dir, Unfinished(pattern)) {
		_ = os.Remove(filepath.Join(dir, name))
	}
}
