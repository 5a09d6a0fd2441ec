package carry_test

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/carry"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
)

// carried lists the files of the first stack, as one of some kind, apart from Terraform files.
func carried(t *testing.T, kind stack.Kind, settings string, files stagetest.Files) (string, error) {
	t.Helper()
	r := stagetest.Read(t, settings, files)
	children, err := modtree.New(r.Engine, nil, r.Project.Dir).Locate(r.Drafts, r.Sets, r.Project)
	stagetest.Mentions(t, err, "")
	reached, err := children.Modules(t.Context(), nil)
	stagetest.Mentions(t, err, "")
	located := children.Stacks[0]
	located.Kind = kind
	context := carry.Context{Project: r.Project, Copies: r.Previous.Copies, Report: r.Report}
	s, err := context.Into(located.Draft, trace.Root(children.Traced(located, reached[0]), trace.Inputs{}))
	if err != nil {
		return "", err
	}
	var names []string
	for _, file := range s.Files {
		if !strings.HasSuffix(file.Name, ".tf") {
			names = append(names, regexp.MustCompile(`\w{32}`).ReplaceAllString(file.Name, "HASH"))
		}
	}
	return strings.Join(names, ", "), nil
}

func stackOf(expression string) stagetest.Files {
	return stagetest.Files{
		"a.tf.json": fmt.Sprintf(`{"variable": {"name": {"default": "a.txt"}}, "output": {"o": {"value": {%q: 1}}},
			"locals": {"name": "a.txt", "here": "${path.module}", "deep": {"name": "b.txt"}}}`, expression),
		"z.tf.json": "{}", "a.txt": "", "b.txt": "", `my $ "é".txt`: "", "site/a.css": "", "site/img/b.png": "", "cdktf.out/old.png": "",
		"page.tftpl": `${file(part)} ${templatefile("page.tftpl", {})}`, "../beside.txt": "", "pages/about.tfstate.html": "",
	}
}

