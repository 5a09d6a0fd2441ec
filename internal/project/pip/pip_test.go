package pip

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfsynth/tfsynth/internal/project/appsource"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

func sourceOf(text string) appsource.Source {
	return appsource.Source{Files: func() []appsource.File { return []appsource.File{{Name: "main.py", Text: []byte(text)}} }}
}

func TestWhatAnAppImports(t *testing.T) {
	for _, c := range []struct {
		source, command, folder string
		want                    bool
	}{
		{"from imports.random.pet import Pet", "", "imports", true},
		{"\ufefffrom imports import random", "", "imports", true},
		{"from infra.imports import (\r\n  aws,  # and (one) more\r\n  random as r,\r\n)", "", "imports", true},
		{"from ..imports import aws, \\\n random", "", "imports", true},
		{"# old\rfrom imports import random\r", "", "imports", true},
		{"if True: import os, imports.random as r", "", "imports", true},
		{`import_module("imports.random.pet")`, "", "imports", true},
		{"from random.pet import Pet", "PYTHONPATH=imports python main.py", "imports", true},
		{"sys.path.append('imports')\nfrom random.pet import Pet", "", "imports", true},
		{"sys.path.append('.gen')\nfrom random.pet import Pet", "", ".gen", true},
		{"import random", "", "imports", false},
		{"import random", "", ".gen", false},
		{"from imports.random_too import x", "", "imports", false},
		{"from cdktf_cdktf_provider_random.pet import Pet", "", "imports", false},
	} {
		if got := ImportsOf(sourceOf(c.source), c.command, "/app/"+c.folder).Has("random"); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestWhatSurroundsAFolder(t *testing.T) {
	for name, c := range map[string]struct {
		files   map[string]string
		manager Manager
		listed  []string
	}{
		"nothing":      {nil, Pip, nil},
		"requirements": {map[string]string{"requirements.txt": "CDKTF>=0.20\r\n# cdktn\r\n"}, Pip, []string{"cdktf"}},
		"UTF-16":       {map[string]string{"requirements.txt": "\xff\xfec\x00d\x00k\x00t\x00n\x00"}, Pip, []string{"cdktn"}},
		"pipenv":       {map[string]string{"Pipfile": "[packages]\ncdktn_provider.aws = '*'"}, Pipenv, []string{"cdktn-provider-aws"}},
		"poetry":       {map[string]string{"pyproject.toml": "[tool.poetry.dependencies]\ncdktf = '*'"}, Poetry, []string{"cdktf"}},
		"uv":           {map[string]string{"pyproject.toml": `dependencies = ["a", "cdktn~=0.24"]`, "uv.lock": ""}, UV, []string{"cdktn"}},
		"a workspace":  {map[string]string{"app/pyproject.toml": "", "pyproject.toml": "", "uv.lock": ""}, UV, nil},
		"elsewhere":    {map[string]string{"Pipfile": "cdktf = '*'", "app/.git": ""}, Pip, nil},
	} {
		dir := t.TempDir()
		for file, content := range c.files {
			if err := fsutil.Replace(filepath.Join(dir, file), []byte(content), 0o644, false); err != nil {
				t.Fatal(err)
			}
		}
		if p := Around(filepath.Join(dir, "app")); p.Manager != c.manager || !slices.Equal(p.Listed(), c.listed) {
			t.Errorf("%s: got %s and %q", name, p.Manager, p.Listed())
		}
	}
}

func TestWhichLibraryAnAppIsOn(t *testing.T) {
	const both = "import cdktf\nfrom cdktn import App"
	for _, c := range []struct{ script, source, listed, want string }{
		{"import cdktf", both, "cdktn", "cdktf"},
		{"from cdktn import App", both, "cdktf", "cdktn"},
		{"import stacks", "import cdktn", "cdktf", "cdktn"},
		{both, both, "cdktn", "cdktn"},
		{"", "import cdktn_provider_aws", "", "cdktf"},
	} {
		dir := t.TempDir()
		for name, content := range map[string]string{"main.py": c.script, RequirementsFile: c.listed} {
			if err := fsutil.Replace(filepath.Join(dir, name), []byte(content), 0o644, false); err != nil {
				t.Fatal(err)
			}
		}
		if got := LibraryOf(sourceOf(c.source), "uv run python ./main.py", dir); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestEachManagersCommands(t *testing.T) {
	for manager, want := range map[Manager]string{
		Pip:    `pip install "cdktn~=0.24" && pip uninstall`,
		Pipenv: `pipenv install "cdktn~=0.24" && pipenv uninstall`,
		Poetry: `poetry add "cdktn~=0.24" --python "<4" && poetry remove`,
		UV:     `uv add "cdktn~=0.24" && uv remove`,
	} {
		if got := manager.Add("cdktn~=0.24") + " && " + manager.Uninstall(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
