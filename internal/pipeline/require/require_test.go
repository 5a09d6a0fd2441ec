package require_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
)

const (
	declared = `"terraformProviders": ["random@~> 3.1"], "terraformModules": ["acme/vpc/aws@~> 3.0"]`
	pet      = `"resource": {"random_pet": {"a": {}}}`
)

func describe(s *require.Set) string {
	var parts []string
	add := func(name string, terms require.Terms, forced *require.Forced) {
		text := fmt.Sprintf("%s %q", name, terms.Constraint())
		if forced != nil {
			text += fmt.Sprintf(" forced to %q by %s", forced.Text, forced.Origin)
		}
		parts = append(parts, text)
	}
	for _, p := range s.Providers {
		add(p.Name+"="+p.Address.Short().String(), p.Declared, p.Forced)
	}
	for _, c := range s.Calls {
		add(c.Name+"="+c.Source.Source, c.Declared, c.Forced)
	}
	return strings.Join(parts, "; ")
}

func TestWhatAStackAsksFor(t *testing.T) {
	for name, c := range map[string]struct {
		stack string
		more  stagetest.Files
		want  string
	}{
		"implied":  {stack: pet, want: `random=hashicorp/random "~> 3.1"`},
		"built in": {stack: `"resource": {"terraform_data": {"a": {}}}`},
		"own range": {
			stack: `"terraform": {"required_providers": {"random": {"version": ">= 3.5"}}}`,
			want:  `random=hashicorp/random "~> 3.1, >= 3.5"`,
		},
		"provider block": {stack: `"provider": {"random": {"version": "< 3.7"}}`, want: `random=hashicorp/random "~> 3.1, < 3.7"`},
		"another local name": {
			stack: `"terraform": {"required_providers": {"r": {"source": "hashicorp/random"}}}`,
			want:  `r=hashicorp/random "~> 3.1"`,
		},
		"override": {
			stack: pet,
			more:  stagetest.Files{"tfsynth.overrides.json": `{"web": {"terraform.required_providers.random.version": "2.0.0"}}`},
			want:  `random=hashicorp/random "~> 3.1" forced to "2.0.0" by the override at tfsynth.overrides.json:1`,
		},
		"the user's file": {
			stack: pet,
			more: stagetest.Files{
				"cdktf.out/stacks/web/v.tf": "terraform {\nrequired_providers {\nrandom = { version = \"3.2.0\" }\n}\n}",
			},
			want: `random=hashicorp/random "~> 3.1" forced to "3.2.0" by cdktf.out/stacks/web/v.tf:3`,
		},
		"module":     {stack: `"module": {"m": {"source": "acme/vpc/aws", "version": "< 3.5"}}`, want: `m=acme/vpc/aws "~> 3.0, < 3.5"`},
		"tfr source": {stack: `"module": {"m": {"source": "tfr:///acme/vpc/aws?version=3.3.0"}}`, want: `m=acme/vpc/aws "~> 3.0, 3.3.0"`},
		"computed":   {stack: `"module": {"m": {"source": "${var.source}"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			files := stagetest.Files{"web.tf.json": "{" + c.stack + "}"}
			maps.Copy(files, c.more)
			r := stagetest.Read(t, declared, files)
			if got := describe(r.Sets[0]); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestBadRequirements(t *testing.T) {
	for stack, want := range map[string]string{
		`"terraform": {"required_providers": {"random": {"version": 3}}}`:    "must be a string, not a number",
		`"terraform": {"required_providers": {"random": {"version": "^3"}}}`: "web.tf.json:1: the version of provider random",
		`"terraform": {"required_providers": {"a_b": {"source": "acme/b"}}}`: "cannot be a provider's local name",
		`"terraform": {"required_version": "latest"}`:                        "required_version",
		`"module": {"m": {}}`: "module m has no source",
		`"module": {"m": {"source": "./m", "version": "1.0.0"}}`:                "only a registry source takes one",
		`"module": {"m": {"source": "tfr:///a/b/c?version=1", "version": "1"}}`: "keep one",
	} {
		_, err := stagetest.Try(t, declared, stagetest.Files{"web.tf.json": "{" + stack + "}"})
		stagetest.Mentions(t, err, want)
	}
}

func TestAFolderAsksForTheSameAsAStack(t *testing.T) {
	r := stagetest.Read(t, "", stagetest.Files{"web.tf.json": `{
		"terraform": {"required_providers": {"w": {"source": "acme/widget", "version": "~> 1.0"}}},
		"provider": {"tls": {"version": "< 5"}},
		"data": {"local_file": {"a": {}}}, "ephemeral": {"random_password": {"a": {}}},
		"check": {"c": {"data": {"http": {"a": {}}}}}, "resource": {"google_x": {"a": {"provider": "google-beta.eu"}}}}`})
	module, err := summary.Load(summary.Files(r.Project.Dir, "", false))
	stagetest.Mentions(t, err, "")
	folder, err := require.FromFolder(module, require.UserFile, require.Engine{})
	stagetest.Mentions(t, err, "")
	if got, want := describe(folder), describe(r.Sets[0]); got != want || len(folder.Providers) != 6 {
		t.Errorf("folder: %s\nstack:  %s", got, want)
	}
}

func TestParseSwaps(t *testing.T) {
	for text, want := range map[string]string{
		"vpc=1.2.3":    "",
		"module:vpc=.": "",
		"vpc":          "is not NAME=",
		"vpc=~> 1.0":   "is a constraint",
		"vpc=./gone":   "neither",
	} {
		_, err := require.ParseSwaps(t.TempDir(), []string{text})
		stagetest.Mentions(t, err, want)
	}
}

func TestOnlyAnExpressionIsAComputedVersion(t *testing.T) {
	for version, want := range map[string]bool{`var.v`: true, `"${local.v}"`: true, `"~> 1.0"`: false, `null`: false} {
		dir := stagetest.Files{"main.tf": "module \"m\" {\nsource = \"acme/vpc/aws\"\nversion = " + version + "\n}"}.Write(t, t.TempDir())
		module, err := summary.Load(summary.Files(dir, "", false))
		stagetest.Mentions(t, err, "")
		set, err := require.FromFolder(module, require.UserFile, require.Engine{})
		if err != nil || set.Calls[0].Computed != want {
			t.Errorf("%s: got %+v, %v", version, set.Calls, err)
		}
	}
}