func TestWhatAPlainStackNames(t *testing.T) {
	for expression, c := range map[string]struct{ include, want, problem string }{
		`${file("${path.module}/my $ \"é\".txt")}`:                          {want: `my $ "é".txt`},
		`${file("a.txt")} ${ path.root }/b.txt`:                             {want: "a.txt, b.txt"},
		`bash '${path.module}/a.txt'; $${path.module}/b.txt`:                {want: "a.txt, b.txt"},
		`${file(local.name)} ${local.here}/b.txt`:                           {want: "a.txt, b.txt"},
		`${file(var.on ? "a.txt" : format("%s/%s.txt", path.module, "b"))}`: {want: "a.txt, b.txt"},
		`${file(join("/", [local.here, local.deep.name]))}`:                 {want: "b.txt"},
		`${file("${path.module}/site/${each.key}")}`:                        {want: "site/a.css, site/img/b.png"},
		`${file("site/${var.name}")}`:                                       {want: "site/a.css, site/img/b.png"},
		`${fileset(".", "site/${var.other}")}`:                              {want: "site/a.css, site/img/b.png"},
		`${fileset(path.module, "site/*.css")}`:                             {want: "site/a.css"},
		`${fileset(".", "**/*.png")}`:                                       {want: "site/img/b.png"},
		`${[for f in fileset(path.module, "?.txt") : file(f)]}`:             {want: "a.txt, b.txt"},
		`${file(var.name)}`:                                                 {want: "a.txt"},
		`${templatefile("page.tftpl", { part = "b.txt" })}`:                 {want: "b.txt, page.tftpl"},
		`${file(var.other)} ${file("missing")} ${file("../../../a.txt")}`:   {},
		`${fileexists("${var.other}.none")}`:                                {},

		`${fileset("pages", "*")}`:                 {problem: "finds pages/about.tfstate.html, which has the name of a state"},
		`${fileset(["site", "*.css"]...)}`:         {want: "site/a.css, site/img/b.png"},
		`${fileset(var.other...)}`:                 {problem: "cannot be worked out"},
		`${file("z.tf.json")}`:                     {problem: "finds z.tf.json, which cannot be copied"},
		`${fileset(".", "**/*.{png,json}")}`:       {problem: "which cannot be copied"},
		`${fileset(".", "cdk*")}`:                  {problem: "would find cdk.tf.json"},
		`${fileexists("../beside.txt")}`:           {problem: "or write ../../../../beside.txt"},
		`${fileset(var.other, "*")}`:               {problem: "all that it may mean: site"},
		`${fileset(var.other, "*.css")}`:           {include: "a.txt", problem: "all that it may mean: site"},
		`${fileset(var.other, "**")}`:              {include: "site", want: "site/a.css, site/img/b.png"},
		`${try(file("${var.other}.txt"), "none")}`: {include: "a.txt", problem: "all that it may mean: b.txt"},
	} {
		t.Run(expression, func(t *testing.T) {
			settings := ""
			if c.include != "" {
				settings = `"include": {"a": ["` + c.include + `"]}`
			}
			got, err := carried(t, stack.Plain, settings, stackOf(expression))
			if stagetest.Mentions(t, err, c.problem); got != c.want {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestAnAppsPathsAreMeantForItsFolder(t *testing.T) {
	for name, c := range map[string]struct {
		kind                               stack.Kind
		expression, include, want, problem string
	}{
		"Go falls back on the project": {
			kind:       stack.FromLibrary,
			expression: `${fileset("site", "*")}`,
			want:       "site/a.css, site/img/b.png",
		},
		"but not where it finds a file": {kind: stack.FromLibrary, expression: `${fileset(".", "*.txt")}`, include: "a.txt", want: "a.txt"},
		"nor for one of the user's":     {kind: stack.FromLibrary, expression: `${file("b.txt")}`},
		"and stops for what is unknown": {
			kind:       stack.FromLibrary,
			expression: `${fileset(var.other, "*")}`,
			problem:    "cannot be worked out",
		},
		"CDKTF's run as under CDKTF":   {kind: stack.FromApp, expression: `${fileset("site", "*")} ${fileset(var.other, "*")}`},
		"an included file has its own": {kind: stack.FromApp, include: "hcl/*.tf", want: "site/own.css"},
		"two candidates are refused":   {kind: stack.FromLibrary, include: "hcl/*.tf", problem: "site is both in . and in hcl"},
	} {
		t.Run(name, func(t *testing.T) {
			files := stackOf(c.expression)
			settings := ""
			maps.Copy(files, stagetest.Files{"hcl/main.tf": `locals { own = fileset("${path.module}/site", "*") }`, "hcl/site/own.css": ""})
			maps.Copy(files, stagetest.Files{"cdktf.out/stacks/a/site/.DS_Store": "", "cdktf.out/stacks/a/b.txt": ""})
			if c.include != "" {
				settings = `"include": {"a": ["` + c.include + `"]}`
			}
			got, err := carried(t, c.kind, settings, files)
			if stagetest.Mentions(t, err, c.problem); got != c.want {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestWhichOfAnAppsFilesAnUnknownPathMayMean(t *testing.T) {
	for settings, want := range map[string]string{
		"":                           "all that it may mean: site",
		`"codeMakerOutput": "."`:     "all that it may mean: site",
		`"codeMakerOutput": "site"`:  "",
		`"include": {"a": ["site"]}`: "",
	} {
		t.Run(settings, func(t *testing.T) {
			r := stagetest.Read(t, settings, stagetest.Files{
				"a.tf.json": `{"locals": {"a": "${fileset(var.other, \"*\")}"}}`, "site/a.css": "", "generated/random/pet.go": "",
				"hcl/a/tfsynth.export.json": "", "hcl/a/site/a.css": "",
			})
			r.Project.App = "go run ."
			d := r.Drafts[0]
			d.Kind = stack.FromLibrary
			context := carry.Context{Project: r.Project, Copies: r.Previous.Copies, Report: r.Report}
			_, err := context.Into(d, trace.Root(d.Traced(), trace.Inputs{}))
			stagetest.Mentions(t, err, want)
		})
	}
}

func TestWhatAModuleNames(t *testing.T) {
	const both = `{"module": {"m": {"source": "./lib/a/b/c/m", "from": "site"}, "n": {"source": "./n"}}}`
	for _, c := range []struct{ mode, expression, other, want, problem string }{
		{mode: "copy", expression: `fileset("${path.module}/../rules", "*")`, want: "assets/module/rules/a.json"},
		{mode: "mirror", expression: `fileset("${path.module}/../rules", "*")`, want: "lib/a/b/c/rules/a.json"},
		{mode: "reference", expression: `fileset("${path.module}/../rules", "*")`},
		{mode: "reference", expression: `[fileset(var.from, "*"), file("${path.root}/motd")]`, want: "motd, site/a.css"},
		{mode: "copy", expression: `fileset("${path.module}/..", "rules/*.json")`, want: "assets/module/rules/a.json"},
		{mode: "copy", expression: `fileexists("${path.module}/../../../../../motd")`, problem: `leads to motd`},
		{mode: "mirror", expression: `fileexists("${path.module}/../../../../../motd")`, want: "motd"},
		{mode: "copy", expression: `fileset("${path.module}/..", "*/main.tf")`, problem: "would find the copy of"},
		{mode: "copy", expression: `fileset("${path.module}/../${data.a_b.c.d}", "*")`, problem: "cannot be worked out"},
		{
			mode: "copy", expression: `fileset("${path.module}/../site", "*")`, other: `fileset("${path.module}/../site", "*")`,
			problem: "lib/a/b/c/m/main.tf:3: fileset() would find the copy of site/a.css",
		},
	} {
		t.Run(c.mode+" "+c.expression, func(t *testing.T) {
			got, err := carried(t, stack.Plain, `"localModules": "`+c.mode+`"`, stagetest.Files{
				"a.tf.json":           both,
				"lib/a/b/c/m/main.tf": "variable \"from\" {}\nlocals {\n a = " + c.expression + "\n}\n",
				"n/main.tf":           "locals {\n a = [" + c.other + "]\n}\n",
				"motd":                "", "site/a.css": "", "lib/a/b/c/rules/a.json": "",
			})
			if stagetest.Mentions(t, err, c.problem); got != c.want {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestAPathThatLeadsToAnotherFileIsRefused(t *testing.T) {
	for stackFile, problem := range map[string]string{"a/b/c/web.tf.json": "", "z/a/b/c/web.tf.json": "leads to z/motd"} {
		_, err := carried(t, stack.Plain, `"stacks": {"web": "`+stackFile+`"}`, stagetest.Files{
			stackFile: `{"locals": {"a": "${file(\"../../../motd\")}"}}`, "motd": "", "z/motd": "",
		})
		stagetest.Mentions(t, err, problem)
	}
}
