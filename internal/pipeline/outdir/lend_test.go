package outdir_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/sys/console"
)

// contents lists the files in a folder, apart from the stack's document.
func contents(dir string) string {
	var all []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil && name != "cdk.tf.json" {
			all = append(all, name+"="+string(data))
		}
		return nil
	})
	return strings.Join(all, " ")
}

func TestWhatIsSavedDuringALoanIsTheUsers(t *testing.T) {
	for name, c := range map[string]struct {
		// The user saves during the first run and later, and the app writes in each.
		user, later, app stagetest.Files
		fails            bool
		runs             int
		kept, staged     string
	}{
		"nothing in doubt": {app: stagetest.Files{"f.txt": "ours"}, runs: 1, kept: "f.txt=ours mine=old", staged: "f.txt=ours"},
		"an edit":          {user: stagetest.Files{"mine": "new!"}, runs: 2, kept: "f.txt=ours mine=new!"},
		"a new file": {
			user: stagetest.Files{"a/new": "1"}, app: stagetest.Files{"extra": "2"}, runs: 2,
			kept: "a/new=1 f.txt=ours mine=old", staged: "extra=2",
		},
		"a copy of ours": {user: stagetest.Files{"f.txt": "edit"}, runs: 2, kept: "f.txt=ours f.txt.bak=edit mine=old"},
		"the app's change": {
			app: stagetest.Files{"f.txt": "next", "mine": "app's"}, runs: 2,
			kept: "f.txt=ours mine=old mine.bak=app's", staged: "f.txt=next mine=app's",
		},
		"a new asset": {user: stagetest.Files{"assets/a/v1/a": "1"}, runs: 2, kept: "assets/a/v1/a=1 f.txt=ours mine=old"},
		"the document, from an editor": {
			user: stagetest.Files{"cdk.tf.json": `"hash": "sha256:`}, runs: 2, kept: `cdk.tf.json.bak="hash": "sha256: f.txt=ours mine=old`,
		},
		"a save in each run": {
			user: stagetest.Files{"new": "1"}, later: stagetest.Files{"new": "2"}, runs: 2,
			kept: "f.txt=ours mine=old new.bak=2 new.bak.bak=1", staged: "new=2",
		},
		"an edit in each run": {
			user: stagetest.Files{"mine": "1"}, later: stagetest.Files{"mine": "22"}, runs: 2,
			kept: "f.txt=ours mine=22 mine.bak=1 mine.bak.bak=old",
		},
		"a failure": {
			user: stagetest.Files{"mine": "new!", "new": "1"}, fails: true, runs: 1, kept: "f.txt=ours mine=new! mine.bak=old new=1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := stagetest.Files{"f.txt": "ours", "out/stacks/a/mine": "old"}.Write(t, t.TempDir())
			_, err := write(t, dir, outdir.Request{}, "a", "first", "f.txt")
			stagetest.Mentions(t, err, "")
			previous, err := outdir.Open(dir, filepath.Join(dir, "out"), nil, console.New(nil))
			stagetest.Mentions(t, err, "")
			folder := previous.Folder("a")
			runs := 0
			err = previous.Lend(filepath.Join(dir, "staging"), func() error {
				stagetest.Files{"cdk.tf.json": "{}"}.Write(t, folder)
				c.app.Write(t, folder)
				if runs++; runs == 1 {
					c.user.Write(t, folder)
				} else {
					c.later.Write(t, folder)
				}
				if c.fails {
					return errors.New("failed")
				}
				return nil
			})
			kept := contents(folder)
			staged := contents(filepath.Join(dir, "staging/stacks/a"))
			if kept != c.kept || staged != c.staged || runs != c.runs || (err != nil) != c.fails {
				t.Errorf("after %d runs the folder has %q, and the app has written %q (%v)", runs, kept, staged, err)
			}
		})
	}
}

func TestASpareGoesOnlyIfItIsRedundant(t *testing.T) {
	state := func(lineage string, serial int) string {
		return fmt.Sprintf(`{"version": 4, "lineage": %q, "serial": %d}`, lineage, serial)
	}
	keeps := map[string]bool{state("a", 2): false, state("a", 3): false, state("a", 1): true, state("b", 3): true, "": true}
	for present, isKept := range keeps {
		dir := stagetest.Files{
			"out/x.tfstate": present,
			".out.aside.tfsynth-work/spare/x.tfstate":             state("a", 2),
			".out.aside.tfsynth-work/spare/.partial.tfsynth-work": "half",
		}.Write(t, t.TempDir())
		stagetest.Mentions(t, outdir.Recover(filepath.Join(dir, "out"), func(*diag.Diagnostic) {}), "")
		want := "out/x.tfstate=" + present
		if isKept {
			want += " out/x.tfstate.bak=" + state("a", 2)
		}
		if got := contents(dir); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSweep(t *testing.T) {
	dir := stagetest.Files{
		".out.app.tfsynth-work/a": "", "out/.tfsynth/tmp/1": "", "out/.tfsynth/.states.json.tfsynth-tmp1": "",
		"out/stacks/a/.terraform/.environment.tfsynth-tmp2": "", "out/stacks/a/.mine": "1",
	}.Write(t, t.TempDir())
	if outdir.Sweep(filepath.Join(dir, "out")); contents(dir) != "out/stacks/a/.mine=1" {
		t.Error(contents(dir))
	}
}
