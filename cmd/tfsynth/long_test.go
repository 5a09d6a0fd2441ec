//go:build long && unix

package main

import "testing"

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
