// Package appsource searches an app's own source, for what its output cannot tell.
package appsource

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// Source is the files of a project that people wrote. They are read when they are first asked about.
type Source struct{ Files func() []File }

// File is one of them.
type File struct {
	Name string // without its folder
	Text []byte
}

var (
	extensions     = strings.Fields(".ts .tsx .mts .cts .js .jsx .mjs .cjs .py .go .java .kt .cs .sh .ps1 .csproj .gradle")
	manifests      = strings.Fields("package.json Makefile Pipfile requirements.txt pyproject.toml pom.xml go.mod")
	foreignFolders = strings.Fields("node_modules vendor venv __pycache__ imports generated target obj")
)

const largestFile = 1 << 20 // a larger one is a bundle

// Of returns a project's source, with the scripts that the command of its app names.
func Of(p *project.Project, command string) Source {
	return Source{sync.OnceValue(func() (files []File) {
		generated := []string{p.Path(p.Output), p.Path(p.BindingsDir)}
		for _, e := range p.Environments {
			generated = append(generated, p.OutputOf(e))
		}
		isForeign := func(path, name string) bool { return slices.Contains(generated, path) || isForeignFolder(path, name) }
		for path, entry := range fsutil.Walk(p.Dir, isForeign) {
			isSource := !entry.IsDir() && isSourceOrSettings(entry.Name())
			mayBeScript := entry.Type().IsRegular() && filepath.Ext(path) == ""
			if !isSource && !mayBeScript {
				continue
			}
			text, _ := textfile.Read(path, path, largestFile)
			if isSource || bytes.HasPrefix(text, []byte("#!")) {
				files = append(files, File{entry.Name(), text})
			}
		}
		return append(files, namedBy(command, p)...)
	})}
}

// namedBy returns the scripts that a command runs, wherever they lie.
func namedBy(command string, p *project.Project) (files []File) {
	for word := range strings.FieldsFuncSeq(command, func(c rune) bool { return strings.ContainsRune(" \t\n;&|()\"'", c) }) {
		if info, err := os.Stat(p.Path(word)); err == nil && info.Mode().IsRegular() && !strings.Contains(word, "node_modules") {
			text, _ := textfile.Read(p.Path(word), word, largestFile)
			files = append(files, File{info.Name(), text})
		}
	}
	return files
}

// IsCompilerSettings reports whether a file is TypeScript's tsconfig.json, or one like it.
func IsCompilerSettings(name string) bool {
	return strings.HasPrefix(name, "tsconfig") && strings.HasSuffix(name, ".json")
}

// Mentions reports whether any of them holds a word.
func (s Source) Mentions(word string) bool {
	return slices.ContainsFunc(s.Files(), func(f File) bool { return bytes.Contains(f.Text, []byte(word)) })
}

// isForeignFolder reports whether a folder holds what is hidden or installed, and so none of the app's own source.
func isForeignFolder(path, name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains(foreignFolders, name) || fsutil.Exists(filepath.Join(path, "pyvenv.cfg"))
}

func isSourceOrSettings(name string) bool {
	return slices.Contains(extensions, filepath.Ext(name)) || slices.Contains(manifests, name) || IsCompilerSettings(name)
}
