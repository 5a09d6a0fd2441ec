package scaffold_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/tfsynth/tfsynth" // the library's source
	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings/scaffold"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/release"
)

func TestInitJoins(t *testing.T) {
	t.Setenv("GOWORK", "")
	const mod = "// ours\nmodule example.com/shop\n\ngo 1.21\n"
	for name, c := range map[string]struct {
		given, want  stagetest.Files // want has a part of each file
		dir, problem string
		join         bool
	}{
		"a module": {
			given: stagetest.Files{"go.mod": mod, ".gitignore": "bin"},
			want:  stagetest.Files{"go.mod": "// ours\n", "main.go": `"example.com/shop/generated/`, ".gitignore": "bin\n"},
		},
		"from below": {
			given: stagetest.Files{"go.mod": mod}, dir: "ops/infra", join: true,
			want: stagetest.Files{"go.mod": "=> ./third_party/tfsynth", "ops/infra/main.go": `"example.com/shop/ops/infra/generated/`},
		},
		"a package": {
			given: stagetest.Files{"go.mod": mod, "main.go": "package main // mine"},
			want:  stagetest.Files{"main.go": "// mine", "infra/main.go": "package main", "cdktf.json": `"go run ./infra"`},
		},
		"CRLF": {
			given: stagetest.Files{"go.mod": strings.ReplaceAll(mod, "\n", "\r\n")},
			want:  stagetest.Files{"go.mod": "./third_party/tfsynth\r\n"},
		},
		"a workspace": {
			given: stagetest.Files{"go.work": "go 1.21\n\nuse ./api\n", "api/go.mod": mod}, dir: "infra",
			want: stagetest.Files{"go.work": "./infra\n", "api/go.mod": "go 1.21"},
		},
		"a project": {
			given:   stagetest.Files{"go.mod": mod, "cdktf.json": "{}"},
			problem: "overwrites nothing",
			want:    stagetest.Files{"go.mod": "go 1.21"},
		},
		"no module":       {join: true, problem: "there is no go.mod"},
		"a broken module": {given: stagetest.Files{"go.mod": "module a\nrequire (\n"}, problem: "go.mod:"},
	} {
		t.Run(name, func(t *testing.T) {
			root := c.given.Write(t, t.TempDir())
			_, err := scaffold.Init(filepath.Join(root, c.dir), scaffold.Options{Join: c.join, Report: func(*diag.Diagnostic) {}})
			stagetest.Mentions(t, err, c.problem)
			for file, part := range c.want {
				if text, _ := os.ReadFile(filepath.Join(root, file)); !strings.Contains(string(text), part) {
					t.Errorf("%s lacks %q:\n%s", file, part, text)
				}
			}
		})
	}
}

func TestWhichLanguageInitTakes(t *testing.T) {
	const module = "module example.com/m\n"
	for name, c := range map[string]struct {
		given               stagetest.Files
		dir                 string
		options             scaffold.Options
		want, note, problem string
	}{
		"empty":             {want: project.Go},
		"told":              {options: scaffold.Options{Language: "TypeScript"}, want: project.TypeScript},
		"beside a package":  {given: stagetest.Files{"package.json": "{}"}, want: project.TypeScript, note: "is in TypeScript"},
		"beside both":       {given: stagetest.Files{"package.json": "{}", "go.mod": module}, want: project.Go, note: "is in Go"},
		"below a package":   {given: stagetest.Files{"package.json": "{}"}, dir: "infra", want: project.Go, note: "is in Go"},
		"given a module":    {given: stagetest.Files{"package.json": "{}"}, options: scaffold.Options{Module: "a.b/c"}, want: project.Go},
		"an unknown one":    {options: scaffold.Options{Language: "cobol"}, problem: "choose go, typescript or python"},
		"a flag of Go's":    {options: scaffold.Options{Language: "typescript", Join: true}, problem: "are for a Go project"},
		"a damaged package": {given: stagetest.Files{"package.json": "{"}, problem: "invalid JSON"},
		"odd scripts":       {given: stagetest.Files{"package.json": `{"scripts": []}`}, problem: `no object to put "scripts.test"`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(c.given.Write(t, t.TempDir()), c.dir)
			notes := ""
			c.options.Report = func(d *diag.Diagnostic) { notes += d.Message }
			made, err := scaffold.Init(dir, c.options)
			stagetest.Mentions(t, err, c.problem)
			if err == nil && (made.Language != c.want || !strings.Contains(notes, c.note)) {
				t.Errorf("made a project in %s, and said %q", made.Language, notes)
			}
			if _, absent := os.Stat(filepath.Join(dir, "cdktf.json")); (absent == nil) != (err == nil) {
				t.Errorf("cdktf.json: %v", absent)
			}
		})
	}
}

