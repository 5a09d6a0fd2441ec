package stack

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Matches returns the names in base that a pattern finds, as fileset reads it. A linked folder that the pattern could lead
// into is returned whole, since following every link may never end.
func Matches(base, pattern string, skip filetree.Skip) ([]string, error) {
	view := &globView{StatFS: os.DirFS(base).(fs.StatFS), base: base, skip: skip}
	names, err := doublestar.Glob(view, pattern, doublestar.WithNoFollow(), doublestar.WithFilesOnly())
	segments := strings.Split(pattern, "/")
	for _, link := range view.linkedFolders {
		for i := range segments {
			leading := strings.Join(segments[:i+1], "/")
			if found, _ := doublestar.Match(leading, link); found && (i < len(segments)-1 || segments[i] == "**") {
				names = append(names, link)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		source := filepath.Join(base, name)
		return !fsutil.Exists(source) || skip(name, source)
	}), err
}

// globView hides what is never copied, and notes the links to folders that it comes by.
type globView struct {
	fs.StatFS
	base          string
	skip          filetree.Skip
	linkedFolders []string
}

func (v *globView) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(v.StatFS, dir)
	var shown []fs.DirEntry
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch source := filepath.Join(v.base, name); {
		case v.skip(name, source):
		case filetree.IsLink(source, entry.Type()) && fsutil.IsDir(source):
			v.linkedFolders = append(v.linkedFolders, name)
		default:
			shown = append(shown, entry)
		}
	}
	return shown, err
}
