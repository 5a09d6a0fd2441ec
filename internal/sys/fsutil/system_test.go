package fsutil

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The release's workflow runs the tests whose names end in OnThisSystem on macOS and Windows too.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCaseCountsAsItDoesOnThisSystem(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "shop")
	must(t, Replace(filepath.Join(dir, "a"), nil, 0o644, false))
	upper := filepath.Join(filepath.Dir(dir), "SHOP", "a")
	if want := Exists(upper); IgnoresCase(filepath.Join(dir, "absent", "b")) != want || Contains(dir, upper) != want {
		t.Errorf("the disk finds %s: %t", upper, want)
	}
}

func TestAFileThatIsOpenIsReplacedOnThisSystem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	must(t, Replace(path, []byte("old"), 0o644, false))
	scanner, err := os.Open(path)
	must(t, err)
	time.AfterFunc(50*time.Millisecond, func() { _ = scanner.Close() })
	defer scanner.Close()
	must(t, Replace(path, []byte("new"), 0o644, false))
	if got := string(Head(path)); got != "new" {
		t.Errorf("it holds %q", got)
	}
}

func TestRemovingALinkLeavesItsTargetOnThisSystem(t *testing.T) {
	target, scratch := t.TempDir(), filepath.Join(t.TempDir(), "scratch")
	must(t, Replace(filepath.Join(target, "folder", "a"), []byte("kept"), 0o644, false))
	must(t, MakeFolder(scratch, 0o700))
	must(t, LinkEntries(target, scratch, func(name string) bool { return !strings.HasPrefix(name, ".") }))
	through := string(Head(filepath.Join(scratch, "folder", "a")))
	must(t, os.RemoveAll(scratch))
	if left := string(Head(filepath.Join(target, "folder", "a"))); through != "kept" || left != "kept" {
		t.Errorf("read %q through the link, and %q afterwards", through, left)
	}
}
