//go:build unix

package outdir_test

import (
	"os/exec"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
)

// forms are what one name may be. Each is a shell command that makes it in the current folder.
var forms = map[string]string{
	"a file":           "echo a >x",
	"a private file":   "echo a >x; chmod 600 x",
	"a folder":         "mkdir -p x/deep; echo a >x/deep/y",
	"a private folder": "mkdir -m 700 x; echo a >x/y",
	"an empty folder":  "mkdir x",
	"a link":           "ln -s other/z x",
	"a linked folder":  "ln -s other x",
}

func shell(t *testing.T, dir, command string) string {
	cmd := exec.Command("sh", "-ec", "umask 022; "+command)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}

func TestEachFormGivesWayToEachOther(t *testing.T) {
	const listing = "find . -mindepth 1 -exec ls -ld {} + | awk '{print $1, $9, $11}'"
	for from, first := range forms {
		for to, second := range forms {
			if from == "a private folder" && to == "a folder" {
				continue // it stays private, since it may hold the user's files too
			}
			dir := t.TempDir()
			for _, command := range []string{first, second} {
				shell(t, dir, "rm -rf src; mkdir -p src/other; cd src; echo z >other/z; "+command)
				_, err := write(t, dir, outdir.Request{}, "a", "first", "src")
				stagetest.Mentions(t, err, "")
			}
			got := shell(t, dir, "cd out/stacks/a/src; "+listing)
			want := shell(t, dir, "cd src; "+listing)
			if changes, err := write(t, dir, outdir.Request{}, "a", "first", "src"); got != want || changes != "" || err != nil {
				t.Errorf("from %s to %s gives\n%swant\n%sand then %q (%v)", from, to, got, want, changes, err)
			}
		}
	}
}

func TestAUsersFileOutlivesAFolderThatBecomesALink(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "mkdir -p src/x src/other; echo z >src/other/z; echo y >src/x/y")
	_, err := write(t, dir, outdir.Request{}, "a", "first", "src")
	stagetest.Mentions(t, err, "")
	shell(t, dir, "echo mine >out/stacks/a/src/x/mine; rm -r src/x; ln -s other src/x")
	_, err = write(t, dir, outdir.Request{}, "a", "first", "src")
	stagetest.Mentions(t, err, "is in the way")
	_, err = write(t, dir, outdir.Request{Force: true}, "a", "first", "src")
	stagetest.Mentions(t, err, "")
	shell(t, dir, "grep mine out/stacks/a/src/x.bak/mine; grep z out/stacks/a/src/x/z")
}
