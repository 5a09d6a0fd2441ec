package modulecache

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// The hash is in users' locks. This one was worked out apart from this code, by the format in the manual.
const hashOfSample = "h1:mTtffBY/+Yt9TKlyhZqQGJSA0qGGT0eqQorctjlL6AY="

func TestHash(t *testing.T) {
	for name, c := range map[string]struct {
		files  map[string]string
		root   string
		isSame bool
	}{
		"as published":          {isSame: true},
		"checked out with CRLF": {files: map[string]string{"main.tf": "# one\r\n# two\r\n"}, isSame: true},
		"a clone":               {files: map[string]string{".git/config": "url", "a/.git": "gitdir: x"}, isSame: true},
		"without links":         {files: map[string]string{"a/link": "../main.tf"}, isSame: true},
		"edited":                {files: map[string]string{"main.tf": "# one\n"}},
		"with a hidden file":    {files: map[string]string{".hidden": ""}},
		"another folder of it":  {root: "a"},
	} {
		dir := t.TempDir()
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		must(os.Mkdir(filepath.Join(dir, "a"), 0o700))
		must(os.WriteFile(filepath.Join(dir, "main.tf"), []byte("# one\n# two\n"), 0o600))
		if c.files["a/link"] == "" {
			must(os.Symlink("../main.tf", filepath.Join(dir, "a", "link")))
		}
		for file, content := range c.files {
			must(fsutil.Replace(filepath.Join(dir, file), []byte(content), 0o755, false))
		}
		p, err := newEntry(filepath.Join(t.TempDir(), "entry"), engine.Download{Dir: dir, Root: c.root})
		if err != nil || (p.Hash == hashOfSample) != c.isSame {
			t.Errorf("%s: got %s, %v", name, p.Hash, err)
		}
	}
}
