package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/internal/project/lock"
)

// needing are ways to need a provider. Each is the files of a module that a stack calls, or a stack's own document.
var needing = map[string]stagetest.Files{
	"resources and data": {"a.tf": `resource "random_pet" "a" {}` + "\n" + `data "local_file" "a" { filename = "x" }`},
	"a provider argument": {"a.tf": `terraform {
		required_providers { other = { source = "hashicorp/random", version = "< 3.7" } }
	}
	resource "random_pet" "a" { provider = other }`},
	"a version before the entry": {"a.tf": `provider "random" { version = "< 3.7" }`, "z.tf": entryFor(">= 3.5")},
	"a version after the entry":  {"a.tf": entryFor(">= 3.5"), "z.tf": `provider "random" { version = "< 3.7" }`},
	"a version that is overridden": {"a.tf": `provider "random" { version = "< 3.5" }`,
		"override.tf": `provider "random" { version = "< 3.7" }`},
	"an entry that is overridden": {"a.tf": entryFor("< 3.5") + `provider "random" { version = "!= 3.9.0" }`,
		"a_override.tf": entryFor(">= 3")},
	"a check": {"a.tf": "check \"a\" {\n data \"local_file\" \"a\" { filename = \"x\" }\n" +
		" assert {\n condition = data.local_file.a.id != \"\"\n error_message = \"x\"\n }\n}"},
	"an ephemeral resource": {"a.tf": `ephemeral "random_password" "a" { length = 8 }`},
	"an action":             {"a.tf": `action "local_command" "a" {}`},
	"an action in JSON":     {"stack": `{"action": [{"local_command": [{"a": {"config": {"command": "true"}}}]}]}`},
	"an action of another name": {"stack": `{"terraform": {"required_providers": {"mine": {"source": "hashicorp/local"}}},
		"action": {"local_command": {"a": {"provider": "mine", "config": {"command": "true"}}}}}`},
	"an import": {"stack": `{"import": {"to": "random_id.a", "id": "x"}}`},
}

func entryFor(version string) string {
	return "terraform {\n required_providers {\n random = { source = \"hashicorp/random\", version = \"" + version + "\" }\n }\n}\n"
}

// TestWeLockWhatTheEngineNeeds gives each source to the engine itself, and compares its providers and versions with our lock.
func TestWeLockWhatTheEngineNeeds(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		for name, files := range needing {
			if engine == "tofu" && strings.Contains(name, "action") {
				continue // OpenTofu has no such block
			}
			t.Run(name, func(t *testing.T) {
				s := testenv.New(t, engine, "random 3.4.3", "random 3.6.3", "random 3.9.0", "local 2.6.1")
				files.Write(t, filepath.Join(s.Dir, "source", "m"))
				s.Write("source/main.tf.json", cmp.Or(files["stack"], `{"module": {"m": {"source": "./m"}}}`))
				s.Write("cdktf.json", `{"stacks": {"web": "source/main.tf.json"}}`)
				s.Run("tfsynth", "synth")
				s.Run(engine, "-chdir=cdktf.out/stacks/web", "init", "-lockfile=readonly")
				s.Run(engine, "-chdir=source", "init")

				addresses := regexp.MustCompile(`registry\.\w+\.\w+/\w+/\w+`)
				listed := func(text string) []string {
					return slices.Compact(slices.Sorted(slices.Values(addresses.FindAllString(text, -1))))
				}
				ours, theirs := s.Read(lock.ProviderFile), s.Read("source/"+lock.ProviderFile)
				if want := listed(s.Run(engine, "-chdir=source", "providers")); len(want) == 0 || !slices.Equal(listed(ours), want) {
					t.Errorf("the engine needs %v, and we lock:\n%s", want, ours)
				}
				versions := regexp.MustCompile(`version +=.*`)
				got, want := versions.FindAllString(ours, -1), versions.FindAllString(theirs, -1)
				if !slices.Equal(strings.Fields(fmt.Sprint(got)), strings.Fields(fmt.Sprint(want))) {
					t.Errorf("the engine selects %v, and we lock %v", want, got)
				}
			})
		}
	})
}
