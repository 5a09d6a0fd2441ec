package scaffold

import (
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/bindings/golang"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// workspace is a go.work. The go command refuses one whose modules each have their own copy of the library, unless it names one.
type workspace struct {
	*modfile.WorkFile
	path     string
	original []byte
}

// workspaceOf returns nil if there is none, or none that can be read, which is for the go command to report.
func workspaceOf(dir string) *workspace {
	w := &workspace{path: os.Getenv("GOWORK")}
	if w.path == "" || w.path == "auto" {
		w.path = filepath.Join(fsutil.Above(dir, "go.work", os.Stat), "go.work")
	}
	if !filepath.IsAbs(w.path) {
		return nil
	}
	var err error
	if w.original, err = os.ReadFile(w.path); err == nil {
		w.WorkFile, err = modfile.ParseWork(w.path, w.original, nil)
	}
	if err != nil {
		return nil
	}
	return w
}

func (w *workspace) dir() string { return filepath.Dir(w.path) }

func (w *workspace) uses(moduleDir string) bool {
	return slices.ContainsFunc(w.Use, func(use *modfile.Use) bool { return fsutil.Abs(w.dir(), use.Path) == moduleDir })
}

// chooseLibrary names a module's copy for all, if another module has one too. It reports whether it did.
func (w *workspace) chooseLibrary(library string) bool {
	hasAnother := func(use *modfile.Use) bool {
		dir := fsutil.Abs(w.dir(), use.Path)
		data, _ := os.ReadFile(filepath.Join(dir, goMod))
		mod, err := modfile.Parse(goMod, data, nil)
		return err == nil && !slices.Contains([]string{"", library}, golang.LibraryIn(dir, mod.Replace))
	}
	return library != "" && golang.LibraryIn(w.dir(), w.Replace) == "" && slices.ContainsFunc(w.Use, hasAnother) &&
		w.AddReplace(golang.LibraryModule, "", relative(w.dir(), library), "") == nil
}

func (w *workspace) text() []byte {
	w.Cleanup()
	return likeLines(w.original, modfile.Format(w.Syntax))
}

// enterWorkspace adds a module to the go.work around it, outside which the go command would not build it.
func (p *plan) enterWorkspace(moduleDir, library string) (err error) {
	w := workspaceOf(p.dir)
	if w == nil {
		return nil
	}
	if needed := libraryModule().Go.Version; isOlder(w.Go, needed) {
		err = w.AddGoStmt(needed)
	}
	if !w.uses(moduleDir) {
		w.AddNewUse(relative(w.dir(), moduleDir), "")
	}
	w.chooseLibrary(library)
	p.change(w.path, w.original, w.text())
	return err
}

// EnterWorkspace does that for a project which was made of Files.
func EnterWorkspace(dir string, journal *fsutil.Journal, report func(*diag.Diagnostic)) error {
	p := &plan{dir: dir, changed: map[string][]byte{}}
	if err := p.enterWorkspace(dir, filepath.Join(dir, protocol.LibraryFolder)); err != nil {
		return err
	}
	for name, text := range p.changed {
		if err := journal.Replace(fsutil.Resolved(fsutil.Abs(dir, name)), text); err != nil {
			return err
		}
		report(diag.Notef(fsutil.Abs(dir, name), "now uses the new project, which Go would not build otherwise"))
	}
	return nil
}

// ShareLibrary makes a go.work build whose modules each have a copy of the library. It returns the copy that all of them use, or "".
func ShareLibrary(moduleDir, library string, journal *fsutil.Journal, report func(*diag.Diagnostic)) (string, error) {
	w := workspaceOf(moduleDir)
	if w == nil || !w.uses(moduleDir) {
		return "", nil
	}
	if !w.chooseLibrary(library) {
		return golang.LibraryIn(w.dir(), w.Replace), nil
	}
	report(diag.Notef(w.path, "now has all its modules use the library in %s, since Go takes only one copy", relative(w.dir(), library)))
	return library, journal.Replace(fsutil.Resolved(w.path), w.text())
}
