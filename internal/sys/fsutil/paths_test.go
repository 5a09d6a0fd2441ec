package fsutil

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAboveFollowsLinksOnlyIfAsked(t *testing.T) {
	top := t.TempDir()
	inner := filepath.Join(top, "inner")
	if err := Replace(filepath.Join(top, "mark"), nil, 0o644, false); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(inner, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("nowhere", filepath.Join(inner, "mark")); err != nil {
		t.Fatal(err)
	}
	start := filepath.Join(inner, "absent")
	if got := Above(start, "mark", os.Stat); got != top {
		t.Errorf("with links followed, got %q", got)
	}
	if got := Above(start, "mark", os.Lstat); got != inner {
		t.Errorf("with links as they are, got %q", got)
	}
	if got := Above(start, "no such mark", os.Stat); got != "" {
		t.Errorf("with no such file, got %q", got)
	}
}

func TestWalkSkipsOnlyFoldersBelowItsStart(t *testing.T) {
	dir := filepath.Join(t.TempDir(), ".start")
	for _, name := range []string{".file", ".folder/a", "gone/a", "last/a"} {
		if err := Replace(filepath.Join(dir, name), nil, 0o644, false); err != nil {
			t.Fatal(err)
		}
	}
	var visited []string
	for path := range Walk(dir, func(_, name string) bool { return name[0] == '.' }) {
		visited = append(visited, Show(dir, path))
		if filepath.Base(path) == "gone" {
			_ = os.RemoveAll(path) // a folder that cannot be read must not end the walk
		}
	}
	if got := strings.Join(visited, " "); got != ". .file gone last last/a" {
		t.Errorf("got %s", got)
	}
}
