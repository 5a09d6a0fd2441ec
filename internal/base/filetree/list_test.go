//go:build unix

package filetree

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// build makes a tree from words: NAME is a file, NAME/ a folder, NAME>TARGET a link, and NAME:MODE sets permissions.
func build(t *testing.T, words string) string {
	dir := t.TempDir()
	for word := range strings.FieldsSeq(words) {
		name, target, isLink := strings.Cut(word, ">")
		name, mode, _ := strings.Cut(name, ":")
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		switch {
		case isLink:
			must(t, os.Symlink(strings.Replace(target, "ABS", dir, 1), path))
		case strings.HasSuffix(name, "/"):
			must(t, os.MkdirAll(path, 0o755))
		default:
			must(t, os.WriteFile(path, []byte(name), 0o644))
		}
		if perm, invalid := strconv.ParseUint(mode, 8, 32); invalid == nil {
			must(t, os.Chmod(path, fs.FileMode(perm)))
		}
	}
	return dir
}

func describe(entries []Entry) string {
	var words []string
	for _, e := range entries {
		word := e.Name + []string{"", "/", ">" + e.Target}[e.Kind]
		if e.IsPrivate() {
			word += fmt.Sprintf(":%o", uint32(e.Perm))
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestList(t *testing.T) {
	for _, c := range []struct {
		tree, names, want, named string
		dangling                 int
	}{
		{tree: "m/a m/b/c m/b.txt m/e/", names: "m", want: "m/a m/b/c m/b.txt m/e/", named: "m/a m/b/c m/b.txt"},
		{tree: "m/s/:700 m/s/k:600 m/s/open", names: "m/s/k", want: "m/s/:700 m/s/k:600"},
		{tree: "m/a m/d/b m/l>a m/n>d m/x>ABS/m/d/b", names: "m", want: "m/a m/d/b m/l>a m/n>d m/x>d/b", named: "m/a m/d/b m/l m/n/b m/x"},
		{tree: "out/a m/one>../out m/two>../out", names: "m", want: "m/one/a m/two>one", named: "m/one/a m/two/a"},
		{tree: "m/a m/d/up>..", names: "m", want: "m/a m/d/up>..", named: "m/a"},
		{tree: "m/a beside m/up>..", names: "m", want: "m/a m/up/beside m/up/m>..", named: "m/a m/up/beside"},
		{tree: "m/a m/.#a>me@host.1 m/gone>nowhere m/loop>loop", names: "m", want: "m/a", dangling: 2},
		{tree: "m/lib>../shared shared/a m/sub/b", names: "shared m/sub m", want: "m/lib>../shared m/sub/b shared/a"},
		{tree: "a l>a", names: "l", want: "l"},
		{tree: "m/skipped/a m/l>skipped/a", names: "m", want: "m/l"},
	} {
		dir := build(t, c.tree)
		listing, err := List(dir, strings.Fields(c.names), func(name, _ string) bool { return path.Base(name) == "skipped" })
		if got := describe(listing.Entries); err != nil || got != c.want || len(listing.Dangling) != c.dangling {
			t.Errorf("%s: got %s, with %q dangling (%v)", c.tree, got, listing.Dangling, err)
		}
		if got := describe(listing.Named()); c.named != "" && got != c.named {
			t.Errorf("%s is named after %s", c.tree, got)
		}
		copied := t.TempDir()
		err = Copy(copied, listing.Entries, 1<<20)
		if again, _ := List(copied, strings.Fields(c.names), nil); err != nil || describe(again.Entries) != c.want {
			t.Errorf("%s: the copy is %s (%v)", c.tree, describe(again.Entries), err)
		}
	}
}

func TestLinkedPackagesStayFew(t *testing.T) {
	const packages = 60
	var tree string
	for i := range packages {
		tree += fmt.Sprintf(" m/p%d/index m/p%[1]d/a>../p%d m/p%[1]d/b>../p%[3]d", i, min(i+1, packages-1), min(i+2, packages-1))
	}
	listing, err := List(build(t, tree), []string{"m"}, nil)
	if err != nil || len(listing.Entries) != 3*packages || len(listing.Named()) != 3*packages {
		t.Errorf("%d entries, named after %d (%v)", len(listing.Entries), len(listing.Named()), err)
	}
}

func TestZip(t *testing.T) {
	listing, err := List(build(t, "a:664 e/ k:600 l>a run:775"), []string{"."}, nil)
	var data bytes.Buffer
	must(t, err)
	must(t, Zip(&data, Contents(WithoutFolders(listing.Entries))))
	archive, err := zip.NewReader(bytes.NewReader(data.Bytes()), int64(data.Len()))
	must(t, err)
	var got []string
	for _, f := range archive.File {
		got = append(got, f.Name+" "+f.Mode().String())
	}
	if want := []string{"a -rw-r--r--", "k -rw-r--r--", "l Lrwxrwxrwx", "run -rwxr-xr-x"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAFileInAFoldersWayKeepsItsPermissions(t *testing.T) {
	dir := build(t, "a:600")
	before, err := os.Stat(filepath.Join(dir, "a"))
	must(t, err)
	if Copy(dir, []Entry{{Name: "a", Kind: Folder, Perm: 0o755}}, NeverShare) == nil {
		t.Error("a folder was made in place of a file")
	}
	after, err := os.Stat(filepath.Join(dir, "a"))
	must(t, err)
	if after.Mode() != before.Mode() {
		t.Errorf("the file is now %v", after.Mode())
	}
}
