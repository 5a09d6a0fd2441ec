package bindings

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/bindings/golang"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// unitOf has files that each hold its inputs.
func unitOf(inputs string, names ...string) unit {
	return unit{name: "acme", inputs: inputs, generate: func(write func(string, []byte) error) error {
		for _, name := range names {
			if err := write(name, []byte(inputs)); err != nil {
				return err
			}
		}
		return nil
	}}
}

func bring(dir string, units ...unit) (Changes, error) {
	f := &Folder{project: &project.Project{Dir: dir, Language: "java"}}
	f.Journal = &fsutil.Journal{}
	r, err := f.openRecorded()
	if err != nil {
		return Changes{}, err
	}
	defer f.Journal.Keep()
	r.mayReplace = func(string, []byte) bool { return false }
	return r.bring(units, func() error { return nil })
}

// listing gives NAME=CONTENT for each file but the record.
func listing(dir string) string {
	var files []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if content, unread := fs.ReadFile(os.DirFS(dir), name); unread == nil && entry.Name() != recordFile {
			files = append(files, strings.TrimPrefix(name, ".gen/")+"="+string(content))
		}
		return err
	})
	return strings.Join(files, " ")
}

func TestBringTouchesOnlyWhatItWrote(t *testing.T) {
	claimsOutside := `{"format": 1, "units": {"x": {"files": {"../main.ts": "` + shortDigest([]byte("app")) + `"}}}}`
	for name, c := range map[string]struct {
		edits         stagetest.Files
		next          []unit
		want, problem string
	}{
		"a new release":      {next: []unit{unitOf("2", "a", "c")}, want: "a=2 c=2"},
		"no longer declared": {edits: stagetest.Files{".gen/mine": "mine"}, want: "mine=mine"},
		"edited, then gone":  {edits: stagetest.Files{".gen/b": "mine"}, want: "b=mine"},
		"a file in the way": {
			edits:   stagetest.Files{".gen/c": "mine"},
			next:    []unit{unitOf("2", "c")},
			want:    "a=1 b=1 c=mine",
			problem: "is in the way",
		},
		"a damaged record": {
			edits: stagetest.Files{".gen/" + recordFile: "<<<<<<< HEAD"},
			next:  []unit{unitOf("1", "a", "b")},
			want:  "a=1 b=1",
		},
		"a newer record":     {edits: stagetest.Files{".gen/" + recordFile: `{"format": 2}`}, want: "a=1 b=1", problem: "update tfsynth"},
		"a record that lies": {edits: stagetest.Files{".gen/" + recordFile: claimsOutside, "main.ts": "app"}, want: "a=1 b=1 main.ts=app"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for _, isFirst := range []bool{true, false} {
				if changes, err := bring(dir, unitOf("1", "a", "b")); err != nil || changes.Any() != isFirst {
					t.Fatalf("got %+v and %v", changes, err)
				}
			}
			c.edits.Write(t, dir)
			_, err := bring(dir, c.next...)
			if stagetest.Mentions(t, err, c.problem); listing(dir) != c.want {
				t.Errorf("got %s, want %s", listing(dir), c.want)
			}
		})
	}
}

func TestJavaBindingsInTheSourceTreeStayOurs(t *testing.T) {
	dir := t.TempDir()
	for _, u := range []unit{unitOf("1", "../src/main/A.java", "../src/main/B.java"), unitOf("2", "../src/main/A.java")} {
		_, err := bring(dir, u)
		stagetest.Mentions(t, err, "")
	}
	if got := listing(dir); got != "src/main/A.java=2" {
		t.Errorf("got %s", got)
	}
}

func TestWhichProjectsInAGoModuleUseTheLibrary(t *testing.T) {
	dir := stagetest.Files{"go.mod": "module m\nrequire " + golang.LibraryModule + " v0.0.0\n", "ported/main.go": ""}.Write(t, t.TempDir())
	for _, c := range []struct {
		folder, language string
		want             bool
	}{
		{"a", "go", true},
		{"a", "", true},
		{"a", "typescript", false},
		{"a", "python", false},
		{"ported", "typescript", true},
		{".", "python", true},
	} {
		if got := UsesGoLibrary(&project.Project{Dir: fsutil.Abs(dir, c.folder), App: "app", Language: c.language}); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

// A run that is cut short undoes nothing, so one that fails and keeps its journal stands for a kill at that point.
func TestARecordVouchesOnlyForFinishedFiles(t *testing.T) {
	for written := range 4 {
		dir := t.TempDir()
		names := []string{"a", "b", "c"}
		_, err := bring(dir, unitOf("1", names...))
		stagetest.Mentions(t, err, "")
		cut := unitOf("2")
		cut.generate = func(write func(string, []byte) error) error {
			return errors.Join(unitOf("2", names[:written]...).generate(write), errors.New("cut short"))
		}
		_, err = bring(dir, cut)
		stagetest.Mentions(t, err, "cut short")
		if _, err = bring(dir, unitOf("1", names...)); err != nil || listing(dir) != "a=1 b=1 c=1" {
			t.Errorf("after %d files: got %s, %v", written, listing(dir), err)
		}
	}
}

func TestAnUndoThatFailsLeavesNoRecordThatVouches(t *testing.T) {
	dir := t.TempDir()
	_, err := bring(dir, unitOf("1", "a", "sub/b"))
	stagetest.Mentions(t, err, "")
	f := &Folder{project: &project.Project{Dir: dir}, Sources: Sources{Journal: &fsutil.Journal{}}}
	r, err := f.openRecorded()
	stagetest.Mentions(t, err, "")
	_, err = r.bring([]unit{unitOf("2", "a", "sub/b")}, func() error { return nil })
	stagetest.Mentions(t, errors.Join(err, os.RemoveAll(r.path("sub")), os.WriteFile(r.path("sub"), nil, 0o666)), "")
	if f.Journal.Undo() == nil {
		t.Fatal("a file was put back where there is no folder")
	}
	if r, err = f.openRecorded(); err != nil || !r.isUnfinished() {
		t.Errorf("got %+v, %v", r.record, err)
	}
}
