package bindings

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings/golang"
	"github.com/tfsynth/tfsynth/internal/bindings/scaffold"
	"github.com/tfsynth/tfsynth/internal/engine/schemacache"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/parallel"
	"github.com/tfsynth/tfsynth/internal/sys/release"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// goWriter writes a package for each resource that the app imports.
type goWriter struct {
	*Folder
	tree *golang.Tree
}

// DefaultGoFolder has the bindings of a Go project that names none.
const DefaultGoFolder = "generated"

func goFolder(p *project.Project) string { return p.Path(cmp.Or(p.BindingsDir, DefaultGoFolder)) }

// UsesGoLibrary reports whether a project's app is written against tfsynth's own library.
// A project in another language may lie in a Go module that uses it.
func UsesGoLibrary(p *project.Project) bool {
	mayBeGo := slices.Contains([]string{"", project.Go}, languageOf(p)) || golang.HasGoFiles(p.Dir) || fsutil.Exists(p.Path("go.mod"))
	return mayBeGo && golang.UsesLibrary(goFolder(p))
}

func (f *Folder) openGo() error {
	tree := golang.Open(f.project.Dir, goFolder(f.project), f.project.Path(f.project.Output), f.Journal)
	if tree == nil {
		return nil
	}
	if tree.ToolVersion != "" && !release.IsBuiltFrom(golang.LibraryModule, tree.ToolVersion) {
		return diag.Errorf("go.mod", "has tfsynth %s as a tool and as the library, and this is %s", tree.ToolVersion, release.Version).
			WithFix("run `go tool tfsynth`")
	}
	w := goWriter{f, tree}
	f.writer = w
	f.Location = tree.ImportPath
	var errs []error
	for _, name := range f.Packages {
		if folder := w.folderOf(name); tree.Imports[folder] == "" {
			tree.Imports[folder] = "tfsynth get " + name
		}
	}
	for _, declared := range f.project.Providers {
		if len(w.wanted(providerFolder(declared))) > 0 {
			f.providers = append(f.providers, provider{Provider: declared})
		}
	}
	for _, declared := range f.project.Modules {
		switch folder := golang.ModuleFolder(declared.Name); {
		case len(w.wanted(folder)) == 0:
		case w.declares(folder):
			errs = append(errs, nameTaken(declared.Where, folder))
		default:
			f.modules = append(f.modules, module{Module: declared, key: path.Base(folder)})
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(tree.Imports)) {
		if !w.declares(folder) {
			const problem = "imports the bindings %s, but %s declares no such provider or module"
			errs = append(errs, diag.Errorf(tree.Imports[folder], problem, folder, project.FileName).
				WithFix("run `tfsynth add` with its source"))
		}
	}
	return errors.Join(errs...)
}

func providerFolder(p project.Provider) string { return golang.Provider{Name: p.Name}.Folder() }

// folderOf takes a package's import path, its folder, or its name alone.
func (w goWriter) folderOf(name string) string {
	name = strings.TrimPrefix(path.Clean(name), w.tree.ImportPath+"/")
	name = strings.TrimPrefix(name, w.project.Label(w.tree.Dir)+"/")
	if strings.Contains(name, "/") {
		return name
	}
	for _, m := range w.project.Modules {
		if folder := golang.ModuleFolder(m.Name); m.Name == name || path.Base(folder) == name {
			return folder
		}
	}
	folder := name
	typeName := strings.TrimPrefix(strings.TrimPrefix(name, "data_"), "ephemeral_")
	for _, p := range w.project.Providers {
		// The types of google-beta start with google.
		stem, _, _ := strings.Cut(p.Address.Type, "-")
		switch {
		case p.Name == name:
			return providerFolder(p)
		case strings.HasPrefix(typeName, p.Name+"_"), strings.HasPrefix(typeName, stem+"_") && folder == name:
			folder = providerFolder(p) + "/" + name
		}
	}
	return folder
}

// wanted lists the packages in a folder that are imported, or that should be kept current.
func (w goWriter) wanted(folder string) []string {
	wanted := slices.Collect(maps.Keys(w.tree.Imports))
	for existing, header := range w.tree.Headers {
		if header != scaffold.StarterHeader && (w.scope == Current || len(w.Packages) > 0) {
			wanted = append(wanted, existing)
		}
	}
	if w.wantsAll() {
		wanted = append(wanted, folder)
	}
	wanted = slices.DeleteFunc(wanted, func(name string) bool { return name != folder && !strings.HasPrefix(name, folder+"/") })
	return sorted.Set(wanted)
}

func (w goWriter) declares(folder string) bool {
	top, _, _ := strings.Cut(folder, "/")
	return slices.ContainsFunc(w.providers, func(p provider) bool { return providerFolder(p.Provider) == top }) ||
		slices.ContainsFunc(w.modules, func(m module) bool { return golang.ModuleFolder(m.Name) == folder })
}

func (w goWriter) follow(ctx context.Context, _ bool) (Changes, error) {
	var changes Changes
	var kept []string
	var errs []error
	for _, p := range w.providers {
		existing, written, err := w.followProvider(ctx, p)
		kept = append(kept, existing...)
		changes.Written = append(changes.Written, written...)
		errs = append(errs, err)
	}
	for _, m := range w.modules {
		folder := golang.ModuleFolder(m.Name)
		written, err := w.followModule(ctx, m)
		kept = append(kept, folder)
		errs = append(errs, err)
		if written {
			changes.Written = append(changes.Written, folder)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return changes, err
	}
	slices.Sort(kept)
	for _, folder := range slices.Sorted(maps.Keys(w.tree.Headers)) {
		if _, keep := slices.BinarySearch(kept, folder); !keep {
			changes.Removed = append(changes.Removed, folder)
			errs = append(errs, w.tree.Remove(folder))
		}
	}
	shared, err := scaffold.ShareLibrary(w.tree.ModuleDir, w.tree.LibraryDir, w.Journal, w.Engine.Log.Report)
	errs = append(errs, err)
	if changes.Any() || w.scope != Current {
		errs = append(errs, scaffold.RefreshLibrary(w.tree.LibraryDir, w.Journal), scaffold.RefreshLibrary(shared, w.Journal))
	}
	return changes, errors.Join(errs...)
}

// followProvider returns the provider's packages that exist afterwards, and those of them that it wrote.
func (w goWriter) followProvider(ctx context.Context, declared provider) (existing, written []string, err error) {
	p := golang.Provider{Name: declared.Name, Source: declared.Source, Version: w.revision(declared)}
	wanted := w.wanted(p.Folder())
	header := p.Header()
	stale := func(folder string) bool { return w.tree.Headers[folder] != header }
	if w.scope != Everything && !slices.ContainsFunc(wanted, stale) {
		return wanted, nil, nil
	}
	schema, err := schemacache.Load(ctx, w.Engine, declared.answer.Provider, declared.answer.Chosen)
	if err != nil {
		return nil, nil, err
	}
	available := p.Packages(schema)
	if w.scope == Everything {
		wanted = sorted.Set(wanted, slices.Collect(maps.Keys(available)))
	}
	var errs []error
	for _, folder := range wanted {
		switch _, exists := available[folder]; {
		case exists:
			existing = append(existing, folder)
			if stale(folder) {
				written = append(written, folder)
			}
		case w.tree.Imports[folder] != "":
			nearest, _ := diag.Nearest(folder, slices.Collect(maps.Keys(available)))
			errs = append(errs, diag.Errorf(w.tree.Imports[folder], "%s %s has nothing named %s", p.Source, p.Version, path.Base(folder)).
				WithFix("the nearest package is %s/%s", w.tree.ImportPath, nearest))
		}
	}
	if len(errs) > 0 || len(written) == 0 {
		return existing, nil, errors.Join(errs...)
	}

	defer w.Engine.Log.Step("Generating Go bindings for %s %s", p.Source, p.Version)()
	err = parallel.Each(ctx, written, func(folder string) error {
		source, err := p.Generate(schema, available[folder])
		if err != nil {
			return err
		}
		return w.tree.Write(folder, source)
	})
	for _, folder := range written {
		w.tree.Headers[folder] = header
	}
	return existing, written, err
}
