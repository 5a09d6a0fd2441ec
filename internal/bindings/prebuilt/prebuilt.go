// Package prebuilt finds the prebuilt provider packages of an app, and works out the edits that take it off them.
package prebuilt

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
	"github.com/tfsynth/tfsynth/pinning"
)

// Package is a prebuilt one.
type Package struct {
	Name string
	// Provider is what it was built from. It is nil unless the project's own source imports the package.
	Provider *Provider
	// IsListed says that the project has it among its dependencies.
	IsListed bool
	// NeededBy are the dependencies and the files that will go on using it.
	NeededBy []string

	// importers are the files to rewrite.
	importers []string
}

// Provider is what a package writes into required_providers.
type Provider struct {
	Name, Source string
	Version      pinning.Version
}

// Use is all that a project has of prebuilt packages.
type Use struct {
	Packages []Package

	project  *project.Project
	language language
}

// language is what differs between an app on npm's packages and one on Python's.
type language interface {
	find() ([]Package, error)
	// identify gives an imported package its Provider, once the app has run under a watch.
	identify(p *Package, w Watch) error
	// settled returns the project with the settings that its bindings need.
	settled() (*project.Project, error)
	// rewrite leads a file's imports of some packages to the bindings of that project.
	rewrite(text []byte, file string, imported []Package, declared *project.Project) []byte
	// checkNames refuses a file in which those would mean something else.
	checkNames(text []byte, file string, declared *project.Project) error
	// mayBeCompiled reports whether a compiler may have made one of the files of another.
	mayBeCompiled(file string) bool
	// loaders says what has loaded a package in the run after the rewrite.
	loaders(p Package, w Watch) []string
	// uninstall is the command that removes packages.
	uninstall() string
}

// Find reads a project's source, and what it depends on.
func Find(p *project.Project) (u *Use, err error) {
	u = &Use{project: p}
	switch {
	case bindings.IsPython(p):
		u.language = &pythonApp{project: p}
	case bindings.MayRunOnNode(p):
		u.language = &nodeApp{project: p}
	default:
		return nil, diag.Errorf("--replace-prebuilt", "works on apps in TypeScript, JavaScript and Python").
			WithFix("declare each provider with `tfsynth add`, run `tfsynth get`, and change the imports by hand")
	}
	u.Packages, err = u.language.find()
	return u, err
}

// HasWork reports whether there is something to replace, or to uninstall.
func (u *Use) HasWork() bool {
	return slices.ContainsFunc(u.Packages, func(p Package) bool { return len(p.importers) > 0 || len(p.NeededBy) == 0 })
}

// Identify finds out what the imported packages were built from, with the help of the app's run before any edit.
func (u *Use) Identify(w Watch) error {
	var errs []error
	for i, p := range u.Packages {
		if len(p.importers) > 0 {
			errs = append(errs, diag.Locate(u.project.Label(p.importers[0]), u.language.identify(&u.Packages[i], w)))
		}
	}
	return errors.Join(errs...)
}

// Imported returns the packages that there is something to rewrite for.
func (u *Use) Imported() []Package {
	return slices.DeleteFunc(slices.Clone(u.Packages), func(p Package) bool { return p.Provider == nil })
}

// Edits turn the imports into those of the bindings of a project, which is the one from Declare.
func (u *Use) Edits(declared *project.Project) (edits []fsutil.Edit, _ error) {
	var files []string
	for _, p := range u.Imported() {
		files = sorted.Set(files, p.importers)
	}
	for _, file := range files {
		data, text, err := read(u.project, file)
		if err != nil {
			return nil, err
		}
		if err := u.language.checkNames(text, file, declared); err != nil {
			return nil, err
		}
		after, err := textfile.EncodeLike(data, u.language.rewrite(text, file, u.Imported(), declared))
		if err != nil {
			return nil, err
		}
		edits = append(edits, fsutil.Edit{Path: file, Name: declared.Label(file), Before: data, After: after})
	}
	return edits, nil
}

// MayBeCompiled reports whether the app's command may write one of the edited files again.
func (u *Use) MayBeCompiled(file string) bool { return u.language.mayBeCompiled(file) }

// NoteLoaders has each package be needed by something, if the app has loaded it after the edits.
func (u *Use) NoteLoaders(w Watch) {
	for i, p := range u.Packages {
		if len(p.NeededBy) == 0 {
			u.Packages[i].NeededBy = sorted.Set(u.language.loaders(p, w))
		}
	}
}

// Uninstall is the command that removes the packages that nothing needs, or "".
func (u *Use) Uninstall() string {
	var unneeded []string
	for _, p := range u.Packages {
		if p.IsListed && len(p.NeededBy) == 0 {
			unneeded = append(unneeded, p.Name)
		}
	}
	if len(unneeded) == 0 {
		return ""
	}
	return u.language.uninstall() + " " + strings.Join(unneeded, " ")
}

// isGenerated reports whether a folder is a project's output or its bindings, or is never part of an app.
func isGenerated(p *project.Project, dir string) bool {
	isOutput := func(e project.Environment) bool { return p.OutputOf(e) == dir }
	name := filepath.Base(dir)
	return name == "node_modules" || protocol.NeverShipped(name, "") ||
		dir == p.Path(p.Output) || dir == bindings.FolderOfCDKTF(p) || slices.ContainsFunc(p.Environments, isOutput)
}

// owns reports whether a folder is a project's, and not that of another project or package inside it.
func owns(p *project.Project, dir string, isPackage func(dir string) bool) bool {
	if dir == p.Dir {
		return true
	}
	isAnothers := fsutil.Exists(filepath.Join(dir, project.FileName)) || isPackage(dir)
	return !isAnothers && fsutil.Contains(p.Dir, dir) && owns(p, filepath.Dir(dir), isPackage)
}

var mention = regexp.MustCompile(`/provider-|_provider_`)

// read returns a file's bytes, and its text if that may name a package.
func read(p *project.Project, file string) (data, text []byte, err error) {
	label := p.Label(file)
	if data, err = textfile.Read(file, label, textfile.MaxStack); err != nil {
		return nil, nil, err
	}
	text, err = textfile.Decode(label, data)
	if !mention.Match(text) && !mention.Match(data) {
		return data, nil, nil
	}
	return data, text, err
}

// providerOf reads the code, since the manifest has neither the local name nor the source as it is spelt.
func providerOf(installed npm.Package, name string) (*Provider, error) {
	if installed.Dir == "" {
		return nil, diag.Errorf("", "imports %s, which is not installed", name).
			WithFix("install the project's packages: that one says which version the provider has")
	}
	code, _ := textfile.Read(fsutil.Abs(installed.Dir, "lib/provider/index.js"), name, textfile.MaxSettings)
	field := func(key string) string {
		if m := regexp.MustCompile(`(?m)^\s*` + key + `: ['"]([^'"]+)`).FindSubmatch(code); m != nil {
			return string(m[1])
		}
		return ""
	}
	p := &Provider{Name: field("terraformResourceType"), Source: field("terraformProviderSource")}
	var err error
	if p.Version, err = pinning.ParseVersion(field("providerVersion")); err != nil || p.Name == "" || p.Source == "" {
		return nil, diag.Errorf("", "imports %s %s, which does not say what it was built from", name, installed.Version()).
			WithFix("update it to a release for cdktf 0.20 or later")
	}
	return p, nil
}
