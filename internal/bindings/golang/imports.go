package golang

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/fsutil"
)

// readImports finds the bindings that the project's Go files import, directly or through other packages of their module.
// It reads the files itself, since the go command cannot list packages that do not exist yet.
func (t *Tree) readImports(skip string) error {
	seen := map[string]bool{}
	return filepath.WalkDir(t.projectDir, func(dir string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return nil //nolint:nilerr // the compiler reports what it needs and cannot read
		case dir != t.projectDir && (dir == skip || dir == t.Dir || dir == t.LibraryDir || strings.ContainsAny(entry.Name()[:1], "._") ||
			slices.Contains([]string{"node_modules", "vendor", "testdata"}, entry.Name())):
			return fs.SkipDir
		}
		t.readPackage(dir, seen)
		return nil
	})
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
