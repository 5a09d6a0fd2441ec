package validate

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

var climb = regexp.MustCompile(`(\.\./)+(\.\.)?|"\.\."`)

// copyFolder builds the stack's folder, as synth would leave it, in a scratch one.
func copyFolder(e *engine.Engine, s Subject, generated map[string][]byte) (scratch, error) {
	copied, err := standIn(e, s.Folder, s.User.Files, generated)
	if err != nil {
		return copied, err
	}
	dir := copied.dir
	var errs []error
	for _, file := range s.Files {
		if file.Kind != filetree.File || !fsutil.Exists(fsutil.Abs(dir, file.Name)) {
			errs = append(errs, place(dir, file))
		}
	}
	for _, name := range s.DataFiles(s.Copies) {
		errs = append(errs, place(dir, stack.File{Name: name, Source: fsutil.Abs(s.Folder, name), Perm: 0o600}))
	}
	return copied, errors.Join(errs...)
}

// standIn returns a scratch folder with a folder's Terraform files. As far up as their relative paths climb,
// the folders around it are made of links to what surrounds the real one.
func standIn(e *engine.Engine, original string, files []config.File, generated map[string][]byte) (scratch, error) {
	configuration := maps.Clone(generated)
	for _, file := range files {
		text, err := os.ReadFile(file.Path)
		if err != nil {
			return scratch{}, err
		}
		configuration[filepath.Base(file.Path)] = text
	}
	levels := 0
	for _, text := range configuration {
		for _, match := range climb.FindAll(text, -1) {
			levels = max(levels, (len(match)+1)/len("../"))
		}
	}
	folder := fsutil.Resolved(original)
	top := folder
	for range max(levels, 1) {
		top = filepath.Dir(top)
	}
	base, err := e.TempDir()
	if err != nil {
		return scratch{}, err
	}
	dir := fsutil.Abs(base, fsutil.Show(top, folder))
	errs := []error{os.MkdirAll(dir, 0o700)}
	for name, text := range configuration {
		errs = append(errs, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	actual, mirror := filepath.Dir(folder), filepath.Dir(dir)
	for level := 1; level <= levels && strings.HasPrefix(mirror, base); level++ {
		errs = append(errs, fsutil.LinkEntries(actual, mirror, func(name string) bool { return name != wrapperFolder }))
		actual = filepath.Dir(actual)
		mirror = filepath.Dir(mirror)
	}
	return scratch{top: base, dir: dir, original: original}, errors.Join(errs...)
}

// place links to a file, which may be large, and copies it only where there are no links.
func place(dir string, file stack.File) error {
	path := fsutil.Abs(dir, file.Name)
	if file.Kind == filetree.File && os.MkdirAll(filepath.Dir(path), 0o700) == nil && os.Symlink(file.Source, path) == nil {
		return nil
	}
	return filetree.Copy(dir, []stack.File{file}, 0)
}
