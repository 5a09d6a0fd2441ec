package tfconfig_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/config"
	"github.com/tfsynth/tfsynth/internal/tfconfig"
)

func TestAnEditChangesNothingElse(t *testing.T) {
	const native, json = "\ufeff# é\r\nterraform {\r\nrequired_providers {\r\nr = ENTRY\r\n}\r\n}\r\n", `{"terraform": {"required_providers": {"r": ENTRY}}}`
	for _, c := range []struct{ name, file, entry, want string }{
		{"a.tf", native, `{ version = /* é */ "1" } # why`, `{ version = /* é */ ">= 2" } # why`},
		{"a.tf", native, `1`, `">= 2"`},
		{"a.tf", native, `{ source = "a/b" }`, `{ source = "a/b", version = ">= 2" }`},
		{"a.tf", native, "{\r\n\tsource = \"a/b\" // c\r\n}", "{\r\n\tsource  = \"a/b\" // c\r\n\tversion = \">= 2\"\r\n}"},
		{"a.tf.json", json, `{"version": "\u003c 1"}`, `{"version": ">= 2"}`},
		{"a.tf.json", json, `{"source": "a/b"}`, `{"source": "a/b", "version": ">= 2"}`},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(path, []byte(strings.Replace(c.file, "ENTRY", c.entry, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		m, err := tfconfig.Load([]config.File{{Path: path, Name: c.name}})
		if err != nil {
			t.Fatal(err)
		}
		r := m.Requirements["r"]
		err = tfconfig.Apply([]tfconfig.Edit{{At: append(r.Constraints, r.SourceAt)[0], Constraint: ">= 2", Adds: r.Version == ""}})
		if got, _ := os.ReadFile(path); err != nil || string(got) != strings.Replace(c.file, "ENTRY", c.want, 1) {
			t.Errorf("%s: got %q, %v", c.entry, got, err)
		}
	}
}
