package render_test

import (
	"fmt"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/pipeline/render"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
)

func all(t *testing.T, settings string, files stagetest.Files) ([]render.Rendered, error) {
	r := stagetest.Read(t, settings, files)
	var pinned []render.Pinned
	var before []string
	for i, d := range r.Drafts {
		pinned = append(pinned, render.Pinned{Draft: d, Set: r.Sets[i]})
		before = append(before, fmt.Sprint(string(d.Doc.Compact()), d.Manifest))
	}
	stacks, err := render.All(pinned, render.Context{Project: r.Project.Dir, Previous: r.Previous, Report: r.Report})
	for i, d := range r.Drafts {
		if fmt.Sprint(string(d.Doc.Compact()), d.Manifest) != before[i] {
			t.Errorf("the draft of %s changed", d.Name)
		}
	}
	return stacks, err
}

func inS3(key, reads string) string {
	return fmt.Sprintf(`{"terraform": {"backend": {"s3": {"bucket": "b", "key": %q}}},
		"data": {"terraform_remote_state": {"r": {"backend": "s3", "config": {"bucket": "b", "key": %q}}}}}`, key, reads)
}

func TestOneBackend(t *testing.T) {
	const theirs = "terraform {\nbackend \"http\" {}\n}"
	for name, c := range map[string]struct {
		settings, stack, file string
		backends              int
		place, err            string
	}{
		"implicit":            {stack: "{}", backends: 1, place: "local"},
		"explicit":            {stack: inS3("a", "x"), backends: 1, place: "s3"},
		"the user's":          {stack: "{}", file: "b.tf", place: "http"},
		"the user's override": {stack: inS3("a", "x"), file: "override.tf", backends: 1, place: "http"},
		"both":                {stack: inS3("a", "x"), file: "b.tf", err: "already has an explicit s3 backend"},
		"none in module mode": {settings: `"pinning": {"moduleMode": true}`, stack: inS3("a", "x")},
		"module over a state": {
			settings: `"pinning": {"moduleMode": true}`,
			stack:    "{}",
			file:     "terraform.tfstate",
			err:      "is in use as a root module",
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := stagetest.Files{"a.tf.json": c.stack}
			if c.file != "" {
				files["cdktf.out/stacks/a/"+c.file] = theirs
			}
			stacks, err := all(t, c.settings, files)
			stagetest.Mentions(t, err, c.err)
			if err == nil && (len(stack.Backends(stacks[0].Doc)) != c.backends || stacks[0].Place.Type != c.place) {
				t.Errorf("got %s, with state in %q", stacks[0].Doc.Compact(), stacks[0].Place.Type)
			}
		})
	}
}

func TestOrderFollowsTheStatesThatAreRead(t *testing.T) {
	stacks, err := all(t, "", stagetest.Files{"a.tf.json": inS3("a", "b"), "b.tf.json": inS3("b", "elsewhere")})
	if got := fmt.Sprint(stacks[0].Manifest.Dependencies, stacks[1].Manifest.Dependencies); err != nil || got != "[b] []" {
		t.Errorf("got %s, %v", got, err)
	}
	_, err = all(t, "", stagetest.Files{"a.tf.json": inS3("a", "b"), "b.tf.json": inS3("b", "a")})
	stagetest.Mentions(t, err, "a -> b -> a")
	_, err = all(t, "", stagetest.Files{
		"a.tf.json": inS3("a", "b"), "b.tf.json": inS3("b", "x"), "tfsynth.overrides.json": `{"b": {"terraform.backend.s3.key": "moved"}}`,
	})
	stagetest.Mentions(t, err, "would go on reading")
}

func TestWhereRequirementsGo(t *testing.T) {
	for placement, want := range map[string][2]bool{"inline": {true, false}, "file": {false, true}, "none": {false, false}} {
		stacks, err := all(t, `"pinning": {"versions": "`+placement+`"}`, stagetest.Files{"a.tf.json": `{"provider": {"random": {}}}`})
		if got := [2]bool{stacks[0].Required() != nil, stacks[0].Versions != nil}; err != nil || got != want {
			t.Errorf("%s: in the document and in a file: %v, %v", placement, got, err)
		}
	}
}
