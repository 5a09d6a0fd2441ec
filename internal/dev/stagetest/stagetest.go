// Package stagetest runs the first stages of the pipeline on plain stacks, so that the later ones can be tested without an engine.
package stagetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/pipeline/app"
	"github.com/tfsynth/tfsynth/internal/pipeline/draft"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/console"
)

// Files maps slash-separated names to contents.
type Files map[string]string

// Write puts the files in dir, and returns dir.
func (files Files) Write(t testing.TB, dir string) string {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// Run is a project, as far as its requirements.
type Run struct {
	Project  *project.Project
	Previous *outdir.Previous
	Engine   *engine.Engine // which cannot be started
	Drafts   []draft.Draft
	Sets     []*require.Set
}

// Said is every warning and note so far, a line each.
func (r *Run) Said() string {
	var lines []string
	for _, d := range r.Engine.Log.Reported() {
		lines = append(lines, d.Error())
	}
	return strings.Join(lines, "\n")
}

// Report adds to what Said returns.
func (r *Run) Report(d *diag.Diagnostic) { r.Engine.Log.Report(d) }

// Try reads a project in which each NAME.tf.json at the top is a stack. Settings are further members of the project file.
func Try(t testing.TB, settings string, files Files) (r *Run, err error) {
	t.Helper()
	var stacks []string
	for name := range files {
		if stack, ok := strings.CutSuffix(name, ".tf.json"); ok && !strings.Contains(name, "/") {
			stacks = append(stacks, `"`+stack+`": "`+name+`"`)
		}
	}
	dir := files.Write(t, t.TempDir())
	r = &Run{Engine: &engine.Engine{Settings: engine.Settings{Log: console.New(nil)}}}
	if len(stacks) > 0 {
		settings = `"stacks": {` + strings.Join(stacks, ", ") + `}, ` + settings
	}
	if r.Project, err = project.Parse(dir, []byte("{"+settings+"}")); err != nil {
		return r, err
	}
	if r.Previous, err = outdir.Open(dir, r.Project.Path(r.Project.Output), nil, r.Engine.Log); err != nil {
		return r, err
	}
	assembly, err := app.Collect(t.Context(), app.Request{Project: r.Project, Engine: r.Engine})
	if err != nil {
		return r, err
	}
	groups, err := r.Project.LoadOverrides("")
	if err != nil {
		return r, err
	}
	if r.Drafts, err = draft.Read(assembly.Stacks, r.Project, draft.Choices{}, r.Previous, r.Report); err != nil {
		return r, err
	}
	var misses []draft.Miss
	if r.Drafts, misses, err = draft.Override(r.Drafts, r.Project, groups, r.Report); err != nil {
		return r, err
	}
	if err := draft.Raise(append(draft.Unmatched(r.Drafts, r.Project, nil), misses...), r.Report); err != nil {
		return r, err
	}
	r.Sets, err = require.FromStacks(r.Drafts, require.Context{Project: r.Project, Report: r.Report})
	return r, err
}

// Read is Try for a project that must be sound.
func Read(t testing.TB, settings string, files Files) *Run {
	t.Helper()
	r, err := Try(t, settings, files)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// Mentions fails the test unless err's text holds want. An empty want means no error.
func Mentions(t testing.TB, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}
