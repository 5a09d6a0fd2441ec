package filetree

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// NeverShare has Copy make no hard link, through which a copy and its original could change each other.
const NeverShare = math.MaxInt64

// Copy recreates entries below dir. A file of at least shareFrom bytes becomes a hard link where it can.
func Copy(dir string, entries []Entry, shareFrom int64) error {
	for _, e := range entries {
		path := filepath.Join(dir, filepath.FromSlash(e.Name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := e.copyTo(path, shareFrom); err != nil {
			return err
		}
	}
	return nil
}

func (e Entry) copyTo(path string, shareFrom int64) error {
	if e.Kind == Folder {
		if err := os.MkdirAll(path, 0o700); err != nil {
			return err
		}
		return os.Chmod(path, e.Perm|0o700)
	}
	// What is there may be a link to a source, which writing would go through.
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if e.Kind == Link {
		return os.Symlink(filepath.FromSlash(e.Target), path)
	}
	if source, err := filepath.EvalSymlinks(e.Source); err == nil && e.Size >= shareFrom && os.Link(source, path) == nil {
		return nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := e.Content().CopyTo(f); err != nil {
		return err
	}
	if err := f.Close(); err != nil {
		return err
	}
	return os.Chmod(path, e.Perm)
}

// Zip packs only what git keeps of some files, so that every clone gives the same archive.
func Zip(w io.Writer, contents []Content) error {
	archive := zip.NewWriter(w)
	for _, c := range contents {
		header := &zip.FileHeader{Name: c.Name, Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(c.Mode)
		body, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if err := c.CopyTo(body); err != nil {
			return err
		}
	}
	return archive.Close()
}

// Unzip returns the files and links of an archive, in the order of a listing.
func Unzip(archive *zip.Reader) (contents []Content) {
	for _, f := range archive.File {
		if !f.Mode().IsDir() {
			contents = append(contents, Content{
				Name: f.Name,
				Mode: PortableMode(f.Mode()),
				Size: int64(f.UncompressedSize64),
				Open: f.Open,
			})
		}
	}
	slices.SortFunc(contents, func(a, b Content) int { return compareNames(a.Name, b.Name) })
	return contents
}
