package history_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/internal/lang/history"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/pinning"
)

func samples(t *testing.T) map[string]string {
	archive, err := txtar.ParseFile(filepath.Join(testenv.Root(), "testdata", "history.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]string{}
	for _, file := range archive.Files {
		all[file.Name] = string(file.Data)
	}
	return all
}

// filesOf puts a sample where its first line says.
func filesOf(sample string) stagetest.Files {
	switch first, _, _ := strings.Cut(sample, "\n"); first {
	case "# In a child.":
		return stagetest.Files{"main.tf": `module "m" { source = "./child" }`, "child/main.tf": sample}
	case "# In main.tofu.":
		return stagetest.Files{"main.tofu": sample, "user.tf": `output "o" { value = local.a }`}
	case "# In a template.":
		const renders = `output "o" { value = templatefile("${path.module}/a.tpl", {}) }`
		return stagetest.Files{"a.tpl": sample, "main.tf": renders, "child/main.tf": ""}
	}
	return stagetest.Files{"main.tf": sample, "child/main.tf": ""}
}

func usesIn(t *testing.T, files stagetest.Files) (all []history.Use) {
	top := files.Write(t, t.TempDir())
	for _, dir := range []string{top, filepath.Join(top, "child")} {
		uses, err := history.InFiles(summary.Files(dir, "", true), true, history.InFolder(dir, ""))
		if err != nil {
			t.Fatalf("%v in\n%s", err, files)
		}
		all = append(all, uses...)
	}
	return all
}

func TestEachPartIsFoundInItsSample(t *testing.T) {
	all := samples(t)
	for part, since := range grammar.History {
		sample, hasSample := all[part]
		if !hasSample && strings.HasSuffix(part, "()") {
			sample = "locals {\n a = " + part + "\n}\n"
		}
		if !slices.ContainsFunc(usesIn(t, filesOf(sample)), func(u history.Use) bool { return u.Part == part }) {
			t.Errorf("%s is not found in\n%s", part, sample)
		}
		for _, release := range []string{since.Terraform, since.OpenTofu} {
			if v, _ := pinning.ParseVersion(release); v.String() != release {
				t.Errorf("%s has the release %q", part, release)
			}
		}
	}
}

func TestUses(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"a.tf", "locals {\n a = [\n  one([]),\n  one([]),\n ]\n}\n", "one() at a.tf:3"},
		{"a.tf.json", `{"variable": {"v": {"type": "object({a = optional(string)})"}}}`, "optional() at a.tf.json:1"},
		{"a.tf.json", `{"data": {"a_b": {"c": {"lifecycle": [{"precondition": {}}]}}}}`, "data.lifecycle at a.tf.json:1"},
		{"a.tf.json", `{"variable": {"v": {"description": "${one([])}", "default": {"nullable": true}}}}`, ""},
		{"a.tf", "# one([])\nlocals {\n moved = \"one([])\"\n a_wo = 1\n}\n", ""},
		{"a.tf", "resource \"a_b\" \"terraform_data\" {\n check {}\n a_wo = null\n}\n", ""},
		{"a.tf", "resource \"a_b\" \"c\" {\n dynamic \"d\" {\n for_each = []\n content {}\n }\n}\n", ""},
		{"a.tf", "locals {\n a = templatefile(local.b, {})\n b = \"t/a.tpl\"\n}\n", "one() at t/a.tpl:2"},
		{"a.tf", `output "o" { value = templatefile("${path.module}/t/${var.a}.tpl", {}) }`, "one() at t/a.tpl:2"},
		{"a.tf", `output "o" { value = [file("t/a.tpl"), templatefile(var.a, {})] }`, ""},
		{"b.tofu", "", ""},
		{
			"a.tf", "variable \"v\" {\n validation {\n error_message = lower(var.w)\n }\n}\n",
			"variable.validation at a.tf:2; an expression in variable.validation.error_message at a.tf:3; " +
				grammar.WideRule + " at a.tf:3",
		},
		{"a.tf", "moved {\n from = module.a\n to = module.b[0].module.c\n}\n", "moved at a.tf:1"},
		{
			"a.tf", "variable \"v\" {\n validation {\n condition = [for x in var.v : x.y] == []\n error_message = \"No.\"\n }\n}\n",
			"variable.validation at a.tf:2",
		},
	} {
		var got []string
		for _, u := range usesIn(t, stagetest.Files{c.file: c.text, "t/a.tpl": "one\n${one([])}", "b.tf": ""}) {
			got = append(got, u.Part+" at "+u.Where)
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}
