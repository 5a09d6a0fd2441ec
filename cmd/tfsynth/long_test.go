//go:build long && unix

package main

import (
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

func TestLongRandomWalks(t *testing.T) { takeWalks(t, 200) }

func TestLongEnvironmentWalks(t *testing.T) { takeEnvironmentWalks(t, 60) }

func TestLongKills(t *testing.T) { killRuns(t, 200) }

func TestLongTypeScriptBindings(t *testing.T) {
	for _, release := range []string{"aws 6.46.0", "google 7.33.0"} {
		t.Run(release, func(t *testing.T) { compareBindings(t, cdktf, release) })
	}
}

func TestLongFolders(t *testing.T) { compareFolders(t, 200) }

func TestLongAJSIILibraryExportsTheBindings(t *testing.T) {
	t.Run("google", func(t *testing.T) { compareAssemblies(t, cdktf, "google 3.90.0") })
	t.Run("cdktn", func(t *testing.T) { compareAssemblies(t, cdktn, "random 3.9.0", "tls 4.1.0", "time 0.13.1") })
}

func TestLongPythonBindings(t *testing.T) {
	small := []string{"random 3.9.0", "local 2.6.1", "null 3.2.4", "tls 4.1.0", "time 0.13.1"}
	t.Run("google", func(t *testing.T) { checkTypes(t, comparePython(t, cdktf, "", "google 3.90.0"), "") })
	t.Run("cdktn", func(t *testing.T) { checkTypes(t, comparePython(t, cdktn, bothModules, small...), "") })
	t.Run("cdktf-0.20", func(t *testing.T) { comparePython(t, oldCDKTF, bothModules, small...) })
}

func TestLongPythonManagers(t *testing.T) {
	const project = "[project]\nname = 'shop'\nversion = '1'\nrequires-python = '>=3.10'\n"
	for manager, given := range map[string]map[string]string{
		"pipenv": {"Pipfile": "[packages]\n"},
		"poetry": {"pyproject.toml": project + "[tool.poetry]\npackage-mode = false\n"},
		"uv":     {"pyproject.toml": project + "[tool.uv]\n"},
	} {
		t.Run(manager, func(t *testing.T) { startPython(t, given, manager+" run python") })
	}
}

// That release had CDKTF's generator write them.
func TestLongReleasedPythonBindingsAreReplaced(t *testing.T) {
	s := testenv.New(t, "terraform", "random 3.6.3")
	s.AddToPath(testenv.Tool("python", "bin"), testenv.Tool("cdktf-cli", "node_modules", ".bin"))
	s.Write("cdktf.json", `{"language": "python", "app": "python main.py", "codeMakerOutput": "imports",
		"pinning": {"policy": "constraint"}, "terraformProviders": ["random@~> 3.1"], "terraformModules": ["./network"]}`)
	s.Write("network/main.tf", moduleOfEveryType)
	s.Write("main.py", `import cdktf
from imports.random import pet, provider
from imports.network import Network
app = cdktf.App()
web = cdktf.TerraformStack(app, "web")
provider.RandomProvider(web, "random")
pet.Pet(web, "pet", prefix=Network(web, "network", zones=["a"]).name_output)
app.synth()`)
	released := testenv.Tool("released", "cce7817", "tfsynth")
	s.Run(released, "get")
	s.Run(released, "apply", "--auto-approve")
	s.Must(s.Publish("random", "3.9.0"))
	s.Run("tfsynth", "synth", "--check", "--frozen")
	s.Run("tfsynth", "plan", "--frozen", "--detailed-exitcode")
	if left := s.Run("find", "imports", "-name", "_jsii"); left != "" {
		t.Errorf("these are left: %s", left)
	}
}
