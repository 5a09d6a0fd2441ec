package validate

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/handwritten"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/schema"
)

const schemas = `{"format_version": "1.0", "provider_schemas": {"acme": {
	"provider": {"block": {"attributes": {"region": {"type": "string", "optional": true}}}},
	"data_source_schemas": {"acme_image": {"block": {"attributes": {"name": {"type": "string", "required": true}}}}},
	"resource_schemas": {"acme_net": {"block": {}}, "acme_vm": {"block": {
		"attributes": {
			"name": {"type": "string", "required": true},
			"old": {"type": "string", "optional": true, "deprecated": true},
			"rule": {"type": ["list", ["object", {"port": "number", "note": "string"}]], "optional": true}
		},
		"block_types": {"disk": {"nesting_mode": "list", "block": {"attributes": {"size": {"type": "number", "optional": true}}}}}
	}}}
}}}`

func acme(t *testing.T) Release {
	providers, err := schema.Parse([]byte(schemas))
	stagetest.Mentions(t, err, "")
	return Release{Provider: addr.Implied("acme").On(require.Engine{}.Host()), Schema: providers["acme"]}
}

// moduleOf takes a semicolon for a line's end.
func moduleOf(t *testing.T, label string, files stagetest.Files) modtree.Module {
	for name, text := range files {
		files[name] = strings.ReplaceAll(text, ";", "\n") + "\n"
	}
	m, err := summary.Load(summary.Files(files.Write(t, t.TempDir()), label, false))
	stagetest.Mentions(t, err, "")
	set, err := require.FromFolder(m, require.UserFile, require.Engine{})
	stagetest.Mentions(t, err, "")
	return modtree.Module{Module: m, Set: set}
}

func handWritten(t *testing.T, files, child stagetest.Files) HandWritten {
	f := &handwritten.Folder{Module: moduleOf(t, "", files)}
	f.Children.Called = map[string]modtree.Module{"child": moduleOf(t, "child", child)}
	return HandWritten{Folder: f}
}

func subjectOf(t *testing.T, settings string, files stagetest.Files) (s Subject) {
	run := stagetest.Read(t, settings, files)
	s.Draft = run.Drafts[0]
	s.Set = run.Sets[0]
	return s
}

func described(findings []Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, f.Where+" "+f.Message)
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func vm(body string) string { return `resource "acme_vm" "a" {;` + body + ";}" }

func TestSchemaOfAFolder(t *testing.T) {
	for name, c := range map[string]struct {
		files, child stagetest.Files
		want         string
	}{
		"sound": {files: stagetest.Files{"a.tf": vm(`name = <<EOT;a;EOT;disk {};lifecycle { ignore_changes = [name] }`)}},
		"an argument": {
			files: stagetest.Files{"a.tf": vm(`name = "a";gone = 1;old = 1`)},
			want:  "a.tf:3 has no argument gone in acme_vm; a.tf:4 deprecates the argument old in acme_vm",
		},
		"a missing argument": {files: stagetest.Files{"a.tf": ";" + vm("")}, want: "a.tf:2 requires the argument name in acme_vm"},
		"the block that has the argument": {
			files: stagetest.Files{"a.tf": vm(`name = "a";disk { gone = 1 };disk {}`)},
			want:  "a.tf:3 has no argument gone in acme_vm.disk",
		},
		"a dynamic block": {
			files: stagetest.Files{"a.tf": vm(`name = "a";dynamic "gone" {;for_each = [];content {};}`)},
			want:  "a.tf:3 has no block gone in acme_vm",
		},
		"JSON with arrays for labels": {
			files: stagetest.Files{"a.tf.json": `{"resource": [{"acme_vm": [{"a": [{"name": "a",;"gone": 1}]}]}]}`},
			want:  "a.tf.json:2 has no argument gone in acme_vm",
		},
		"a read from another file": {
			files: stagetest.Files{"a.tf": vm(`name = "a"`), "b.tf": `locals {;a = acme_vm.a.gone;}`},
			want:  "b.tf:2 has no attribute gone in acme_vm",
		},
		"a read in a child": {
			files: stagetest.Files{"a.tf": vm(`name = "a"`) + `;module "child" {;source = "./child";in = acme_vm.a;}`},
			child: stagetest.Files{"c.tf": `variable "in" {};output "o" {;value = var.in.gone;}`},
			want:  "child/c.tf:3 has no attribute gone in acme_vm",
		},
		"an override completes and replaces": {
			files: stagetest.Files{"a.tf": vm(`disk { gone = 1 }`), "a_override.tf": vm(`name = "a";disk {}`)},
		},
		"an override's block replaces a dynamic one": {
			files: stagetest.Files{
				"a.tf":        vm(`name = "a";dynamic "disk" {;for_each = [];content { gone = 1 };}`),
				"override.tf": vm(`disk {}`),
			},
		},
		"each file has its own faults": {
			files: stagetest.Files{"a.tf": vm(`name = "a";x = 1`), "override.tf": vm(`y = 1`)},
			want:  "a.tf:3 has no argument x in acme_vm; override.tf:2 has no argument y in acme_vm",
		},
		"a data source in a check": {
			files: stagetest.Files{"a.tf": `check "c" {;data "acme_image" "i" {;name = "a";gone = 1;};}`},
			want:  "a.tf:4 has no argument gone in acme_image",
		},
	} {
		t.Run(name, func(t *testing.T) {
			release := acme(t)
			findings, err := handWritten(t, c.files, c.child).CheckSchema(release.Provider, release.Schema)
			if got := described(findings); err != nil || got != c.want {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

func TestSchemaOfAStackWithTheUsersFiles(t *testing.T) {
	s := subjectOf(t, `"include": {"web": ["more.tf", "override.tf"]}`, stagetest.Files{
		"web.tf.json": `{"resource": {"acme_vm": {"a": {` + "\n" + `"x": 1}}},` + "\n" + `"provider": {"acme": {"z": 1}}}`,
		"override.tf": "resource \"acme_vm\" \"a\" {\nname = \"a\"\ny = 1\n}\n",
		"more.tf":     `provider "acme" { alias = "other" }` + "\n",
	})
	const want = "override.tf:3 has no argument y in acme_vm; web.tf.json:2 has no argument x in acme_vm; " +
		"web.tf.json:3 has no argument z in the provider block"
	release := acme(t)
	findings, err := s.CheckSchema(release.Provider, release.Schema)
	if got := described(findings); err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}