func TestAPackageKeepsItsLayoutAndItsVersions(t *testing.T) {
	const before = "\ufeff{\r\n  \"devDependencies\": {\r\n    \"typescript\": \"5.9.3\",\r\n    \"cdktf\": \"0.20.12\"\r\n  }\r\n}\r\n"
	dir := stagetest.Files{"package.json": before}.Write(t, t.TempDir())
	if _, err := scaffold.Init(dir, scaffold.Options{Language: project.TypeScript}); err != nil {
		t.Fatal(err)
	}
	want := "\ufeff" + strings.ReplaceAll(`{
  "devDependencies": {
    "typescript": "5.9.3",
    "cdktf": "0.20.12",
    "@types/node": "^20.0.0",
    "constructs": "~10.7.0"
  },
  "scripts": {
    "test": "tfsynth get && tsc && node --test .build/greeting.test.js"
  }
}
`, "\n", "\r\n")
	if got, _ := os.ReadFile(filepath.Join(dir, "package.json")); string(got) != want {
		t.Errorf("got %q", got)
	}
	p, err := project.Load(dir)
	if text, _ := os.ReadFile(filepath.Join(dir, project.FileName)); err != nil || !strings.Contains(string(text), release.Version) {
		t.Errorf("%v does not pin tfsynth: %v", p, err)
	}
}

func TestAPackageNeitherBuildsNorPublishesTheProject(t *testing.T) {
	for before, want := range map[string]string{
		`{"compilerOptions": {"outDir": "lib"}}`: `{"compilerOptions": {"outDir": "lib"}, "exclude": ["infra", "node_modules", "lib"]}`,
		`{"exclude": ["test"]}`:                  `{"exclude": ["test", "infra"]}`,
		`{"include": ["src"]}`:                   `{"include": ["src"]}`,
	} {
		files := stagetest.Files{"package.json": `{"scripts": {"test": "jest"}}`, "tsconfig.json": before, ".npmignore": "test\n"}
		dir := files.Write(t, t.TempDir())
		made, err := scaffold.Init(dir, scaffold.Options{Language: project.TypeScript})
		if err != nil {
			t.Fatal(err)
		}
		got, _ := os.ReadFile(filepath.Join(dir, "tsconfig.json"))
		ignored, _ := os.ReadFile(filepath.Join(dir, ".npmignore"))
		ignoresStates := strings.Contains(string(ignored), "\n*.tfstate\n")
		if string(got) != want || !ignoresStates || !slices.Contains(made.Created, "infra/greeting.check.ts") {
			t.Errorf("got %s, the rules %q and the files %q", got, ignored, made.Created)
		}
	}
}

func TestAnInheritedListOfSourcesCounts(t *testing.T) {
	const before = `{"extends": ["@tsconfig/node22", "../base"]}`
	const excluding = `{"extends": ["@tsconfig/node22", "../base"], "exclude": [%s]}`
	for base, want := range map[string]string{
		`{"extends": "./shop/tsconfig.json"}`:                     fmt.Sprintf(excluding, `"infra", "node_modules"`),
		`{"exclude": ["**/*.test.ts", "${configDir}/old"]}`:       fmt.Sprintf(excluding, `"infra", "../**/*.test.ts", "old"`),
		`{"include": ["**/*"]}`:                                   fmt.Sprintf(excluding, `"infra", "node_modules"`),
		`{"include": ["${configDir}/src"]}`:                       before,
		`{"include": ["shop"], "exclude": ["*/infra", "unused"]}`: before,
	} {
		root := stagetest.Files{"base.json": base, "shop/package.json": "{}", "shop/tsconfig.json": before}.Write(t, t.TempDir())
		_, err := scaffold.Init(filepath.Join(root, "shop"), scaffold.Options{Language: project.TypeScript})
		if got, _ := os.ReadFile(filepath.Join(root, "shop", "tsconfig.json")); err != nil || string(got) != want {
			t.Errorf("under %s: got %s (%v)", base, got, err)
		}
	}
}
