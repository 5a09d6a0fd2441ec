package bindings

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
	"github.com/tfsynth/tfsynth/internal/bindings/typescript"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/appsource"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// typeScriptWriter writes the whole of each provider that the app imports from.
type typeScriptWriter struct {
	*recorded
	library typescript.Library
	// forgetBuilds is removeBuildRecords, once.
	forgetBuilds func() error
}

func (f *Folder) openTypeScript() error {
	r, err := f.openRecorded()
	if err != nil {
		return err
	}
	w := &typeScriptWriter{recorded: r}
	r.mayReplace = w.isGenerated
	if !runsCompiled.MatchString(f.project.App) && f.project.Language != project.JavaScript {
		w.forgetBuilds = sync.OnceValue(w.removeBuildRecords)
		r.files.BeforeChange = w.removeCompiled
	}
	if !r.takeOver(r.hasTypeScriptOfCDKTF) {
		return nil
	}
	imported := sync.OnceValue(r.typeScriptImports)
	wanted := func(name string) bool {
		return r.wants(name) || slices.ContainsFunc(imported(), func(imported string) bool {
			return imported == "" || strings.HasPrefix(name+"/", imported+"/") || strings.HasPrefix(imported, name+"/")
		})
	}
	for _, declared := range f.project.Providers {
		if wanted(cdktf.ProviderFolder(declared.Name)) {
			f.providers = append(f.providers, provider{Provider: declared})
		}
	}
	err = r.declareModules(func(m cdktf.Module) bool { return wanted(m.Path) })
	if r.hasWork() {
		f.writer = w
		w.library = w.findLibrary()
	}
	return err
}

// hasTypeScriptOfCDKTF reports whether its generator was the last to write here.
func (r *recorded) hasTypeScriptOfCDKTF() bool {
	indexes := fsutil.Glob(r.files.Dir, "providers/*/index.ts")
	_ = fs.WalkDir(os.DirFS(r.files.Dir), "modules", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".ts") && !strings.HasSuffix(name, ".d.ts") {
			indexes = append(indexes, name)
		}
		return err
	})
	isTheirs := func(name string) bool { return headerOfCDKTF.Match(fsutil.Head(r.path(name))) }
	return fsutil.Exists(r.path(constraintsFile)) || slices.ContainsFunc(indexes, isTheirs)
}

var (
	headerOfCDKTF  = regexp.MustCompile(`^\x{feff}?(// https://.*\n)?// generated ` + originsOfCDKTF)
	readmeOfCDKTF  = regexp.MustCompile("^# `.*`\\s+Refer to the Terraform Registry for docs: .*\\s*$")
	structsOfCDKTF = regexp.MustCompile(`^providers/[^/]+/[^/]+/index-structs/(index|structs\d+)\.ts$`)
)

const originsOfCDKTF = `(by cdkt[fn] get|from terraform resource schema|from provider function schema)`

// isGenerated leaves scripts to tsc, unless they are ours to write.
func (w *typeScriptWriter) isGenerated(name string, content []byte) bool {
	isScript := path.Ext(name) == ".js" && bytes.Contains(content, []byte(strings.TrimSpace(typescript.Header)))
	isScope := string(fsutil.UnixLines(content)) == typescript.Scope
	return isGeneratedSource(name, content) || w.library.WithScripts && (isScript || isScope)
}

func isGeneratedSource(name string, content []byte) bool {
	if path.Base(name) == "README.md" {
		return readmeOfCDKTF.Match(content)
	}
	isOurs := bytes.HasPrefix(fsutil.UnixLines(content), []byte(typescript.Header))
	isSource := path.Ext(name) == ".ts" && !strings.HasSuffix(name, ".d.ts")
	return isSource && (isOurs || headerOfCDKTF.Match(content) || structsOfCDKTF.MatchString(name))
}

// runsCompiled matches a command that runs what tsc has written, which is then tsc's to keep up to date.
var runsCompiled = regexp.MustCompile(`(^|[\s;&])node\s+[^\s-]\S*\.[cm]?js\s*($|[;&])`)

var compiledExtensions = []string{".js", ".js.map", ".d.ts", ".d.ts.map"}

// RemoveCompiled removes what tsc has written beside the generated files of a folder.
func RemoveCompiled(folder string) {
	for file := range fsutil.Walk(folder, func(_, _ string) bool { return false }) {
		if isGeneratedSource(filepath.Base(file), fsutil.Head(file)) {
			for _, extension := range compiledExtensions {
				_ = os.Remove(strings.TrimSuffix(file, ".ts") + extension)
			}
		}
	}
}

