//go:build unix

package owned_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// listing gives NAME=CONTENT for each file, and NAME/ for each empty folder.
func listing(dir string) string {
	var all []string
	tree := os.DirFS(dir)
	_ = fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		if content, err := fs.ReadFile(tree, name); err == nil {
			all = append(all, name+"="+string(content))
		} else if inside, _ := fs.ReadDir(tree, name); len(inside) == 0 && name != "." {
			all = append(all, name+"/")
		}
		return err
	})
	return strings.Join(all, " ")
}

func planFor(t *testing.T, files stagetest.Files, choices owned.Choices) *owned.Plan {
	dir := files.Write(t, t.TempDir())
	return owned.NewPlan(&owned.Folder{Path: dir, Project: dir, Staging: ".staging"}, choices)
}

func commit(t *testing.T, p *owned.Plan) error {
	if err := p.Err(); err != nil {
		return err
	}
	return owned.Commit(t.Context(), nil, func() error { return nil }, p.Changes)
}

func expect(t *testing.T, dir, want string) {
	t.Helper()
	if got := listing(dir); got != want {
		t.Errorf("the folder has %q, want %q", got, want)
	}
}

func TestOnlyForceReplacesWhatIsNotAsWeWroteIt(t *testing.T) {
	for name, c := range map[string]struct {
		standing      owned.Standing
		force         bool
		want, refusal string
	}{
		"ours":            {standing: owned.Ours, want: "a=new a.bak=taken"},
		"edited":          {standing: owned.Edited, want: "a=old a.bak=taken", refusal: "a: was edited"},
		"edited, forced":  {standing: owned.Edited, force: true, want: "a=new a.bak=taken"},
		"foreign":         {standing: owned.Foreign, want: "a=old a.bak=taken", refusal: "a: is in the way"},
		"foreign, forced": {standing: owned.Foreign, force: true, want: "a=new a.bak=taken a.bak.bak=old"},
	} {
		t.Run(name, func(t *testing.T) {
			p := planFor(t, stagetest.Files{"a": "old", "a.bak": "taken"}, owned.Choices{Force: c.force})
			if _, refusal := p.Put(owned.Change{Name: "a", Action: owned.Update, Data: []byte("new")}, c.standing); refusal != nil {
				p.Fail(refusal)
			}
			stagetest.Mentions(t, commit(t, p), c.refusal)
			expect(t, p.Folder.Path, c.want)
		})
	}
}

func TestLeftoversGoWithTheFoldersThatTheyEmpty(t *testing.T) {
	p := planFor(t, stagetest.Files{"deep/er/a": "ours\r\n", "kept/a": "ours\n", "edited": "mine"}, owned.Choices{})
	ours := []string{fsutil.Digest([]byte("ours\n"))}
	claims := owned.Claims{"deep/er/a": ours, "kept/a": ours, "edited": ours, "absent": ours}
	p.KeepFolder("kept")
	for name, held := range p.Leftovers(claims) {
		if claims.Cover(name, held) {
			p.Remove(name)
		}
	}
	stagetest.Mentions(t, commit(t, p), "")
	expect(t, p.Folder.Path, "edited=mine kept/")
}

func TestAnInputIsNeitherReplacedNorRemoved(t *testing.T) {
	p := planFor(t, stagetest.Files{"a": "input"}, owned.Choices{Force: true})
	p.Inputs = []string{p.Folder.Abs("a")}
	p.Remove("a")
	stagetest.Mentions(t, commit(t, p), "")
	p.Add(p.Rewrite("a", []byte("input"), []byte("output")))
	stagetest.Mentions(t, commit(t, p), "is an input of this run")
	expect(t, p.Folder.Path, "a=input")
}

func TestAFileThatCannotBeStagedChangesNothing(t *testing.T) {
	p := planFor(t, stagetest.Files{"a": "old"}, owned.Choices{})
	p.Add(p.Rewrite("a", []byte("old"), []byte("new")))
	p.Add(owned.Change{Name: "b", Action: owned.Create, File: &filetree.Entry{Source: p.Folder.Abs("absent")}})
	stagetest.Mentions(t, commit(t, p), "nothing was changed")
	expect(t, p.Folder.Path, "a=old")
}

func TestOnlyTheFirstChangesComeBeforeThePointOfNoReturn(t *testing.T) {
	p := planFor(t, stagetest.Files{"a": "old"}, owned.Choices{})
	p.Add(p.Rewrite("a", []byte("old"), []byte("new")))
	first := []owned.Change{p.Bookkeeping("record", []byte("both"))}
	stagetest.Mentions(t, owned.Commit(t.Context(), first, func() error { return errors.New("no lock") }, p.Changes), "no lock")
	expect(t, p.Folder.Path, "a=old record=both")
}

func TestNothingIsReachedThroughALink(t *testing.T) {
	elsewhere := t.TempDir()
	p := planFor(t, nil, owned.Choices{})
	p.Add(p.Rewrite("late/a", nil, []byte("new")))
	stagetest.Mentions(t, os.Symlink(elsewhere, p.Folder.Abs("late")), "")
	stagetest.Mentions(t, commit(t, p), "replacing late/a")
	expect(t, elsewhere, "")
	_, err := p.Folder.Holding("late/deep/a")
	stagetest.Mentions(t, err, "late: is a symbolic link")
}

func TestGeneratedFilesCanBeTakenBack(t *testing.T) {
	dir := stagetest.Files{"a": "ours", "gone/b": "ours", "gone.txt": "mine"}.Write(t, t.TempDir())
	before := listing(dir)
	g := owned.Generated{Dir: dir, Journal: &fsutil.Journal{}}
	isOurs := func(content []byte) bool { return string(content) == "ours" }
	stagetest.Mentions(t, g.Write("a", []byte("1"), isOurs), "")
	stagetest.Mentions(t, g.Write("new/c", []byte("2"), isOurs), "")
	if err := g.Write("gone.txt", []byte("3"), isOurs); !errors.Is(err, owned.ErrInTheWay) {
		t.Errorf("got %v", err)
	}
	stagetest.Mentions(t, g.Prune(".", func(name string) bool {
		content, _ := os.ReadFile(filepath.Join(dir, name))
		return isOurs(content)
	}), "")
	expect(t, dir, "a=1 gone.txt=mine new/c=2")
	stagetest.Mentions(t, g.Journal.Undo(), "")
	expect(t, dir, before)
}
