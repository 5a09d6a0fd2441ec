package filetree

import (
	"crypto/md5"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

// Content is a file or a link, on disk or in an archive.
type Content struct {
	Name string
	// Mode is 0644, 0755 or that of a link, since git keeps no more.
	Mode fs.FileMode
	Size int64
	Open func() (io.ReadCloser, error)
}

// PortableMode returns the mode of a Content.
func PortableMode(mode fs.FileMode) fs.FileMode {
	switch {
	case mode&fs.ModeSymlink != 0:
		return fs.ModeSymlink | 0o777
	case mode&0o100 != 0:
		return 0o755
	}
	return 0o644
}

// Content returns a file's bytes, or a link's target.
func (e Entry) Content() Content {
	if e.Kind == Link {
		open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(e.Target)), nil }
		return Content{Name: e.Name, Mode: PortableMode(fs.ModeSymlink), Size: int64(len(e.Target)), Open: open}
	}
	return Content{Name: e.Name, Mode: PortableMode(e.Perm), Size: e.Size, Open: func() (io.ReadCloser, error) { return os.Open(e.Source) }}
}

// Contents is Content for each entry.
func Contents(entries []Entry) []Content {
	contents := make([]Content, len(entries))
	for i, e := range entries {
		contents[i] = e.Content()
	}
	return contents
}

// CopyTo streams the content.
func (c Content) CopyTo(w io.Writer) error {
	r, err := c.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = io.Copy(w, r)
	return err
}

// Hash is the name of a folder or zip asset. It shows in users' states, so it must never change.
func Hash(contents []Content) (string, error) {
	return hash(contents, func(w io.Writer, c Content) { fmt.Fprintf(w, "%s\x00%o\x00%d\x00", c.Name, c.Mode, c.Size) })
}

// HashOfBytes is the name of a file asset, and CDKTF's for any asset.
func HashOfBytes(contents ...Content) (string, error) {
	return hash(contents, func(io.Writer, Content) {})
}

func hash(contents []Content, describe func(io.Writer, Content)) (string, error) {
	sum := md5.New()
	for _, c := range contents {
		describe(sum, c)
		if err := c.CopyTo(sum); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%X", sum.Sum(nil)), nil
}
