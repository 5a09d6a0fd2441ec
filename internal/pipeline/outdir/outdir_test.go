package outdir_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/sys/console"
)

// write asks for one stack with a local value and copies of some of the project's files, and lists what changed.
func write(t *testing.T, dir string, r outdir.Request, name, value string, files ...string) (string, error) {
	s := outdir.Stack{
		Name:     name,
		Manifest: protocol.NewManifestStack(name),
		Document: jsondoc.FromValid([]byte(`{"locals": {"a": "` + value + `"}}`)),
	}
	for _, file := range files {
		s.Files = append(s.Files, listed(t, dir, file)...)
	}
	r.Stacks = []outdir.Stack{s}
	r.Version = "test"
	r.UserOwnsVersions = func(string) bool { return false }
	previous, err := outdir.Open(dir, filepath.Join(dir, "out"), nil, console.New(nil))
	if err != nil {
		return "", err
	}
	plan, err := outdir.NewPlan(previous, r)
	if err != nil {
		return "", err
	}
	var changes []string
	for _, change := range plan.Changes {
		changes = append(changes, change.Action+" "+strings.TrimPrefix(strings.TrimPrefix(change.Path, "out/"), "stacks/"))
	}
	return strings.Join(changes, ", "), plan.Commit(t.Context(), func() error { return nil })
}

func listed(t *testing.T, dir, name string) []stack.File {
	listing, err := filetree.List(dir, []string{name}, nil)
	stagetest.Mentions(t, err, "")
	return listing.Entries
}

// edit replaces some old text in a file, or without that the whole file.
type edit struct{ file, old, text string }

// Each story starts from a stack "a" that has a copy of f.txt.
func TestWhichFilesAreOurs(t *testing.T) {
	const document, copied, ledger = "out/stacks/a/cdk.tf.json", "out/stacks/a/f.txt", "out/.tfsynth/ledger.json"
	for name, c := range map[string]struct {
		edit        edit
		remove      string
		request     outdir.Request
		stack       string
		files       []string
		want, error string
	}{
		"nothing new":     {files: []string{"f.txt"}},
		"other line ends": {edit: edit{file: document, old: "\n", text: "\r\n"}, files: []string{"f.txt"}},
		"the source changed": {
			edit:  edit{file: "f.txt", text: "new"},
			files: []string{"f.txt"},
			want:  "update a/f.txt, update a/cdk.tf.json",
		},
		"and there is no ledger": {
			edit:   edit{file: "f.txt", text: "new"},
			remove: ledger,
			files:  []string{"f.txt"},
			want:   "update a/f.txt, update a/cdk.tf.json",
		},
		"an edited document": {
			edit:  edit{file: document, old: "first", text: "mine"},
			files: []string{"f.txt"},
			error: "was edited after tfsynth wrote it",
		},
		"an edited copy": {
			edit:  edit{file: copied, text: "mine"},
			files: []string{"f.txt"},
			error: "was edited after tfsynth wrote it",
		},
		"forced": {
			edit:    edit{file: copied, text: "mine"},
			request: outdir.Request{Force: true},
			files:   []string{"f.txt"},
			want:    "update a/f.txt",
		},
		"a file in the way": {
			edit:  edit{file: "out/stacks/a/g.txt", text: "mine"},
			files: []string{"f.txt", "g.txt"},
			error: "is in the way",
		},
		"another manifest": {
			edit:  edit{file: "out/manifest.json", text: `{"name": "web app"}`},
			files: []string{"f.txt"},
			error: "is in the way",
		},
		"a copy that is not due":  {want: "update a/cdk.tf.json, delete a/f.txt"},
		"but was edited":          {edit: edit{file: copied, text: "mine"}, want: "update a/cdk.tf.json"},
		"a stack that is gone":    {stack: "b", want: "create b/cdk.tf.json, delete a/cdk.tf.json, delete a/f.txt, update manifest.json"},
		"a stack not chosen":      {stack: "b", request: outdir.Request{Partial: true}, want: "create b/cdk.tf.json, update manifest.json"},
		"a ledger of a later age": {edit: edit{file: ledger, old: `"format": 1`, text: `"format": 99`}, error: "update tfsynth"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := stagetest.Files{"f.txt": "f", "g.txt": "g"}.Write(t, t.TempDir())
			_, err := write(t, dir, outdir.Request{}, "a", "first", "f.txt")
			stagetest.Mentions(t, err, "")
			if c.edit.file != "" {
				text := c.edit.text
				if data, _ := os.ReadFile(filepath.Join(dir, c.edit.file)); c.edit.old != "" {
					text = strings.ReplaceAll(string(data), c.edit.old, text)
				}
				stagetest.Files{c.edit.file: text}.Write(t, dir)
			}
			if c.remove != "" {
				stagetest.Mentions(t, os.Remove(filepath.Join(dir, c.remove)), "")
			}
			got, err := write(t, dir, c.request, cmp.Or(c.stack, "a"), "first", c.files...)
			stagetest.Mentions(t, err, c.error)
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAFileOutsideTheStacksGoesWhenTheAppStopsWritingIt(t *testing.T) {
	for name, c := range map[string]struct {
		edits stagetest.Files
		want  string
	}{"as written": {want: "delete f.txt"}, "edited": {edits: stagetest.Files{"out/f.txt": "mine"}}} {
		t.Run(name, func(t *testing.T) {
			dir := stagetest.Files{"f.txt": "f"}.Write(t, t.TempDir())
			for _, r := range []outdir.Request{{Files: listed(t, dir, "f.txt")}, {Partial: true}} {
				_, err := write(t, dir, r, "a", "first")
				stagetest.Mentions(t, err, "")
			}
			c.edits.Write(t, dir)
			if got, err := write(t, dir, outdir.Request{}, "a", "first"); err != nil || got != c.want {
				t.Errorf("got %q and %v, want %q", got, err, c.want)
			}
		})
	}
}

func TestALargeFileOutlivesAnAppThatWritesOverIt(t *testing.T) {
	large := strings.Repeat("x", 9<<20)
	dir := stagetest.Files{"out/mine.bin": large}.Write(t, t.TempDir())
	previous, err := outdir.Open(dir, filepath.Join(dir, "out"), nil, console.New(nil))
	stagetest.Mentions(t, err, "")
	mine := filepath.Join(dir, "out/mine.bin")
	stagetest.Mentions(t, previous.Lend(t.TempDir(), func() error { return os.WriteFile(mine, []byte("the app's"), 0o666) }), "")
	if data, _ := os.ReadFile(mine); string(data) != large {
		t.Errorf("it holds %.20q", data)
	}
}
