package scaffold_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/tfsynth/tfsynth" // the library's source
	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings/scaffold"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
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
			_, err := scaffold.Init(filepath.Join(root, c.dir), "", c.join, func(*diag.Diagnostic) {})
			stagetest.Mentions(t, err, c.problem)
			for file, part := range c.want {
				if text, _ := os.ReadFile(filepath.Join(root, file)); !strings.Contains(string(text), part) {
					t.Errorf("%s lacks %q:\n%s", file, part, text)
				}
			}
		})
	}
}
