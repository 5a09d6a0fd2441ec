package convert

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/pipeline/handwritten"
	"github.com/tfsynth/tfsynth/internal/sys/console"
)

// plan converts the folder hcl of some files into the folder go beside it, and returns what it said.
func plan(t *testing.T, files stagetest.Files) (c *Conversion, said string, err error) {
	root := files.Write(t, t.TempDir())
	log := console.New(nil)
	e := &engine.Engine{Settings: engine.Settings{Log: log}}
	source, err := handwritten.Read(t.Context(), e, handwritten.SourcesOf(e), filepath.Join(root, "hcl"), "hcl")
	if err == nil {
		c, err = Plan(Request{Source: source, To: filepath.Join(root, "go"), ToLabel: "go", Stack: "main", Report: log.Report})
	}
	for _, d := range log.Reported() {
		said += d.Error() + "\n"
	}
	return c, said, err
}

func TestStateStaysWhereItIs(t *testing.T) {
	const applied = `{"version": 4, "serial": 1, "lineage": "a",
	"resources": [{"mode": "managed", "type": "terraform_data", "name": "a", "instances": [{}]}]}`
	backend := func(block string) string { return "terraform {\n backend " + block + "\n}\n" }
	for name, c := range map[string]struct {
		files               stagetest.Files
		path, said, problem string
	}{
		"none yet": {files: stagetest.Files{"hcl/main.tf": "#"}, said: "starts with none"},
		"the default": {
			files: stagetest.Files{"hcl/main.tf": "#", "hcl/terraform.tfstate": applied},
			path:  "../../../../hcl/terraform.tfstate",
			said:  "where it is",
		},
		"unreadable": {
			files: stagetest.Files{"hcl/main.tf": "#", "hcl/terraform.tfstate": "{"},
			path:  "../../../../hcl/terraform.tfstate",
		},
		"a workspace": {
			files: stagetest.Files{
				"hcl/main.tf": "#",
				"hcl/terraform.tfstate.d/prod/terraform.tfstate": applied,
				"hcl/.terraform/environment":                     "prod",
			},
			path: "../../../../hcl/terraform.tfstate",
		},
		"declared": {
			files: stagetest.Files{"hcl/main.tf": backend(`"local" { path = "../s/web.tfstate" }`)},
			path:  "../../../../s/web.tfstate",
		},
		"partly configured": {files: stagetest.Files{"hcl/main.tf": backend(`"s3" {}`)}, said: "settings from outside its block"},
		"no longer declared": {
			files:   stagetest.Files{"hcl/main.tf": "#", "hcl/.terraform/terraform.tfstate": `{"backend": {"type": "s3", "config": {}}}`},
			problem: "not known where its state is",
		},
	} {
		t.Run(name, func(t *testing.T) {
			planned, said, err := plan(t, c.files)
			if stagetest.Mentions(t, err, c.problem); err != nil {
				return
			}
			var path string
			for _, b := range config.OfType(planned.blocks, "terraform") {
				path += b.Nested("backend").Get("path").Str()
			}
			if path != c.path || !strings.Contains(said, c.said) {
				t.Errorf("the state is in %q, and it said %q", path, said)
			}
		})
	}
}

