package python

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/bindings/typescript"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// literalSchema holds JSON by KIND/NAME.
type literalSchema map[string]json.RawMessage

func (s literalSchema) Names(kind string) (names []string) {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if name, ok := strings.CutPrefix(key, kind+"/"); ok {
			names = append(names, name)
		}
	}
	return names
}

func (s literalSchema) Raw(kind, name string) ([]byte, error) { return s[kind+"/"+name], nil }

// No real provider has all these names and shapes, and CDKTF's generator fails on some.
func TestAnAwkwardProvider(t *testing.T) {
	s := testenv.New(t, "terraform")
	s.Must(os.CopyFS(s.Dir, os.DirFS("testdata")))
	var schema literalSchema
	s.Must(json.Unmarshal([]byte(s.Read("awkward.json")), &schema))
	library := typescript.Library{Package: "cdktn", HasNewerBlocks: true}
	p := Provider{typescript.Provider{Library: library, Name: "http", Type: "http", Source: "acme/http", Constraint: `'''"""\`}}
	s.Must(p.Generate(t.Context(), schema, func(name string, source []byte) error {
		return fsutil.Replace(filepath.Join(s.Dir, "imports", "http", name), source, 0o644, false)
	}))
	python := testenv.Tool("python", "bin", "python")
	s.Run(python, "-W", "error::SyntaxWarning", "-m", "unittest", "test_awkward")
	s.Run(python, "-m", "mypy", "--strict", "--explicit-package-bases", "imports")
	s.Run(testenv.Tool("lint", "node_modules", ".bin", "pyright"), "--pythonpath", python, "imports")
}
