package prebuilt

import (
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/bindings/python"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/pip"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

const (
	modulePattern = `(?:cdktf_cdktf|cdktn)_provider_\w+`
	pythonLiteral = `(?s:"""(?:\\.|.)*?"""|'''(?:\\.|.)*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')`
)

var (
	// pythonToken matches a comment, a string, or a name with the dot before it.
	pythonToken = regexp.MustCompile(`#[^\r\n]*|` + pythonLiteral + `|\.?\w+`)
	moduleName  = regexp.MustCompile(`^` + modulePattern + `$`)
	// moduleInString matches one that is surely meant as a name, as for importlib or a mock.
	moduleInString = regexp.MustCompile(`^["'](` + modulePattern + `)[\w.]*["']$`)
	importablePath = regexp.MustCompile(`^[\pL_][\pL\w]*(/[\pL_][\pL\w]*)*$`)
)

// pythonApp is one in Python. Only its command knows where its packages are installed.
type pythonApp struct {
	project *project.Project
	// library and its version are what the packages were built for.
	library, version string
}

func moduleOf(p Package) string { return strings.ReplaceAll(p.Name, "-", "_") }

func (a *pythonApp) find() (packages []Package, _ error) {
	importers, others, err := a.scan()
	listed := pip.Around(a.project.Dir).Listed()
	modules := sorted.Keys(importers, others)
	for _, name := range listed {
		modules = append(modules, strings.ReplaceAll(name, "-", "_"))
	}
	for _, module := range sorted.Set(modules) {
		if name := strings.ReplaceAll(module, "_", "-"); moduleName.MatchString(module) {
			packages = append(packages, Package{
				Name: name, IsListed: slices.Contains(listed, name), NeededBy: sorted.Set(others[module]), importers: importers[module],
			})
		}
	}
	return packages, err
}

// scan returns, by module, the files that can be rewritten, and the labels of those that name it and cannot.
func (a *pythonApp) scan() (importers, others map[string][]string, _ error) {
	p := a.project
	importers, others = map[string][]string{}, map[string][]string{}
	skip := func(dir, _ string) bool { return pip.IsInstallation(dir) || isGenerated(p, dir) }
	var errs []error
	for file, entry := range fsutil.Walk(p.Dir, skip) {
		if !entry.Type().IsRegular() || filepath.Ext(file) != ".py" {
			continue
		}
		_, text, err := read(p, file)
		errs = append(errs, err)
		for _, token := range pythonToken.FindAllString(string(text), -1) {
			switch inString := moduleInString.FindStringSubmatch(token); {
			case inString != nil:
				others[inString[1]] = append(others[inString[1]], p.Label(file))
			case !moduleName.MatchString(token):
			case owns(p, filepath.Dir(file), pip.IsProject):
				importers[token] = append(importers[token], file)
			default:
				others[token] = append(others[token], p.Label(file))
			}
		}
	}
	return importers, others, errors.Join(errs...)
}

// identify leaves a package to its files if the app never loads it, since nothing would prove their rewrite.
func (a *pythonApp) identify(p *Package, w Watch) (err error) {
	if loaded := w.loadedByJSII(moduleOf(*p)); loaded.Dir != "" {
		a.library = loaded.Library()
		a.version = strings.TrimPrefix(loaded.Dependencies()[a.library], "^")
		p.Provider, err = providerOf(loaded, p.Name)
		return err
	}
	for _, file := range p.importers {
		p.NeededBy = sorted.Set(p.NeededBy, []string{a.project.Label(file)})
	}
	return nil
}

// root is the folder that Python imports from: that of the app's script.
func (a *pythonApp) root() string {
	p := a.project
	if script := pip.ScriptOf(p.App, p.Dir); script != "" {
		return filepath.Dir(script)
	}
	return p.Dir
}

// packageOf is what the app imports a project's bindings as, or "" if it cannot.
func (a *pythonApp) packageOf(p *project.Project) string {
	folder := bindings.FolderOfCDKTF(p)
	roots := []string{a.root()}
	if fsutil.Exists(folder) { // then the app has its ways
		roots = append(roots, p.Dir)
	}
	for _, root := range roots {
		if name := fsutil.Relative(root, folder); importablePath.MatchString(name) {
			return strings.ReplaceAll(name, "/", ".")
		}
	}
	return ""
}

func (a *pythonApp) settled() (*project.Project, error) {
	p := a.project
	switch folder := bindings.FolderOfCDKTF(p); {
	case a.packageOf(p) != "":
		return p, nil
	case fsutil.Exists(folder):
		return nil, diag.Errorf(p.Label(folder), "is not a name that Python can import from").
			WithFix(`set "codeMakerOutput" to %q`, python.UsualFolder)
	}
	return p.WithSetting("codeMakerOutput", path.Join(fsutil.Relative(p.Dir, a.root()), python.UsualFolder))
}

// rewrite replaces a module's name wherever the code has it, which serves every form of import.
func (a *pythonApp) rewrite(text []byte, _ string, imported []Package, declared *project.Project) []byte {
	packages := map[string]string{}
	for _, p := range imported {
		packages[moduleOf(p)] = a.packageOf(declared) + "." + python.Folder(p.Provider.Name)
	}
	return pythonToken.ReplaceAllFunc(text, func(token []byte) []byte {
		if name := packages[string(token)]; name != "" {
			return []byte(name)
		}
		return token
	})
}

// checkNames refuses a variable with the name of the bindings' package, in a file that will have to use that name.
func (a *pythonApp) checkNames(text []byte, file string, declared *project.Project) error {
	name, _, _ := strings.Cut(a.packageOf(declared), ".")
	line := hidingLine(string(text), name)
	if line == 0 {
		return nil
	}
	return diag.Errorf(diag.At(declared.Label(file), line), "the name %s would hide the bindings here; nothing was changed", name).
		WithFix("rename it, or import from the prebuilt package with `from ... import`")
}

// hidingLine is the first that has a name as more than a package's, or 0. That is harmless if only `from` names the prebuilt ones.
func hidingLine(text, name string) (line int) {
	isNeeded := false
	previous := ""
	for _, at := range pythonToken.FindAllStringIndex(text, -1) {
		token := text[at[0]:at[1]]
		isNeeded = isNeeded || moduleName.MatchString(token) && previous != "from"
		isPackage := previous == "from" || previous == "import" || strings.HasPrefix(text[at[1]:], ".")
		if token == name && !isPackage && line == 0 {
			line = 1 + strings.Count(text[:at[0]], "\n")
		}
		previous = token
	}
	if !isNeeded {
		return 0
	}
	return line
}

func (a *pythonApp) mayBeCompiled(string) bool { return false }

func (a *pythonApp) loaders(p Package, w Watch) []string {
	if w.loadedByJSII(moduleOf(p)).Dir == "" {
		return nil
	}
	return []string{"a package that the app imports"}
}

// uninstall first adds the library if only the packages have brought it, since it would go with them.
func (a *pythonApp) uninstall() string {
	around := pip.Around(a.project.Dir)
	if a.library == "" || slices.Contains(around.Listed(), a.library) {
		return around.Manager.Uninstall()
	}
	return around.Manager.Add(a.library+"~="+a.version) + " && " + around.Manager.Uninstall()
}
