//go:build unix

package filetree

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// Links stand in for junctions, which only Readlink can tell from other irregular files.
func TestJunctionsAreFollowedAsLinksAre(t *testing.T) {
	top, _ := filepath.EvalSymlinks(t.TempDir())
	if err := os.MkdirAll(filepath.Join(top, "store", "a"), 0o777); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{"modules": "store", "store/b": filepath.Join(top, "modules", "a"), "store/a/up": ".."} {
		if err := os.Symlink(target, filepath.Join(top, link)); err != nil {
			t.Fatal(err)
		}
	}
	areLinks := map[string]bool{"store": false, "modules": true, "modules/a": false, "modules/b": true, "modules/b/up/b/up": true}
	for name, isLink := range areLinks {
		path := filepath.Join(top, name)
		if want, err := filepath.EvalSymlinks(path); err != nil || byReadlink(path) != want {
			t.Errorf("%s: got %s, want %s (%v)", name, byReadlink(path), want, err)
		}
		if IsLink(path, fs.ModeIrregular) != isLink {
			t.Errorf("%s: want a link: %t", name, isLink)
		}
	}
}
