package project_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
)

func TestBadEnvironments(t *testing.T) {
	for environments, want := range map[string]string{
		`[]`:                               "environments must be an object",
		`{"a/b": {}}`:                      `"a/b" cannot be an environment's name`,
		`{"con": {}}`:                      `"con" cannot be an environment's name`,
		`{"dev": {}, "Dev": {}}`:           "two environments are named Dev, apart from case",
		`{"dev": {"varfiles": []}}`:        `did you mean "varFiles"?`,
		`{"dev": {"varFiles": "a"}}`:       "environments.dev.varFiles must be an array",
		`{"dev": {"backendConfig": [""]}}`: "an entry of environments.dev.backendConfig is empty",
		`{"dev": {"env": {"A=B": "c"}}}`:   "that no environment variable can have",
		`{"dev": {"env": {"A": []}}}`:      "environments.dev.env.A must be a string",
		`{"dev": {"workspace": "../x"}}`:   "cannot be a workspace's name",
		`{"a": {"output": "."}}`:           "needs an output folder apart",
		`{"a": {"workspace": "b", "env": {"TF_WORKSPACE": "c"}}}`: "and another in TF_WORKSPACE",
		`{"a": {"output": "o"}, "b": {"output": "o/b"}}`:          "the output folders of environments a and b overlap",
	} {
		_, err := project.Parse(t.TempDir(), []byte(`{"environments": `+environments+`}`))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "cdktf.json:1: ") {
			t.Errorf("%s gives %v, want %q", environments, err, want)
		}
	}
}

func TestAnEnvironmentOutranksWhatIsInherited(t *testing.T) {
	const text = `{"environments": {"prod": {"env": {"STAGE": "prod", "N": 2, "TF_WORKSPACE": "blue"}}, "dev": null}}`
	p, err := project.Parse(t.TempDir(), []byte(text))
	if err != nil || !slices.Equal(p.EnvironmentNames(), []string{"prod", "dev"}) {
		t.Fatal(p.EnvironmentNames(), err)
	}
	got := p.Environments[0].Over(environ.Vars{"STAGE=dev", "HOME=/h", "TFSYNTH_ENV=dev"})
	slices.Sort(got)
	want := environ.Vars{"HOME=/h", "N=2", "STAGE=prod", "TFSYNTH_ENV=prod", "TF_WORKSPACE=blue"}
	if !slices.Equal(got, want) || p.Environments[0].Workspace != "blue" {
		t.Errorf("got %v", got)
	}
}
