package validate

import (
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
)

func TestPathAt(t *testing.T) {
	text := jsondoc.FromValid([]byte(`{"a": {"b": [1, {"c": 2}], "d": 3}}`)).Canonical()
	for line, want := range map[int]string{0: "", 1: "", 2: "a", 4: "a b 0", 6: "a b 1 c", 7: "a b 1", 9: "a d", 99: ""} {
		if got := strings.Join(pathAt(text, line), " "); got != want {
			t.Errorf("line %d: got %q, want %q", line, got, want)
		}
	}
}

func TestHowUsersKnowAFile(t *testing.T) {
	s := Subject{Originals: map[string]string{"extra.tf": "infra/extra.tf", "assets/m": "modules/m"}}
	s.FolderLabel = "out/web"
	for file, want := range map[string]string{
		"extra.tf":                          "infra/extra.tf",
		"assets/m/sub/a.tf":                 "modules/m/sub/a.tf",
		"own.tf":                            "out/web/own.tf",
		".terraform/modules/vpc/a.tf":       "module.vpc/a.tf",
		".terraform/modules/stack.vpc/a.tf": "module.vpc/a.tf",
	} {
		if got := s.original(file); got != want {
			t.Errorf("%s: got %s, want %s", file, got, want)
		}
	}
}

func TestAWrapperGivesAModuleAllThatItNeeds(t *testing.T) {
	m := moduleOf(t, "", stagetest.Files{
		"a.tf": `variable "v" {};resource "b_x" "n" {};terraform {;required_providers {;a = { configuration_aliases = [a.eu] };};}`,
	})
	want := jsondoc.FromValid([]byte(`{
		"module": {"stack": {"source": "../m", "v": "${var.v}", "providers": {"a": "a", "a.eu": "a.eu"}}},
		"provider": {"a": [{"alias": "eu"}]},
		"terraform": {"required_providers": {"a": {"source": "hashicorp/a"}}},
		"variable": {"v": {}}
	}`))
	if got := wrapper("m", m.Module).Compact(); string(got) != string(want.Compact()) {
		t.Errorf("got %s", got)
	}
}