// removeCompiled removes what tsc has written beside a file. Under ts-node, Node would prefer that to a newer source.
func (w *typeScriptWriter) removeCompiled(name string) error {
	stem, isSource := strings.CutSuffix(w.path(name), ".ts")
	for _, extension := range compiledExtensions {
		if !isSource || !fsutil.Exists(stem+extension) {
			continue
		}
		// First, so that no kill leaves tsc believing in a file that is gone.
		if err := w.forgetBuilds(); err != nil {
			return err
		}
		if err := w.Journal.Remove(stem + extension); err != nil {
			return err
		}
	}
	return nil
}

// removeBuildRecords has an incremental tsc write every file again. It would not notice that one is gone.
func (w *typeScriptWriter) removeBuildRecords() error {
	for _, name := range fsutil.Glob(w.project.Dir, "*.tsbuildinfo") {
		if err := w.Journal.Remove(w.project.Path(name)); err != nil {
			return err
		}
	}
	return nil
}

// typeScriptImports returns the paths in the bindings folder that the app imports, or gives an alias. An empty one is all of it.
func (r *recorded) typeScriptImports() (paths []string) {
	folder := filepath.Base(r.files.Dir)
	mention := regexp.MustCompile(`["'` + "`" + `/]` + regexp.QuoteMeta(folder) + `/(\*"|(?:providers|modules|\.\.)\b[\w./-]*)`)
	for _, file := range r.App.Files() {
		if !bytes.Contains(file.Text, []byte(folder+"/")) {
			continue
		}
		for _, m := range mention.FindAllSubmatch(file.Text, -1) {
			imported := strings.TrimSuffix(strings.TrimSuffix(strings.Trim(string(m[1]), `*"/`), ".js"), ".ts")
			if imported != "" || path.Ext(file.Name) == ".json" {
				paths = append(paths, imported)
			}
		}
	}
	return paths
}

// libraryName takes the package's own word, then its source's, and then whichever resolves.
func (w *typeScriptWriter) libraryName(own npm.Package) string {
	if name := own.Library(); name != "" {
		return name
	}
	for _, name := range []string{npm.CDKTN, npm.CDKTF} {
		statement := regexp.MustCompile(`(from|require\()\s*["']` + name + `["'/]`)
		imports := func(f appsource.File) bool { return bytes.Contains(f.Text, []byte(name)) && statement.Match(f.Text) }
		if slices.ContainsFunc(w.App.Files(), imports) {
			return name
		}
	}
	name, _ := npm.LibraryAround(w.project.Dir)
	return cmp.Or(name, npm.CDKTF)
}

func (w *typeScriptWriter) findLibrary() typescript.Library {
	own := npm.PackageOf(w.project.Dir)
	library := typescript.Library{
		Package:     w.libraryName(own),
		ForJSII:     own.Get("jsii") != nil,
		WithScripts: w.project.Language == project.JavaScript,
	}
	if extension := w.project.ImportExtension; extension != nil {
		library.Extension = *extension
	} else if own.IsESModule() {
		library.Extension = ".js"
	}
	if library.Package == npm.CDKTN {
		installed := findAbove(w.project.Dir, "node_modules/cdktn/lib")
		library.HasNewerBlocks = installed == "" || fsutil.Exists(filepath.Join(installed, "terraform-ephemeral-resource.js"))
	}
	return library
}

// findAbove returns the path of a name in dir or the nearest folder above it, or "".
func findAbove(dir, name string) string {
	if dir = fsutil.Above(dir, name, os.Stat); dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}

func (w *typeScriptWriter) follow(ctx context.Context, _ bool) (Changes, error) {
	var units []unit
	for _, declared := range w.providers {
		l := layout{language: "TypeScript", format: typescript.Format, folder: cdktf.ProviderFolder(declared.Name)}
		u, err := w.providerUnit(ctx, declared, w.describe(declared, w.library), l)
		if err != nil {
			return Changes{}, err
		}
		units = append(units, u)
	}
	for _, m := range w.modules {
		u, err := w.moduleUnit(ctx, m)
		if err != nil {
			return Changes{}, err
		}
		units = append(units, u)
	}
	return w.bringIn(units, []string{"providers", "modules"}, fsutil.Glob(w.files.Dir, "providers/*"))
}

func (w *typeScriptWriter) moduleUnit(ctx context.Context, declared module) (unit, error) {
	loaded, err := w.load(ctx, declared)
	if err != nil {
		return unit{}, err
	}
	m := cdktf.ModuleOf(declared.Module)
	files := w.library.Module(m, loaded.Module)
	version := declared.revision.Version.String()
	inputs := fsutil.Key(string(files[m.Path+".ts"])+string(files[m.Path+".js"]), version)
	return unit{name: m.Path, version: version, inputs: inputs, generate: writing(files)}, nil
}
