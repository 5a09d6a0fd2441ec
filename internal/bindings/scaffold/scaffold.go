// Package scaffold starts a project: in Go, with its own copy of the library, in TypeScript, or in Python.
package scaffold

import (
	"embed"
	"path"
	"path/filepath"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/project/pip"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// appFolder takes the app where the project's own folder has other source already.
const appFolder = "infra"

// Options say what Init is to make.
type Options struct {
	// Language is empty for the one that the folder suggests.
	Language string
	// Module is the path of a Go module, or empty for one from the folder's name. Join adds to the module above instead.
	Module string
	Join   bool
	Report func(*diag.Diagnostic)
}

// Made lists what Init has written, from the project's folder.
type Made struct {
	Language string   `json:"language"`
	Created  []string `json:"created"`
	Changed  []string `json:"changed,omitempty"`
	Next     []Step   `json:"-"`
}

// Step is something for the user to run.
type Step struct{ Command, Purpose string }

var (
	synthStep = Step{"tfsynth synth", "generate bindings, pin versions and write cdktf.out"}
	applyStep = Step{"tfsynth apply", "create it"}
)

// Init writes a new project into dir. It writes nothing if any of its files exists.
func Init(dir string, o Options) (*Made, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	language, remark := o.languageFor(dir)
	p := &plan{dir: dir, language: language, changed: map[string][]byte{}}
	switch {
	case language == project.Go:
		err = p.startGo(o)
	case language != project.TypeScript && language != project.Python:
		err = diag.Errorf("--language", "there is no template for %q", o.Language).WithFix("choose go, typescript or python")
	case o.isAboutGo():
		err = diag.Errorf("--language", "--module and --join are for a Go project").WithFix("leave them out")
	case language == project.Python:
		p.startPython()
	default:
		err = p.startTypeScript(o.Report)
	}
	if err != nil {
		return nil, err
	}
	// npm then disregards what git ignores, and would publish the states.
	if rules := filepath.Join(dir, ".npmignore"); fsutil.Exists(rules) {
		p.addLines(rules, string(template(language)[".gitignore"]))
	}
	made, err := p.write()
	if err == nil && remark != nil {
		o.Report(remark)
	}
	return made, err
}

func (o Options) isAboutGo() bool { return o.Join || o.Module != "" }

// languageFor also says which it has taken, wherever the user may have expected the other.
func (o Options) languageFor(dir string) (string, *diag.Diagnostic) {
	switch pkg := npm.PackageOf(dir); {
	case o.Language != "":
		return strings.ToLower(o.Language), nil
	case pkg.Dir == "" && !o.isAboutGo() && pip.IsProject(dir):
		return project.Go, diag.Notef("", "the project is in Go, though this folder lists Python packages").
			WithFix("for one in Python, pass --language python")
	case pkg.Dir == "" || o.isAboutGo():
		return project.Go, nil
	case pkg.Dir == dir && !fsutil.Exists(filepath.Join(dir, goMod)):
		return project.TypeScript, diag.Notef("", "this folder has a package.json, so the project is in TypeScript").
			WithFix("for one in Go, pass --language go")
	}
	return project.Go, diag.Notef("", "the project is in Go, though it lies in an npm package").
		WithFix("for one in TypeScript, pass --language typescript")
}

//go:embed all:template
var templates embed.FS

// template returns a language's files, with some words replaced.
func template(language string, oldAndNew ...string) map[string][]byte {
	files := map[string][]byte{}
	folder := path.Join("template", language)
	entries, _ := templates.ReadDir(folder) // it is embedded
	for _, entry := range entries {
		content, _ := templates.ReadFile(path.Join(folder, entry.Name()))
		files[strings.TrimSuffix(entry.Name(), ".txt")] = []byte(strings.NewReplacer(oldAndNew...).Replace(string(content)))
	}
	return files
}
