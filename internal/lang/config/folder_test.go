package config_test

import (
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/schema"
)

const schemas = `{"format_version": "1.0", "provider_schemas": {"acme": {"resource_schemas": {"acme_vm": {"block": {
	"attributes": {"name": {"type": "string"}, "size": {"type": "number"}, "rule": {"type": ["set", ["object", {"port": "number"}]]}},
	"block_types": {"disk": {"nesting_mode": "list", "block": {"attributes": {"size": {"type": "number"}}}}}
}}}}}}`

// outline puts blocks on one line.
func outline(blocks []*config.Block) string {
	var all []string
	for _, b := range blocks {
		words := append(append([]string{b.Type}, b.Labels...), "{")
		for _, a := range b.Arguments {
			words = append(words, a.Name+"="+a.Value.Source())
		}
		all = append(all, strings.Join(append(words, outline(b.Blocks), "}"), " "))
	}
	return strings.Join(strings.Fields(strings.Join(all, " ")), " ")
}

// hcl takes a semicolon for a line's end.
func hcl(text string) string { return strings.ReplaceAll(text, ";", "\n") + "\n" }

func vm(body string) string { return hcl(`resource "acme_vm" "a" {;` + body + ";}") }

func TestFolder(t *testing.T) {
	providers, err := schema.Parse([]byte(schemas))
	stagetest.Mentions(t, err, "")
	for name, c := range map[string]struct {
		files         stagetest.Files
		want, problem string
	}{
		"literals take their type, and null is unset": {
			files: stagetest.Files{"a.tf": vm(`name = 80; size = "2"; rule = null`)},
			want:  `resource acme_vm a { name="80" size=2 }`,
		},
		"a list of objects is blocks": {
			files: stagetest.Files{"a.tf": vm(`rule = [{ port = 1 }, { port = 2 }]`)},
			want:  `resource acme_vm a { rule { port=1 } rule { port=2 } }`,
		},
		"an empty list is not an unset one": {
			files: stagetest.Files{"a.tf": vm(`rule = []`)},
			want:  `resource acme_vm a { rule=[] }`,
		},
		"a loop that runs once is a block": {
			files: stagetest.Files{"a.tf": vm(`dynamic "disk" {; for_each = [true]; content { size = 1 };}`)},
			want:  `resource acme_vm a { disk { size=1 } }`,
		},
		"an iterator needs no name": {
			files: stagetest.Files{"a.tf": vm(`dynamic "disk" {; for_each = var.d; iterator = it; content { size = it.value };}`)},
			want:  `resource acme_vm a { dynamic disk { for_each=var.d content { size=disk.value } } }`,
		},
		"the schema tells JSON's blocks from its arguments": {
			files: stagetest.Files{"a.tf.json": `{"resource": {"acme_vm": {"a": {
				"name": "${var.n}", "disk": {"size": 1}, "depends_on": ["module.m"]
			}}}}`},
			want: `resource acme_vm a { name=var.n depends_on=[module.m] disk { size=1 } }`,
		},
		"an override replaces blocks by type, and merges a lifecycle": {
			files: stagetest.Files{
				"a.tf":        vm(`name = "a"; size = 1; disk { size = 1 }; disk { size = 2 }; lifecycle { prevent_destroy = true }`),
				"override.tf": vm(`size = 3; disk { size = 4 }; lifecycle { create_before_destroy = true }`),
			},
			want: `resource acme_vm a { name="a" size=3 lifecycle { prevent_destroy=true create_before_destroy=true } disk { size=4 } }`,
		},
		"cloud overrides a backend": {
			files: stagetest.Files{"a.tf": hcl(`terraform {; backend "s3" {};}`), "a_override.tf": hcl(`terraform {; cloud {};}`)},
			want:  `terraform { } terraform { cloud { } }`,
		},
		"nothing to override": {
			files:   stagetest.Files{"override.tf": hcl(`locals { a = 1 }`)},
			problem: "override.tf:1: overrides local.a",
		},
		"a misspelt kind": {files: stagetest.Files{"a.tf": hcl(`;varible "a" {}`)}, problem: "a.tf:2: varible is no kind of block"},
		"a missing label": {files: stagetest.Files{"a.tf": hcl(`resource "a" {}`)}, problem: "has 2 labels, not 1"},
		"an unknown type": {
			files:   stagetest.Files{"a.tf": hcl(`resource "acme_x" "a" {}`)},
			problem: "has no resource of the type acme_x",
		},
		"a block as text": {
			files:   stagetest.Files{"a.tf.json": `{"resource": {"acme_vm": {"a": {"disk": "${var.d}"}}}}`},
			problem: "use a dynamic block",
		},
	} {
		t.Run(name, func(t *testing.T) {
			reader := config.NewReader(false, func(name string) (schema.Provider, error) {
				return providers[name], nil
			})
			reader.ConvertsLiterals = true
			blocks, err := reader.Folder(summary.Files(c.files.Write(t, t.TempDir()), "", false))
			if stagetest.Mentions(t, err, c.problem); err == nil && outline(blocks) != c.want {
				t.Errorf("got  %s\nwant %s", outline(blocks), c.want)
			}
		})
	}
}
