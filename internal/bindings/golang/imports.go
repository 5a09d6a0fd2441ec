package golang

import (
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// readImports finds the bindings that the project's Go files import, directly or through other packages of their module.
// It reads the files itself, since the go command cannot list packages that do not exist yet.
func (t *Tree) readImports(skip string) {
	holdsNoSource := func(dir, name string) bool {
		return dir == skip || dir == t.Dir || dir == t.LibraryDir || strings.ContainsAny(name[:1], "._") ||
			slices.Contains([]string{"node_modules", "vendor", "testdata"}, name)
	}
	seen := map[string]bool{}
	for dir, entry := range fsutil.Walk(t.projectDir, holdsNoSource) { // the compiler reports what it needs and cannot read
		if entry.IsDir() {
			t.readPackage(dir, seen)
		}
	}
}

func (t *Tree) readPackage(dir string, seen map[string]bool) {
	if seen[dir] {
		return
	}
	seen[dir] = true
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".go" || strings.ContainsAny(entry.Name()[:1], "._") {
			continue
		}
		name := filepath.Join(dir, entry.Name())
		positions := token.NewFileSet()
		parsed, _ := parser.ParseFile(positions, name, nil, parser.ImportsOnly|parser.SkipObjectResolution)
		if parsed == nil {
			continue
		}
		for _, spec := range parsed.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			inModule, local := strings.CutPrefix(imported, t.modulePath+"/")
			target := fsutil.Abs(t.ModuleDir, inModule)
			folder, binding := strings.CutPrefix(imported, t.ImportPath+"/")
			switch {
			case binding && (t.Headers[folder] != "" || !HasGoFiles(target)): // the user may keep a package among the bindings
				if t.Imports[folder] == "" {
					t.Imports[folder] = diag.At(fsutil.Show(t.projectDir, name), positions.Position(spec.Pos()).Line)
				}
			case local:
				t.readPackage(target, seen)
			}
		}
	}
}

// HasGoFiles reports whether a folder is a package.
func HasGoFiles(dir string) bool { return len(fsutil.Glob(dir, "*.go")) > 0 }
