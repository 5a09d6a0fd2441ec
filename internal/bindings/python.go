package bindings

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
	"github.com/tfsynth/tfsynth/internal/bindings/python"
	"github.com/tfsynth/tfsynth/internal/bindings/typescript"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/project/pip"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// pythonWriter writes a package for each provider and module that the app imports.
type pythonWriter struct {
	*recorded
	library typescript.Library
	imports pip.Imports
}

func (f *Folder) openPython() error {
	r, err := f.openRecorded()
	if err != nil {
		return err
	}
	w := &pythonWriter{recorded: r, imports: pip.ImportsOf(f.App, f.project.App, r.files.Dir)}
	r.mayReplace = isGeneratedPython
	r.files.BeforeChange = w.removeCompiled
	if !r.takeOver(r.hasPythonOfCDKTF) {
		return nil
	}
	for _, declared := range f.project.Providers {
		if r.wants(cdktf.ProviderFolder(declared.Name)) || w.imports.Has(python.Folder(declared.Name)) {
			f.providers = append(f.providers, provider{Provider: declared})
		}
	}
	err = r.declareModules(func(m cdktf.Module) bool {
		return r.wants(moduleUnitName(m)) || slices.ContainsFunc(w.foldersOf(m), w.imports.Has)
	})
	if r.hasWork() {
		f.writer = w
		name := pip.LibraryOf(f.App, f.project.App, f.project.Dir)
		w.library = typescript.Library{Package: name, HasNewerBlocks: name == npm.CDKTN}
	}
	return errors.Join(err, w.checkFolders())
}

// foldersOf returns where a module's package goes. `cdktf get` has it under its name, and `cdktf watch` under its full one.
func (w *pythonWriter) foldersOf(m cdktf.Module) []string {
	short := python.Folder(m.Name)
	full := python.Folder(m.FullName)
	switch {
	case full == short || !w.imports.Has(full):
		return []string{short}
	case w.imports.Has(short):
		return []string{short, full}
	}
	return []string{full}
}

// checkFolders refuses two packages in one place.
func (w *pythonWriter) checkFolders() error {
	taken := map[string]bool{}
	var errs []error
	claim := func(folder, where string) {
		if taken[folder] {
			errs = append(errs, nameTaken(where, strings.ReplaceAll(folder, "/", ".")))
		}
		taken[folder] = true
	}
	for _, p := range w.providers {
		claim(python.Folder(p.Name), p.Where)
	}
	for _, m := range w.modules {
		for _, folder := range w.foldersOf(cdktf.ModuleOf(m.Module)) {
			if slices.Contains(strings.Split(folder, "/"), "") {
				errs = append(errs, diag.Errorf(m.Where, "Python cannot import a package of this name").WithFix(`give it another "name"`))
			}
			claim(folder, m.Where)
		}
	}
	return errors.Join(errs...)
}

// archivesOfCDKTF lists, by their names in the folder, those that jsii's bindings of some project have.
func archivesOfCDKTF(dir string, p *project.Project) []string {
	const archive = "/_jsii/*.jsii.tgz"
	archives := fsutil.Glob(dir, "*"+archive)
	for _, declared := range p.Modules {
		m := cdktf.ModuleOf(declared)
		for _, name := range []string{m.Name, m.FullName} {
			archives = append(archives, fsutil.Glob(dir, python.Folder(name)+archive)...)
		}
	}
	return archives
}

// hasPythonOfCDKTF reports whether its own command was the last to write here.
func (r *recorded) hasPythonOfCDKTF() bool {
	isUnknown := func(name string) bool { return !r.names()[name] }
	return fsutil.Exists(r.path(constraintsFile)) || slices.ContainsFunc(archivesOfCDKTF(r.files.Dir, r.project), isUnknown)
}

// headerOfJSII starts a file that it has written: with CDKTF's link to the registry, or else with its own imports.
var headerOfJSII = regexp.MustCompile("^r?'''\\s+# `.*`\\s+Refer to the Terraform Registry for docs|" +
	`^(from pkgutil import extend_path\s+__path__ = .*\s+)?import abc\s+import builtins\s+import datetime\s`)

func isGeneratedPython(name string, content []byte) bool {
	switch base := path.Base(name); {
	case bytes.HasPrefix(fsutil.UnixLines(content), []byte(python.Header)):
		return true
	case base == "py.typed":
		return len(bytes.TrimSpace(content)) == 0
	case base == "__init__.py":
		return headerOfJSII.Match(content)
	}
	return path.Base(path.Dir(name)) == "_jsii" && strings.HasSuffix(name, ".jsii.tgz")
}

// removeCompiled drops Python's cache beside a file. That goes by the second and the size, which a new version may share with the old.
func (w *pythonWriter) removeCompiled(name string) error {
	return w.Journal.Discard(w.path(path.Join(path.Dir(name), "__pycache__")))
}

func (w *pythonWriter) follow(ctx context.Context, _ bool) (Changes, error) {
	var units []unit
	var ofCDKTF []string
	for _, archive := range archivesOfCDKTF(w.files.Dir, w.project) {
		ofCDKTF = append(ofCDKTF, path.Dir(path.Dir(archive)))
	}
	folders := slices.Clone(ofCDKTF)
	for _, declared := range w.providers {
		l := layout{language: "Python", format: python.Format, folder: python.Folder(declared.Name)}
		u, err := w.providerUnit(ctx, declared, python.Provider{Provider: w.describe(declared, w.library)}, l)
		if err != nil {
			return Changes{}, err
		}
		units = append(units, u)
		folders = append(folders, l.folder)
	}
	for _, m := range w.modules {
		u, err := w.moduleUnit(ctx, m)
		if err != nil {
			return Changes{}, err
		}
		units = append(units, u)
		folders = append(folders, w.foldersOf(cdktf.ModuleOf(m.Module))...)
	}
	return w.bringIn(units, folders, ofCDKTF)
}

func (w *pythonWriter) moduleUnit(ctx context.Context, declared module) (unit, error) {
	loaded, err := w.load(ctx, declared)
	if err != nil {
		return unit{}, err
	}
	m := cdktf.ModuleOf(declared.Module)
	files := map[string][]byte{}
	for name, content := range python.Module(w.library, m, loaded.Module) {
		for _, folder := range w.foldersOf(m) {
			files[folder+"/"+name] = content
		}
	}
	version := declared.revision.Version.String()
	inputs := []string{version}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		inputs = append(inputs, name, string(files[name]))
	}
	return unit{name: moduleUnitName(m), version: version, inputs: fsutil.Key(inputs...), generate: writing(files)}, nil
}
