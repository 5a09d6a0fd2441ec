package summary_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
)

func TestAnEditChangesNothingElse(t *testing.T) {
	const native = "\ufeff# é\r\nterraform {\r\nrequired_providers {\r\nr = ENTRY\r\n}\r\n}\r\n"
	const json = `{"terraform": {"required_providers": {"r": ENTRY}}}`
	for _, c := range []struct{ name, file, entry, want string }{
		{name: "a.tf", file: native, entry: `{ version = /* é */ "1" } # why`, want: `{ version = /* é */ ">= 2" } # why`},
		{name: "a.tf", file: native, entry: `1`, want: `">= 2"`},
		{name: "a.tf", file: native, entry: `{ source = "a/b" }`, want: `{ source = "a/b", version = ">= 2" }`},
		{
			name:  "a.tf",
			file:  native,
			entry: "{\r\n\tsource = \"a/b\" // c\r\n}",
			want:  "{\r\n\tsource  = \"a/b\" // c\r\n\tversion = \">= 2\"\r\n}",
		},
		{name: "a.tf.json", file: json, entry: `{"version": "\u003c 1"}`, want: `{"version": ">= 2"}`},
		{name: "a.tf.json", file: json, entry: `{"source": "a/b"}`, want: `{"source": "a/b", "version": ">= 2"}`},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(path, []byte(strings.Replace(c.file, "ENTRY", c.entry, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		m, err := summary.Load([]config.File{{Path: path, Name: c.name}})
		if err != nil {
			t.Fatal(err)
		}
		r := m.Requirements["r"]
		err = summary.Apply([]summary.Edit{{At: append(r.Constraints, r.SourceAt)[0], Constraint: ">= 2", Adds: r.Version == ""}})
		if got, _ := os.ReadFile(path); err != nil || string(got) != strings.Replace(c.file, "ENTRY", c.want, 1) {
			t.Errorf("%s: got %q, %v", c.entry, got, err)
		}
	}
}
