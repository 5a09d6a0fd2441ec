package summary_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/schema"
)

func load(t *testing.T, files stagetest.Files, tofu bool) (*summary.Module, error) {
	return summary.Load(summary.Files(files.Write(t, t.TempDir()), "mod", tofu))
}

func required(entries string) string {
	return "terraform {\nrequired_providers {\n" + entries + "\n}\n}\n"
}

func TestRequirements(t *testing.T) {
	for name, c := range map[string]struct {
		files stagetest.Files
		tofu  bool
		want  string
	}{
		"both forms": {
			files: stagetest.Files{"a.tf": required(`a = "1.0"` + "\n" + `b = { source = "x/b", configuration_aliases = [b.eu] }`)},
			want:  "a{ 1.0 []} b{x/b  [eu]}",
		},
		"JSON": {
			files: stagetest.Files{"a.tf.json": `{"terraform": {"required_providers": {"b": {"configuration_aliases": ["b.eu"]}}}}`},
			want:  "b{  [eu]}",
		},
		"implied": {
			files: stagetest.Files{"a.tf": `resource "a_x" "n" {}` + "\n" + `data "b_x" "n" { provider = c.eu }`},
			want:  "a{  []} c{  []}",
		},
		"an override replaces an entry whole": {
			files: stagetest.Files{
				"a_override.tf": required(`a = { version = "2" }`),
				"z.tf":          required(`a = { source = "x/a", version = "1" }`),
			},
			want: "a{ 2 []}",
		},
		"Terraform ignores .tofu": {files: stagetest.Files{"a.tf": required(`a = "1"`), "a.tofu": required(`b = "1"`)}, want: "a{ 1 []}"},
		"OpenTofu prefers .tofu": {
			files: stagetest.Files{"a.tf": required(`a = "1"`), "a.tofu": required(`b = "1"`)},
			tofu:  true,
			want:  "b{ 1 []}",
		},
		"hidden and nested files": {files: stagetest.Files{".a.tf": "{", "sub/a.tf": "{", "a.tf.bak": "{"}},
		"BOM and CRLF": {
			files: stagetest.Files{"a.tf": "\ufeff" + strings.ReplaceAll(required(`a = "1"`), "\n", "\r\n")},
			want:  "a{ 1 []}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			m, err := load(t, c.files, c.tofu)
			var got []string
			for _, name := range slices.Sorted(maps.Keys(m.Requirements)) {
				r := m.Requirements[name]
				got = append(got, fmt.Sprintf("%s{%s %s %v}", name, r.Source, r.Version, r.Aliases))
			}
			if err != nil || strings.Join(got, " ") != c.want {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestUnreadableFiles(t *testing.T) {
	for text, want := range map[string]string{
		"locals {\na = \n}":                 "mod/a.tf:2: invalid syntax",
		"locals {}\n<<<<<<< HEAD\n":         "mod/a.tf:2: holds merge-conflict markers",
		"# comment\rlocals {}\r":            "carriage returns alone",
		"locals {}\n# \xe9\n":               "mod/a.tf:2: is not valid UTF-8",
		"l\x00o\x00":                        "UTF-16 without a byte order mark",
		"a = " + strings.Repeat("[", 10000): "nests deeper than the limit",
	} {
		_, err := load(t, stagetest.Files{"a.tf": text}, false)
		stagetest.Mentions(t, err, want)
	}
}

func TestTypesOfOutputs(t *testing.T) {
	pet := &schema.Block{Attributes: map[string]*schema.Attribute{"length": {Type: schema.Type{Kind: schema.Number}}}}
	for expression, want := range map[string]schema.Kind{
		`"a${1}"`:                   schema.String,
		`1 > 2`:                     schema.Bool,
		`var.v`:                     schema.List,
		`var.v[0].n`:                schema.Number,
		`local.l`:                   schema.List,
		`x_pet.a.length`:            schema.Number,
		`x_pet.a[0].length`:         schema.Number,
		`x_pet.a[*].length`:         schema.List,
		`try(x_pet.a.length, null)`: schema.Number,
		`x_pet.a`:                   schema.Dynamic,
		`local.loop`:                schema.Dynamic,
		`module.m.o`:                schema.Dynamic,
	} {
		m, err := load(t, stagetest.Files{"a.tf": `variable "v" { type = list(object({ n = number })) }` +
			"\nlocals {\nl = var.v\nloop = local.loop\n}\noutput \"o\" { value = " + expression + " }"}, false)
		got := m.Interface(func(string, string) *schema.Block { return pet }).Outputs.Attributes["o"].Type.Kind
		if err != nil || got != want {
			t.Errorf("%s: got %s, %v", expression, got, err)
		}
	}
}

func TestOutputsRead(t *testing.T) {
	for expression, want := range map[string]string{
		`data.terraform_remote_state.n.outputs.id`:       "map[n:[id]]",
		`data.terraform_remote_state.n[0].outputs["id"]`: "map[n:[id]]",
		`keys(data.terraform_remote_state.n.outputs)`:    "map[n:[*]]",
		`"data.terraform_remote_state.n.outputs.id"`:     "map[]",
	} {
		m, err := load(t, stagetest.Files{"a.tf": "locals { a = " + expression + " }"}, false)
		if got := fmt.Sprint(m.OutputsRead()); err != nil || got != want {
			t.Errorf("%s: got %s, %v", expression, got, err)
		}
	}
}
