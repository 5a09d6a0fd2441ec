package scaffold

import (
	"bytes"
	"errors"
	"go/version"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/bindings/golang"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

const (
	goMod = "go.mod"
	goSum = "go.sum"
)

// relative spells a folder as go.mod and go.work want it.
func relative(from, to string) string {
	name := fsutil.Relative(from, to)
	if name == "." || name == ".." || strings.HasPrefix(name, "../") {
		return name
	}
	return "./" + name
}

// join plans a project inside the Go module that its folder lies in.
func (p *plan) join(modulePath string, report func(*diag.Diagnostic)) error {
	root := fsutil.Above(p.dir, goMod, os.Stat)
	if root == "" {
		return diag.Errorf("--join", "there is no go.mod in %s or any folder above it", p.dir).WithFix("leave it out to start a Go module")
	}
	file := filepath.Join(root, goMod)
	original, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	mod, err := modfile.Parse(p.nameOf(file), original, nil)
	switch {
	case err != nil:
		return err
	case mod.Module == nil:
		return diag.Errorf(p.nameOf(file), "names no module").WithFix("add its module line")
	case modulePath != "" && modulePath != mod.Module.Mod.Path:
		return diag.Errorf("--module", "the project would join the module %s", mod.Module.Mod.Path).
			WithFix("leave it out, or start in another folder without --join")
	}
	importPath := path.Join(mod.Module.Mod.Path, relative(root, p.dir))
	if err := module.CheckImportPath(importPath); err != nil {
		return diag.Errorf(p.dir, "cannot be a Go package: %v", err).WithFix("choose another folder")
	}
	p.created = projectFiles(importPath)
	p.makeRoom()
	library, err := p.requireLibrary(root, mod, report)
	if err != nil {
		return err
	}
	mod.Cleanup()
	p.change(file, original, modfile.Format(mod.Syntax))
	if fsutil.Exists(filepath.Join(root, "vendor", "modules.txt")) {
		report(diag.Notef("", "this module has a vendor folder").WithFix("run `go mod vendor`, now and after updating tfsynth"))
	}
	return p.enterWorkspace(root, library)
}

// makeRoom fits the project's files in beside the folder's own.
func (p *plan) makeRoom() {
	p.joinGitIgnore()
	if !golang.HasGoFiles(p.dir) {
		return
	}
	p.app = "./" + appFolder
	p.created[project.FileName] = bytes.Replace(p.created[project.FileName], []byte(`"go run ."`), []byte(`"go run `+p.app+`"`), 1)
	for _, name := range slices.Collect(maps.Keys(p.created)) {
		if path.Ext(name) == ".go" {
			p.created[path.Join(appFolder, name)] = p.created[name]
			delete(p.created, name)
		}
	}
}

// requireLibrary edits a module so that it has the library, and returns the folder of its copy, or "" if it takes a published one.
func (p *plan) requireLibrary(root string, mod *modfile.File, report func(*diag.Diagnostic)) (string, error) {
	library := golang.LibraryIn(root, mod.Replace)
	required := func(modulePath string) string {
		if i := slices.IndexFunc(mod.Require, func(r *modfile.Require) bool { return r.Mod.Path == modulePath }); i >= 0 {
			return mod.Require[i].Mod.Version
		}
		return ""
	}
	if required(golang.LibraryModule) != "" {
		return library, nil
	}
	own := libraryModule()
	var errs []error
	if library == "" {
		library = filepath.Join(root, protocol.LibraryFolder)
		errs = append(errs, mod.AddReplace(golang.LibraryModule, "", "./"+protocol.LibraryFolder, ""))
		for name, content := range libraryFiles() {
			p.created[p.nameOf(fsutil.Abs(library, name))] = content
		}
	}
	mod.AddNewRequire(golang.LibraryModule, "v0.0.0", false)
	for _, r := range own.Require {
		if had := required(r.Mod.Path); had == "" {
			mod.AddNewRequire(r.Mod.Path, r.Mod.Version, true)
		} else if semver.Compare(had, r.Mod.Version) < 0 {
			errs = append(errs, mod.AddRequire(r.Mod.Path, r.Mod.Version))
		}
	}
	if isOlder(mod.Go, own.Go.Version) {
		errs = append(errs, mod.AddGoStmt(own.Go.Version))
		report(diag.Notef(p.nameOf(filepath.Join(root, goMod)), "now asks for Go %s, which the library needs", own.Go.Version))
	}
	if mod.Toolchain != nil && version.Compare(mod.Toolchain.Name, "go"+mod.Go.Version) <= 0 {
		mod.DropToolchainStmt()
	}
	mod.SortBlocks()
	p.addLines(filepath.Join(root, goSum), checksums())
	return library, errors.Join(errs...)
}

func isOlder(line *modfile.Go, than string) bool {
	return line == nil || version.Compare("go"+line.Version, "go"+than) < 0
}
