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
