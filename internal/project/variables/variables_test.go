package variables_test

import (
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/project/variables"
)

func TestWhichValueWins(t *testing.T) {
	for _, c := range []struct {
		files       stagetest.Files
		named, vars []string
		want        string
	}{
		{want: `{"v":"env"}`},
		{files: stagetest.Files{"terraform.tfvars": "v = 1\nundeclared = 1"}, want: `{"v":1}`},
		{files: stagetest.Files{"terraform.tfvars": "v = 1", "terraform.tfvars.json": `{"v": 2}`}, want: `{"v":2}`},
		{files: stagetest.Files{"terraform.tfvars.json": `{"v": 2}`, "a.auto.tfvars": "v = 3", "b.auto.tfvars": "v = 4"}, want: `{"v":4}`},
		{files: stagetest.Files{"a.auto.tfvars.json": `{"v": 5}`, "b.auto.tfvars": "v = 4"}, want: `{"v":5}`},
		{files: stagetest.Files{"a.auto.tfvars": "v = 3", "x.tfvars": "v = 6"}, named: []string{"x.tfvars"}, want: `{"v":6}`},
		{
			files: stagetest.Files{"x.tfvars": "v = 6"},
			named: []string{"x.tfvars"},
			vars:  []string{"v=[1]", "list=[1]"},
			want:  `{"list":[1],"v":"[1]"}`,
		},
	} {
		dir := c.files.Write(t, t.TempDir())
		stagetest.Files{"main.tf": "variable \"v\" {}\nvariable \"list\" { type = list(number) }"}.Write(t, dir)
		m, err := summary.Load(summary.Files(dir, "", false))
		stagetest.Mentions(t, err, "")
		set, err := variables.Load(dir, dir, c.named, c.vars, []string{"TF_VAR_v=env"})
		stagetest.Mentions(t, err, "")
		values, err := set.WithEnvironment(m.Variables)
		if got := string(values.Compact()); err != nil || got != c.want {
			t.Errorf("%v: got %s, %v", c, got, err)
		}
	}
}

func TestALongNumberIsRefused(t *testing.T) {
	for _, c := range []struct{ file, text, assignment, want string }{
		{file: "terraform.tfvars", text: "\nn = 1e100000000", want: "terraform.tfvars:2: a number is past the limit"},
		{file: "terraform.tfvars", text: `list = ["${1e-100000000}x"]`, want: "a number is past the limit"},
		{file: "terraform.tfvars", text: "n = 1e900 * 1e900", want: "a number is past the limit"},
		{file: "terraform.tfvars.json", text: "{\"list\": [\n1e100000000]}", want: "terraform.tfvars.json:2: a number is past the limit"},
		{file: "terraform.tfvars", assignment: "n=1e100000000", want: "the value of n: a number is past the limit"},
		{file: "terraform.tfvars", assignment: "list=[1e100000000]", want: "the value of list is not a constant"},
		{file: "terraform.tfvars", text: "n = 1e900", assignment: "text=1e100000000"},
	} {
		dir := stagetest.Files{
			c.file:    c.text,
			"main.tf": "variable \"n\" { type = number }\nvariable \"list\" { type = list(any) }\nvariable \"text\" {}",
		}.Write(t, t.TempDir())
		m, err := summary.Load(summary.Files(dir, "", false))
		stagetest.Mentions(t, err, "")
		set, err := variables.Load(dir, dir, nil, strings.Fields(c.assignment), nil)
		if err == nil {
			_, err = set.WithEnvironment(m.Variables)
		}
		stagetest.Mentions(t, err, c.want)
	}
}

func TestAStacksOwnFolderIsReadInTheEnginesOrder(t *testing.T) {
	files := stagetest.Files{"main.tf": `variable "v" {}`, "a.auto.tfvars.json": `{"v": "a"}`, "b.auto.tfvars": `v = "b"`}
	dir := files.Write(t, t.TempDir())
	m, err := summary.Load(summary.Files(dir, "", false))
	stagetest.Mentions(t, err, "")
	values, err := variables.Set{}.InFolder(dir).WithEnvironment(m.Variables)
	if err != nil || values.Get("v").Str() != "b" {
		t.Errorf("got %s, %v", values.Compact(), err)
	}
}