func TestWhatComesAlong(t *testing.T) {
	local := func(value string) string { return "locals {\n a = " + value + "\n}\n" }
	call := func(source string) string { return "module \"m\" {\n source = \"" + source + "\"\n}\n" }
	output := func(value string) string { return "output \"o\" {\n value = " + value + "\n}\n" }
	for text, want := range map[string]struct{ copies, changes, problem string }{
		local(`1`):                               {},
		local(`file("${path.module}/a b.txt")`):  {copies: "a b.txt"},
		local(`templatefile("motd.tftpl", {})`):  {copies: "keys/1.pub, motd.tftpl"},
		local(`fileset(".", "keys/*.pub")`):      {copies: "keys/1.pub"},
		local(`file("keys/${local.name}")`):      {copies: "keys/1.pub, keys/2.key"},
		local(`fileset(data.a_b.c.d, "*.key")`):  {copies: "keys/2.key"},
		local(`fileset(path.module, "*")`):       {problem: "configures the engine"},
		local(`abspath(path.module)`):            {},
		output(`abspath(path.module)`):           {changes: "output.o: value holds a path"},
		call("./net"):                            {copies: "net/main.tf"},
		call("../shared"):                        {copies: "modules/shared/main.tf"},
		call("../shared") + output("module.m.o"): {copies: "modules/shared/main.tf", changes: "output.o: value holds a path"},
		call("../lib/reader"):                    {copies: "modules/lib/reader/main.tf, modules/lib/rules/a.json"},
	} {
		planned, _, err := plan(t, stagetest.Files{
			"hcl/main.tf":               text,
			"hcl/a b.txt":               "a",
			"hcl/motd.tftpl":            `${file("keys/1.pub")}`,
			"hcl/keys/1.pub":            "1",
			"hcl/keys/2.key":            "2",
			"hcl/net/main.tf":           output("path.module"),
			"shared/main.tf":            output("path.module"),
			"hcl/net/terraform.tfstate": "{}",
			"lib/reader/main.tf":        local(`fileset("${path.module}/../rules", "*")`),
			"lib/rules/a.json":          "{}",
			"lib/other.txt":             "",
		})
		if stagetest.Mentions(t, err, want.problem); err != nil {
			continue
		}
		stagetest.Mentions(t, planned.Changes(), want.changes)
		if got := namesOfCopies(planned); got != want.copies {
			t.Errorf("%scopies %q", text, got)
		}
	}
}

func namesOfCopies(c *Conversion) string {
	var names []string
	for _, entry := range c.copies {
		names = append(names, entry.Name)
	}
	return strings.Join(names, ", ")
}

func TestSettings(t *testing.T) {
	for name, c := range map[string]struct {
		files           stagetest.Files
		copies, problem string
	}{
		"backend files": {
			files:  stagetest.Files{"hcl/backend.hcl": "", "hcl/env/prod.tfbackend": "", "hcl/backends/qa.conf": "", "hcl/notes.conf": ""},
			copies: "backend.hcl, backends/qa.conf, env/prod.tfbackend",
		},
		"the engine's release": {
			files: stagetest.Files{"hcl/.terraform-version": "1.5.7", ".terraform-version": "1"}, copies: ".terraform-version",
		},
		"one that the project has too": {files: stagetest.Files{".terraform-version": "1.5.7"}},
		"a file that only tofu reads":  {files: stagetest.Files{"hcl/more.tofu": ""}, problem: "--engine tofu"},
		"values in another order": {
			files: stagetest.Files{"hcl/a.auto.tfvars.json": `{"n": 1}`, "hcl/b.auto.tfvars": "n = 2"}, problem: "outranks",
		},
		"values that no order concerns": {
			files:  stagetest.Files{"hcl/a.auto.tfvars.json": `{"n": 1}`, "hcl/b.auto.tfvars": "m = 2"},
			copies: "a.auto.tfvars.json, b.auto.tfvars",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.files["hcl/main.tf"] = "#"
			planned, _, err := plan(t, c.files)
			if stagetest.Mentions(t, err, c.problem); err == nil && namesOfCopies(planned) != c.copies {
				t.Errorf("it copies %q", namesOfCopies(planned))
			}
		})
	}
}

func TestRuleFromAbove(t *testing.T) {
	for rule, want := range map[string]string{
		"*.key":  "/env/**/*.key",
		"!a.key": "!/env/**/a.key",
		"/a":     "/env/a",
		"a/b":    "/env/a/b",
		"build/": "/env/**/build/",
		"# why":  "# why",
	} {
		if got := ruleFromAbove("env", rule); got != want {
			t.Errorf("%s gives %s, want %s", rule, got, want)
		}
	}
}
