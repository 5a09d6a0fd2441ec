package bindings

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/appsource"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/project/pip"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Advice returns what to try about an app that has failed, if its bindings may be the cause, or "".
func Advice(p *project.Project, source appsource.Source, journal *fsutil.Journal) string {
	library := npm.PackageOf(p.Dir).Library()
	if library != "" && languageOf(p) == project.TypeScript && npm.Installed(p.Dir, library).Dir == "" {
		return fmt.Sprintf("%s is not installed here: run `%s install`", library, npm.ManagerOf(p.Dir))
	}
	if languageOf(p) == "" || len(p.Providers)+len(p.Modules) == 0 || UsesGoLibrary(p) {
		return ""
	}
	label := p.Label(FolderOfCDKTF(p))
	if !journal.IsEmpty() {
		return "this run's changes to " + label + " were undone; `tfsynth get` writes them for good, for a build step or your editor"
	}
	r, err := (&Folder{project: p, Sources: Sources{App: source}}).openRecorded()
	if err != nil {
		return ""
	}
	lacksSome := r.exists && len(r.record.Units) < len(p.Providers)+len(p.Modules)
	neverGenerated := !r.exists && !fsutil.Exists(r.path(versionsFile))
	if lacksSome || neverGenerated || r.lacksAnImport() {
		return "if it imports bindings that " + label + " does not have, run `tfsynth get`, or `tfsynth add` for what is not declared"
	}
	return ""
}

// lacksAnImport reports whether the app seems to import a provider or a module that the folder does not have.
func (r *recorded) lacksAnImport() bool {
	var paths []string
	depth := 1 // of a package in the folder
	switch languageOf(r.project) {
	case project.Python:
		paths = pip.ImportsOf(r.App, r.project.App, r.files.Dir).Paths()
	case project.TypeScript:
		paths = r.typeScriptImports()
		depth = 2
	}
	return slices.ContainsFunc(paths, func(imported string) bool {
		parts := strings.Split(imported, "/")
		name := r.path(path.Join(parts[:min(depth, len(parts))]...))
		return !fsutil.Exists(name) && !fsutil.Exists(name+".ts")
	})
}

// AfterAdd says whether a new declaration's bindings can be written at once, and else what the user should run, if anything.
func AfterAdd(p *project.Project) (atOnce bool, advice string) {
	language := languageOf(p)
	if language == "" || UsesGoLibrary(p) {
		return false, "" // synth makes what a Go app imports
	}
	r, err := (&Folder{project: p}).openRecorded()
	if err == nil && (language == project.TypeScript && !r.hasTypeScriptOfCDKTF() || language == project.Python && !r.hasPythonOfCDKTF()) {
		return true, ""
	}
	return false, "run `tfsynth get` to generate its bindings"
}

// GoCompiles reports whether a Go project's packages do.
func GoCompiles(ctx context.Context, p *project.Project) bool {
	build := exec.CommandContext(ctx, "go", "build", "-o", os.DevNull, "./...")
	build.Dir = p.Dir
	return build.Run() == nil
}
