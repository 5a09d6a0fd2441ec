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
