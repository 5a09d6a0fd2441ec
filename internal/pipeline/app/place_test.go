package app

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/appsource"
)

func request(t *testing.T, settings string, files map[string]string) Request {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	p, err := project.Parse(dir, []byte("{"+settings+"}"))
	if err != nil {
		t.Fatal(err)
	}
	return Request{Project: p, OwnOutput: p.Path(p.Output), Source: appsource.Of(p, p.App)}
}

func TestAnAppThatNamesItsOutputGetsThatFolder(t *testing.T) {
	for _, c := range []struct {
		settings, file, text string
		want                 bool
	}{
		{`"app": "node main.js"`, "main.js", `new App()`, false},
		{`"app": "node main.js"`, "main.js", `new App({outdir: "cdktf.out"})`, true},
		{`"app": "node main.js && touch cdktf.out/x"`, "main.js", ``, true},
		{`"app": "npm run synth"`, "package.json", `{"scripts": {"synth": "fix cdktf.out"}}`, true},
		{`"app": "sh .ci/synth"`, ".ci/synth", `cp a cdktf.out/`, true},
		{`"app": "node main.js"`, "tsconfig.json", `{"exclude": ["cdktf.out"]}`, false},
		{`"app": "node main.js"`, "node_modules/cdktf/app.js", `"cdktf.out"`, false},
		{`"app": "node main.js"`, "README.md", `cdktf.out`, false},
		{`"app": "node main.js", "output": "out"`, "main.js", `// find out about stdout`, false},
		{`"app": "node main.js", "output": "out"`, "main.js", `write("out/stacks")`, true},
	} {
		if got := request(t, c.settings, map[string]string{c.file: c.text}).chooseStaging().inPlace; got != c.want {
			t.Errorf("%s with %s in %s: got %t", c.settings, c.text, c.file, got)
		}
	}
}
