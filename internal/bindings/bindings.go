// Package bindings keeps a project's generated code at the versions that are chosen for it. It has a writer for each kind of
// project: for tfsynth's Go library, for TypeScript, for Python, and for CDKTF's other languages.
// The packages below it only make source.
package bindings

import (
	"context"
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/pipeline/app"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/appsource"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Scope says which bindings there should be.
type Scope int

// The scopes.
const (
	Current    Scope = iota // what is imported or already there
	Declared                // also something for each declaration
	Everything              // all that the schemas have
)

// Sources is where the schemas and the modules' files come from.
type Sources struct {
	Engine   *engine.Engine
	Resolver *resolve.Resolver
	Modules  *modtree.Tree
	App      appsource.Source
	// Packages are the Go packages that the user has asked for by name.
	Packages []string
	// Others are the locks of the project's other environments. The bindings have the newest version of any.
	Others []lock.State
	// Replaced are the versions of prebuilt packages whose place the bindings take.
	Replaced lock.Entries
	// Journal gets every write.
	Journal *fsutil.Journal
}

// Folder is a project's bindings. A nil one is that of a project which has none to keep, and does nothing.
type Folder struct {
	Sources
	// Location is the Go path that the packages are under, or else the folder.
	Location string
	// Changed is all that Follow has done so far.
	Changed Changes

	project *project.Project
	scope   Scope
	writer  writer
	// providers and modules are the declarations that have bindings, at the versions that Follow was last given.
	providers []provider
	modules   []module
	// inherited are the versions of the bindings that CDKTF has made.
	inherited lock.Entries
	embedded  app.Embedded
}

type provider struct {
	project.Provider
	answer resolve.Answer
}

type module struct {
	project.Module
	// key is what the lock knows it by.
	key string
	// revision is none for one in a folder.
	revision lock.Revision
}

// writer brings one language's files to the versions in its folder's providers and modules.
// Unless it is told to be thorough, it may leave out what takes long.
type writer interface {
	follow(ctx context.Context, thorough bool) (Changes, error)
}

// Open reads what bindings there are, and which the app imports.
func Open(p *project.Project, scope Scope, sources Sources) (*Folder, error) {
	f := &Folder{Sources: sources, project: p, scope: scope}
	var err error
	switch language := languageOf(p); {
	case UsesGoLibrary(p):
		err = f.openGo()
	case language == "":
	case language == project.TypeScript:
		err = f.openTypeScript()
	case language == project.Python:
		err = f.openPython()
	default:
		err = f.openForeign(language)
	}
	if f.writer == nil {
		return nil, err
	}
	return f, err
}

// languageOf returns the CDKTF language of a project's app, or "". To CDKTF, JavaScript is TypeScript.
func languageOf(p *project.Project) string {
	switch {
	case p.App == "" && !p.HasOnlyBindings():
		return ""
	case slices.Contains([]string{project.TypeScript, project.Python, "java", "csharp", project.Go}, p.Language):
		return p.Language
	case p.Language == project.JavaScript || fsutil.Exists(p.Path(npm.CompilerFile)):
		return project.TypeScript
	}
	return ""
}

// IsPython reports whether a project's app is in that language.
func IsPython(p *project.Project) bool { return languageOf(p) == project.Python && !UsesGoLibrary(p) }

// MayRunOnNode reports whether nothing says that a project's app is in another language than TypeScript or JavaScript.
func MayRunOnNode(p *project.Project) bool {
	return slices.Contains([]string{"", project.TypeScript}, languageOf(p)) && !UsesGoLibrary(p)
}

// wantsAll reports whether each declaration is to have bindings, imported or not. Where there is no app, the imports are elsewhere.
func (f *Folder) wantsAll() bool { return f.scope != Current || f.project.HasOnlyBindings() }

// Embedded returns what tells these bindings from others in an app's output.
func (f *Folder) Embedded() app.Embedded {
	if f == nil {
		return app.Embedded{}
	}
	return f.embedded
}

// Choose returns the versions that the locks and the declarations alone give, one answer for each provider that has bindings.
func (f *Folder) Choose(ctx context.Context) (resolve.Answers, error) {
	if f == nil {
		return resolve.Answers{}, nil
	}
	dialect := require.Engine{Tofu: f.Engine.Tofu}
	var providers []resolve.Need
	var modules []resolve.ModuleNeed
	for _, p := range f.providers {
		providers = append(providers, resolve.Need{
			Provider: p.Address.On(dialect.Host()), Names: []string{p.Name}, Terms: require.Declared(p.Constraint, p.Where),
		})
	}
	for _, m := range f.modules {
		if f.targetOf(m).Dir == "" {
			modules = append(modules, resolve.ModuleNeed{
				Call: m.key, Module: m.Module.Module, Names: []string{m.Name, m.Address()}, Where: m.Where,
				Terms: require.Declared(m.Constraint(dialect.ModuleDialect()), m.Where),
			})
		}
	}
	inherited := lock.Entries{}
	maps.Copy(inherited, f.inherited)
	maps.Copy(inherited, f.Replaced)
	return f.Resolver.Bind(ctx, providers, modules, inherited)
}

// Changes lists packages, or providers and modules, relative to the folder's location.
type Changes struct{ Written, Removed []string }

// Any reports whether the app must be compiled again.
func (c Changes) Any() bool { return len(c.Written)+len(c.Removed) > 0 }

// Follow brings the bindings to some versions: those from Choose, or the ones that a solution has made of them.
// Only a command that is thorough waits for CDKTF's generator.
func (f *Folder) Follow(ctx context.Context, versions resolve.Answers, thorough bool) (Changes, error) {
	if f == nil {
		return Changes{}, nil
	}
	versions = versions.Newest(f.Others)
	for i := range f.providers {
		f.providers[i].answer = versions.Providers[i]
	}
	for i, m := range f.modules {
		f.modules[i].revision = versions.Module(m.key)
	}
	changes, err := f.writer.follow(ctx, thorough)
	f.Changed.Written = sorted.Set(f.Changed.Written, changes.Written)
	f.Changed.Removed = sorted.Set(f.Changed.Removed, changes.Removed)
	return changes, err
}

func (f *Folder) targetOf(m module) modtree.Target {
	return modtree.TargetOf(require.Call{Source: m.Module.Module, Where: m.Where}, f.project.Dir, "")
}

func (f *Folder) load(ctx context.Context, m module) (modtree.Module, error) {
	return f.Modules.Module(ctx, f.targetOf(m), m.revision)
}

// revision changes whenever a provider's schema may.
func (f *Folder) revision(p provider) string {
	if build := f.Engine.Build(p.answer.Provider); build != "" {
		return "development build " + build
	}
	return p.answer.Chosen.Version.String()
}

func nameTaken(where, name string) error {
	return diag.Errorf(where, "other bindings are already named %s", name).
		WithFix(`tell them apart with {"name": ..., "source": ...}`)
}
