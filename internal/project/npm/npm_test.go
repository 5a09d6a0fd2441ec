package npm_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/project/npm"
)

func TestWhatSurroundsAPackage(t *testing.T) {
	const both = `{"dependencies": {"cdktf": "*"}, "devDependencies": {"cdktn": "*"}}`
	for name, c := range map[string]struct {
		files   stagetest.Files
		library string
		manager npm.Manager
	}{
		"nothing":             {stagetest.Files{"app/package.json": "{}"}, "", "npm"},
		"declared above":      {stagetest.Files{"package.json": `{"devDependencies": {"cdktn": "*"}}`, "yarn.lock": ""}, npm.CDKTN, "yarn"},
		"hoisted":             {stagetest.Files{"node_modules/cdktn/a": "", "package-lock.json": ""}, npm.CDKTN, "npm"},
		"the nearer one":      {stagetest.Files{"node_modules/cdktn/a": "", "app/node_modules/cdktf/a": ""}, npm.CDKTF, "npm"},
		"a sibling's":         {stagetest.Files{"node_modules/.pnpm/node_modules/cdktf/a": "", "pnpm-lock.yaml": ""}, npm.CDKTF, "pnpm"},
		"both":                {stagetest.Files{"app/package.json": both}, "", "npm"},
		"a manager by name":   {stagetest.Files{"package.json": `{"packageManager": "pnpm@10.1.0"}`}, "", "pnpm"},
		"a manager as engine": {stagetest.Files{"package.json": `{"devEngines": {"packageManager": {"name": "pnpm"}}}`}, "", "pnpm"},
	} {
		dir := filepath.Join(c.files.Write(t, t.TempDir()), "app")
		if library, _ := npm.LibraryAround(dir); library != c.library || npm.ManagerOf(dir) != c.manager {
			t.Errorf("%s: got %q and %s", name, library, npm.ManagerOf(dir))
		}
	}
}

func TestDependentsAtAnyDepth(t *testing.T) {
	dir := stagetest.Files{
		"package.json":                               `{"dependencies": {"x": "*"}, "devDependencies": {"a": "*"}}`,
		"node_modules/a/package.json":                `{"name": "a", "dependencies": {"b": "*"}, "devDependencies": {"x": "*"}}`,
		"node_modules/a/node_modules/b/package.json": `{"name": "b", "dependencies": {"a": "*"}, "peerDependencies": {"x": "*"}}`,
	}.Write(t, t.TempDir())
	if got := npm.In(dir).Dependents()["x"]; !slices.Equal(got, []string{"b"}) {
		t.Errorf("got %q", got)
	}
}

func TestWhatTheCompilerCovers(t *testing.T) {
	for settings, want := range map[string]bool{
		`{}`:                                  true,
		`{"include": ["./src", "types/**"]}`:  true,
		`{"include": ["**/*.ts"]}`:            true,
		`{"include": ["."]}`:                  true,
		`{"files": ["src/a.test.ts"]}`:        true,
		`{"files": []}`:                       false,
		`{"include": ["*.ts"]}`:               false,
		`{"exclude": ["**/*.test.ts"]} // no`: false,
	} {
		dir := stagetest.Files{npm.CompilerFile: settings}.Write(t, t.TempDir())
		if npm.CompilerSettingsIn(dir).Covers("src/a.test.ts") != want {
			t.Errorf("%s: want %t", settings, want)
		}
	}
}
