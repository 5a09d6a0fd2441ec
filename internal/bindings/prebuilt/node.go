package prebuilt

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

const namePattern = `@cdkt[fn]/provider-[a-z0-9-]+`

var (
	packageName    = regexp.MustCompile(`^` + namePattern + `$`)
	sourceFile     = regexp.MustCompile(`\.[cm]?[jt]sx?$`)
	typeScriptFile = regexp.MustCompile(`\.[cm]?tsx?$`)
)

// nodeApp is one in TypeScript or JavaScript.
type nodeApp struct {
	project *project.Project
	// typeScript is all of the project's own source in that language.
	typeScript []string
}

// find reads the source of the npm package that the project lies in, and what is installed for that.
func (a *nodeApp) find() (packages []Package, _ error) {
	own := npm.PackageOf(a.project.Dir)
	importers, neededBy, err := a.scan(own)
	if err != nil {
		return nil, err
	}
	for name, dependents := range own.Dependents() {
		neededBy[name] = append(neededBy[name], dependents...)
	}
	listed := own.Dependencies()
	var errs []error
	inUse := sorted.Keys(importers, neededBy)
	for _, name := range sorted.Set(inUse, slices.Collect(maps.Keys(listed))) {
		if !packageName.MatchString(name) {
			continue
		}
		found := Package{Name: name, NeededBy: sorted.Set(neededBy[name]), importers: importers[name]}
		_, found.IsListed = listed[name]
		if files := found.importers; len(files) > 0 {
			found.Provider, err = providerOf(npm.Installed(filepath.Dir(files[0]), name), name)
			errs = append(errs, diag.Locate(a.project.Label(files[0]), err))
		}
		packages = append(packages, found)
	}
	return packages, errors.Join(errs...)
}

// identify has nothing left to do, since find knows where the packages are.
func (a *nodeApp) identify(*Package, Watch) error { return nil }

// scan returns, by package, the files that can be rewritten, and the labels of those that import it and cannot.
// Compiled files count as source, so that no old build can pass the proof for the new one.
func (a *nodeApp) scan(own npm.Package) (importers, others map[string][]string, _ error) {
	p := a.project
	importers, others = map[string][]string{}, map[string][]string{}
	skip := func(dir, name string) bool { return name == ".yarn" || isGenerated(p, dir) }
	var errs []error
	for file, entry := range fsutil.Walk(cmp.Or(own.Dir, p.Dir), skip) {
		if !entry.Type().IsRegular() || !sourceFile.MatchString(file) {
			continue
		}
		isOwn := owns(p, filepath.Dir(file), func(dir string) bool { return npm.In(dir).Name() != "" })
		if isOwn && isTypeScript(file) {
			a.typeScript = append(a.typeScript, file)
		}
		_, text, err := read(p, file)
		errs = append(errs, err)
		for _, m := range token.FindAllSubmatch(text, -1) {
			switch name := string(m[3]); {
			case name == "":
			case isOwn && inLibrary.Match(m[4]):
				importers[name] = append(importers[name], file)
			case !hasItsOwn(file, name, own):
				others[name] = append(others[name], fsutil.Relative(p.Dir, file))
			}
		}
	}
	return importers, others, errors.Join(errs...)
}

// hasItsOwn reports whether a file lies in another package than ours, which depends on a prebuilt one itself.
func hasItsOwn(file, name string, ours npm.Package) bool {
	theirs := npm.PackageOf(filepath.Dir(file))
	_, depends := theirs.Dependencies()[name]
	return depends && theirs.Dir != ours.Dir
}

func isTypeScript(file string) bool {
	return typeScriptFile.MatchString(file) && !strings.Contains(filepath.Base(file), ".d.")
}

func (a *nodeApp) mayBeCompiled(file string) bool {
	stem := func(file string) string {
		name, _, _ := strings.Cut(filepath.Base(file), ".")
		return name
	}
	return !isTypeScript(file) && slices.ContainsFunc(a.typeScript, func(source string) bool { return stem(source) == stem(file) })
}

func (a *nodeApp) settled() (*project.Project, error) {
	p := a.project
	language := project.JavaScript
	if len(a.typeScript) > 0 {
		language = project.TypeScript
	}
	var err error
	if p.Language != language && p.Language != project.JavaScript {
		if p, err = p.WithSetting("language", language); err != nil {
			return nil, err
		}
	}
	root := a.compilersRoot()
	if fsutil.Contains(root, p.Dir) || p.BindingsDir != "" || fsutil.Exists(bindings.FolderOfCDKTF(p)) {
		return p, nil
	}
	return p.WithSetting("codeMakerOutput", path.Join(fsutil.Relative(p.Dir, root), bindings.DefaultFolder))
}

// compilersRoot is the folder that tsc mirrors in another. It refuses a file outside that, or moves all that it writes one folder down.
func (a *nodeApp) compilersRoot() string {
	p := a.project
	settings := npm.CompilerSettingsIn(p.Dir)
	if root := settings.Get("compilerOptions", "rootDir").Str(); root != "" {
		return p.Path(root)
	}
	var folders []string
	for _, file := range a.typeScript {
		if settings.Covers(p.Label(file)) {
			folders = append(folders, filepath.Dir(file))
		}
	}
	mayWriteElsewhere := settings.Get("compilerOptions", "outDir") != nil || settings.Get("extends") != nil
	if len(folders) == 0 || !mayWriteElsewhere {
		return p.Dir
	}
	return fsutil.CommonFolder(folders)
}

func (a *nodeApp) rewrite(text []byte, file string, imported []Package, declared *project.Project) []byte {
	folders := map[string]string{}
	for _, p := range imported {
		folders[p.Name] = fsutil.Abs(bindings.FolderOfCDKTF(declared), cdktf.ProviderFolder(p.Provider.Name))
	}
	return rewrite(text, file, folders, extensionIn(file, declared))
}

// checkNames has nothing to do, since only paths change.
func (a *nodeApp) checkNames([]byte, string, *project.Project) error { return nil }

func (a *nodeApp) loaders(p Package, w Watch) (labels []string) {
	dir := npm.Installed(a.project.Dir, p.Name).Dir
	for file, loader := range w.loads() {
		switch {
		case dir == "" || !fsutil.Contains(dir, file) || fsutil.Contains(dir, loader):
		case loader == "":
			labels = append(labels, "an ES module that the app loads")
		default:
			labels = append(labels, fsutil.Relative(a.project.Dir, loader))
		}
	}
	return labels
}

func (a *nodeApp) uninstall() string { return npm.ManagerOf(a.project.Dir).Uninstall() }
