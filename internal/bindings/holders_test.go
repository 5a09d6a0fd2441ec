package bindings

import (
	"path/filepath"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/appsource"
	"github.com/tfsynth/tfsynth/pinning"
)

func TestHolders(t *testing.T) {
	t.Setenv("NODE_PATH", "")
	const (
		installed = "node_modules/@cdktn/provider-google-beta/package.json"
		prebuilt  = "the prebuilt package "
		unknown   = "a prebuilt package, or another project's bindings"
	)
	for _, c := range []struct {
		files stagetest.Files
		want  string
	}{
		{stagetest.Files{installed: `{"cdktn": {"provider": {"version": "6.0.0"}}}`}, prebuilt + "@cdktn/provider-google-beta"},
		{stagetest.Files{installed: `{"cdktn": {"provider": {"version": "5.0.0"}}}`}, unknown},
		{stagetest.Files{"Pipfile": `cdktf-cdktf-provider-google-beta = "*"`}, prebuilt + "cdktf-cdktf-provider-google-beta"},
		{
			stagetest.Files{"main.py": "from cdktf_cdktf_provider_google_beta.provider import x"},
			prebuilt + "cdktf_cdktf_provider_google_beta",
		},
		{
			stagetest.Files{"go.mod": "require github.com/cdktf/cdktf-provider-googlebeta-go/googlebeta/v14"},
			prebuilt + "github.com/cdktf/cdktf-provider-googlebeta-go",
		},
		{stagetest.Files{"a.csproj": `Include="HashiCorp.Cdktf.Providers.GoogleBeta"`}, prebuilt + "HashiCorp.Cdktf.Providers.GoogleBeta"},
		{stagetest.Files{"main.ts": `import "@cdktf/provider-google"`}, unknown},
		{
			stagetest.Files{
				".gen/constraints.json": "{}",
				".gen/versions.json":    `{"registry.terraform.io/hashicorp/google-beta": "6.0.0"}`,
			},
			"the bindings that `cdktf get` made in .gen",
		},
	} {
		p := &project.Project{Dir: c.files.Write(t, t.TempDir()), Output: "out", BindingsDir: ".gen"}
		version, _ := pinning.ParseVersion("6.0.0")
		if got := Holders(p, appsource.Of(p, ""))(addr.Implied("google-beta"), version); got != c.want {
			t.Errorf("%v: got %q, want %q", c.files, got, c.want)
		}
	}
}

func TestNamesOfBindings(t *testing.T) {
	top := stagetest.Files{
		"clone/.git/HEAD": "", "clone/a/package.json": `{"name": "infra"}`, "clone/b/package.json": `{"name": "infra"}`,
		"other/.git/HEAD": "", "other/a/package.json": `{"name": "infra"}`, "copy/a/package.json": `{"name": "infra"}`,
	}.Write(t, t.TempDir())
	for dir, want := range map[string]string{
		"clone/a": "a/.gen of infra", "other/a": "a/.gen of infra", "clone/b": "b/.gen of infra",
		"clone/c": "c/.gen", "copy/a": "copy/a/.gen of infra",
	} {
		if got := nameOf(filepath.Join(top, dir, ".gen")); got != want {
			t.Errorf("%s: got %q, want %q", dir, got, want)
		}
	}
}
