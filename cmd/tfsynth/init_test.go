package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// Each starter is installed from a registry that has no tfsynth, as the public one has none.
func TestATypeScriptProjectStarts(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		given                  map[string]string
		before, dir, init      string
		install, test, library string
	}{
		"npm, in an empty folder": {init: "--language typescript", install: "npm install", test: "npm test", library: "cdktn"},
		"pnpm, in a workspace that has cdktf": {
			given: map[string]string{
				"package.json":              "{}",
				"pnpm-workspace.yaml":       "packages: [packages/*]",
				"packages/lib/package.json": `{"name": "lib", "dependencies": {"cdktf": "0.21.0", "constructs": "*"}}`,
			},
			before: "pnpm install", dir: "packages/app", init: "--language typescript",
			install: "pnpm install", test: "pnpm test", library: "cdktf",
		},
		"npm, beside an ES module with source and tests, in a workspace": {
			given: map[string]string{
				"package.json":       `{"workspaces": ["shop"], "dependencies": {"cdktf": "^0.21.0"}}`,
				"shop/package.json":  `{"name": "shop", "type": "module", "scripts": {"test": "false"}}`,
				"shop/tsconfig.json": "{}",
				"shop/main.ts":       "not the app",
			},
			dir: "shop", install: "npm install", test: "npm run test:infra", library: "cdktf",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := testenv.New(t, "tofu", "random 3.9.0")
			s.Vars = append(s.Vars, "NODE_PATH=")
			registry := s.StartNPM()
			for file, content := range c.given {
				s.Write(file, content)
			}
			s.Run("sh", "-c", c.before)
			s.Dir = filepath.Join(s.Dir, c.dir)
			s.Must(os.MkdirAll(s.Dir, 0o777))
			s.Run("sh", "-c", "tfsynth init "+c.init+" && "+c.install)
			if out := s.Run("sh", "-c", c.test); !strings.Contains(out, "pass 1") {
				t.Errorf("its test printed:\n%s", out)
			}
			if out := s.Run("tfsynth", "apply", "--auto-approve"); !strings.Contains(out, `greeting = "hello, `) {
				t.Errorf("apply printed:\n%s", out)
			}
			if manifest := s.Read("package.json"); !strings.Contains(manifest, c.library) || len(registry.Missed()) > 0 {
				t.Errorf("the registry lacked %q for:\n%s", registry.Missed(), manifest)
			}
		})
	}
}
