package refcheck_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/tfsynth/tfsynth" // the library's source
	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings/scaffold"
	"github.com/tfsynth/tfsynth/internal/command/refcheck"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

func TestExactlyTheMarkedLinesAreReported(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOFLAGS", "-trimpath")
	dir := fsutil.Resolved(t.TempDir())
	want := map[string]string{}
	if _, err := scaffold.Init(dir, scaffold.Options{Module: "example.com/app"}); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"main.go", "naming/naming.go"} {
		source, err := os.ReadFile(filepath.Join("testdata", filepath.Base(name)+".txt"))
		if err != nil || fsutil.Replace(filepath.Join(dir, name), source, 0o644, false) != nil {
			t.Fatal(name, err)
		}
		for i, line := range strings.Split(string(source), "\n") {
			if _, word, marked := strings.Cut(line, "// want "); marked {
				want[diag.At(name, i+1)] = word
			}
		}
	}
	notes, err := refcheck.App{Dir: dir, Generated: "example.com/app/generated", Cache: t.TempDir()}.Check(t.Context())
	if len(notes) > 0 {
		t.Fatal(notes)
	}
	for _, w := range diag.Flatten(err) {
		if word, expected := want[w.Where]; !expected || !strings.Contains(w.Message, word) {
			t.Errorf("unexpected: %v", w)
		}
		delete(want, w.Where)
	}
	if len(want) > 0 {
		t.Errorf("not reported: %v", want)
	}
}

func TestUnchangedSourceIsNotCheckedAgain(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOFLAGS", "-trimpath")
	app := refcheck.App{Dir: fsutil.Resolved(t.TempDir()), Cache: t.TempDir()}
	if _, err := scaffold.Init(app.Dir, scaffold.Options{Module: "example.com/app"}); err != nil {
		t.Fatal(err)
	}
	if notes, err := app.Check(t.Context()); err != nil || len(notes) > 0 {
		t.Fatal(notes, err)
	}
	t.Setenv("PATH", "") // so that a check says that it could not be made
	for _, edited := range []string{"", "main_test.go", "more.go", "tool/main.go"} {
		if edited != "" {
			stagetest.Files{edited: "package main\n"}.Write(t, app.Dir)
		}
		notes, _ := app.Check(t.Context())
		if wantsCheck := edited == "more.go" || edited == "tool/main.go"; (len(notes) > 0) != wantsCheck {
			t.Errorf("after an edit of %q it said %v", edited, notes)
		}
		_ = os.Remove(filepath.Join(app.Dir, "more.go"))
	}
}
