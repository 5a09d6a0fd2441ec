package summary_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
)

func TestAnOverrideChangesOnlyWhatItSets(t *testing.T) {
	m, err := load(t, stagetest.Files{
		"a.tf.json": `{
			"resource": {"a_x": {
				"freed": {"lifecycle": {"prevent_destroy": true}},
				"kept": {"lifecycle": {"prevent_destroy": true}}
			}, "b_x": {"n": {}}},
			"module": {"m": {"source": "${var.v}"}},
			"variable": {"v": {"deprecated": "old", "sensitive": true}},
			"output": {"o": {"type": "number", "value": "${module.m.o}"}}
		}`,
		"override.tf.json": `{
			"resource": {"a_x": {
				"freed": {"lifecycle": {"prevent_destroy": false}},
				"kept": {"lifecycle": {"create_before_destroy": true}}
			}, "b_x": {"n": {"provider": "c"}}, "d_x": {"generated": {}}},
			"module": {"m": {"input": 1}},
			"variable": {"v": {"sensitive": false}, "generated": {}},
			"output": {"o": {"description": "new"}}
		}`,
	}, false)
	stagetest.Mentions(t, err, "")
	for want, got := range map[string]any{
		"[a_x.kept]": m.Protected,
		"[a c]":      slices.Sorted(maps.Keys(m.Requirements)),
		"&{${var.v}  mod/override.tf.json:6 true}": m.Calls["m"],
		"[old false true false]": []any{
			m.Variables["v"].Deprecated, m.Variables["v"].Sensitive, m.Variables["v"].Required, m.Variables["generated"].Required,
		},
		"number": m.Interface(nil).Outputs.Attributes["o"].Type.Kind,
		"[a_x.freed a_x.kept b_x.n d_x.generated module.m]": m.Declared(),
	} {
		if fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestWhatTheEnginesRefuseInJSON(t *testing.T) {
	for text, want := range map[string]string{
		`{"resource": {"a_x": {}}}`:    "Missing block label",
		`{"resource": {"//": "why"}}`:  "Incorrect JSON value type",
		`{"locals": {}} // why`:        "invalid syntax",
		`{"locals": {"a": 1, "a": 2}}`: "",
		`{"unknown": 1}`:               "",

		`{"terraform": {"required_providers": {"a": "1", "a": "2"}}}`: "Duplicate attribute definition",
	} {
		_, err := load(t, stagetest.Files{"a.tf.json": text}, false)
		stagetest.Mentions(t, err, want)
	}
}

// Every warm synth and plan loads each stack, so this must not grow with the expressions in it.
func BenchmarkLoad(b *testing.B) {
	const (
		inJSON = `"r%d": {"//": {"metadata": {"path": "a/b"}},
			"prefix": "${lower(var.p)}-x", "length": 2, "keepers": {"a": "${x_y.z.id}"}}`
		inNative = "resource \"random_pet\" \"r%d\" {\nprefix = \"${lower(var.p)}-x\"\nlength = 2\nkeepers = { a = x_y.z.id }\n}\n"
	)
	for _, count := range []int{1, 5000} {
		var members, blocks []string
		for i := range count {
			members = append(members, fmt.Sprintf(inJSON, i))
			blocks = append(blocks, fmt.Sprintf(inNative, i))
		}
		for name, text := range map[string]string{
			"a.tf.json": `{"resource": {"random_pet": {` + strings.Join(members, ",\n") + `}}}`,
			"a.tf":      strings.Join(blocks, ""),
		} {
			dir := b.TempDir()
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				b.Fatal(err)
			}
			b.Run(fmt.Sprintf("%s/%d", name, count), func(b *testing.B) {
				for b.Loop() {
					if _, err := summary.Load(summary.Files(dir, "", false)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
