package scaffold

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// plan is what Init is about to write.
type plan struct {
	dir, language string
	// created must not exist yet. Both are by name from dir.
	created, changed map[string][]byte
	// app is the Go package that holds it.
	app  string
	next []Step
}

func (p *plan) nameOf(file string) string { return fsutil.Relative(p.dir, file) }

// change keeps the file's line ends.
func (p *plan) change(file string, original, text []byte) {
	if text = likeLines(original, text); !bytes.Equal(text, original) {
		p.changed[p.nameOf(file)] = text
	}
}

func likeLines(original, text []byte) []byte {
	if bytes.Contains(original, []byte("\r\n")) {
		return bytes.ReplaceAll(fsutil.UnixLines(text), []byte("\n"), []byte("\r\n"))
	}
	return text
}

// addLines appends those that a file lacks, or creates it.
func (p *plan) addLines(file, lines string) {
	original, err := os.ReadFile(file)
	if err != nil {
		p.created[p.nameOf(file)] = []byte(lines)
		return
	}
	text := string(fsutil.UnixLines(original))
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	for line := range strings.Lines(lines) {
		if !strings.Contains("\n"+text, "\n"+line) {
			text += line
		}
	}
	p.change(file, original, []byte(text))
}

// joinGitIgnore adds the project's lines to those that the folder may have.
func (p *plan) joinGitIgnore() {
	const name = ".gitignore"
	ignored := string(p.created[name])
	delete(p.created, name)
	p.addLines(filepath.Join(p.dir, name), ignored)
}

func (p *plan) write() (*Made, error) {
	made := &Made{Changed: slices.Sorted(maps.Keys(p.changed)), Language: p.language, Next: p.next}
	for name := range p.created {
		if before, _, inLibrary := strings.Cut(name, protocol.LibraryFolder+"/"); inLibrary {
			name = before + protocol.LibraryFolder
		}
		made.Created = append(made.Created, name)
	}
	made.Created = sorted.Set(made.Created)
	if existing := slices.DeleteFunc(slices.Clone(made.Created), func(name string) bool {
		_, err := os.Lstat(fsutil.Abs(p.dir, name))
		return errors.Is(err, fs.ErrNotExist)
	}); len(existing) > 0 {
		return nil, diag.Errorf("", "init overwrites nothing, and %s already has %s", p.dir, strings.Join(existing, ", ")).
			WithFix("start in an empty folder: tfsynth init infra")
	}
	var journal fsutil.Journal
	for _, files := range []map[string][]byte{p.created, p.changed} {
		for name, content := range files {
			if err := journal.Replace(fsutil.Resolved(fsutil.Abs(p.dir, name)), content); err != nil {
				return nil, errors.Join(err, journal.Undo()) // half a project would block the next try
			}
		}
	}
	return made, nil
}
