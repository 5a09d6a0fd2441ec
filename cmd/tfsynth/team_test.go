//go:build unix

package main

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// team is a project of plain stacks, whose states are on real servers.
type team struct {
	*testenv.Sandbox
	stacks map[string]string
}

func newTeam(t *testing.T, engine string) *team {
	s := testenv.New(t, engine)
	s.Vars = append(s.Vars, testenv.S3Credentials...)
	return &team{s, map[string]string{}}
}

// stack writes a stack with one resource, its id as an output, and any further top-level members.
func (p *team) stack(name string, b testenv.Backend, more ...string) {
	doc := jsondoc.FromValid([]byte(`{` + strings.Join(more, ",") + `}`))
	doc.Ensure("resource", "terraform_data", "x")
	doc.Ensure("output", "id").Set("value", jsondoc.NewString("${terraform_data.x.id}"))
	if b.Type != "" {
		doc.Ensure("terraform", "backend").Set(b.Type, jsondoc.FromValid([]byte(asJSON(b.Settings))))
	}
	p.stacks[name] = name + ".tf.json"
	p.Write(p.stacks[name], string(doc.Canonical()))
	p.Write("cdktf.json", asJSON(map[string]any{"stacks": p.stacks}))
}

func asJSON(value any) string {
	data, _ := json.Marshal(value)
	return strings.Replace(string(data), "null", "{}", 1)
}

// reading is the members of a stack whose resource is replaced when another's id changes.
func reading(b testenv.Backend) string {
	return `"data": {"terraform_remote_state": {"up": {"backend": "` + b.Type + `", "workspace": "${terraform.workspace}", "config": ` +
		asJSON(b.Settings) + `}}},
		"resource": {"terraform_data": {"x": {"triggers_replace": "${data.terraform_remote_state.up.outputs.id}"}}}`
}

// with returns the same place with other settings. Nil takes one out.
func with(b testenv.Backend, settings map[string]any) testenv.Backend {
	b.Settings = maps.Clone(b.Settings)
	maps.Copy(b.Settings, settings)
	maps.DeleteFunc(b.Settings, func(_ string, value any) bool { return value == nil })
	return b
}

// local is a place in the project. An empty name is where stack web is if it asks for no backend.
func (p *team) local(name string) testenv.Backend {
	b, file, others := testenv.Backend{}, "terraform.web.tfstate", "terraform.web.tfstate.d"
	if name != "" {
		file, others = name+".tfstate", name+".d"
		b = testenv.Backend{Type: "local", Settings: map[string]any{"path": filepath.Join(p.Dir, file),
			"workspace_dir": filepath.Join(p.Dir, others)}}
	}
	b.Read = func(workspace string) []byte {
		path := filepath.Join(others, workspace, "terraform.tfstate")
		if workspace == "default" {
			path = file
		}
		data, _ := os.ReadFile(filepath.Join(p.Dir, path))
		return data
	}
	return b
}

// idIn returns the id of the resource in a workspace's state, or "".
func idIn(b testenv.Backend, workspace string) string {
	return gjson.GetBytes(b.Read(workspace), `resources.#(mode=="managed").instances.0.attributes.id`).Str
}

// try runs a command line, in which leading NAME=VALUE words are the environment.
func (p *team) try(line string) (output string, code int) {
	cmd := p.command(line)
	out, _ := cmd.CombinedOutput()
	if strings.Contains(string(out), "hunter2") {
		p.T.Errorf("%s printed a secret:\n%s", line, out)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func (p *team) command(line string) *exec.Cmd {
	words := strings.Fields(line)
	first := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") })
	if words[first] == "apply" || words[first] == "destroy" {
		words = append(words, "--auto-approve")
	}
	cmd := p.Command("tfsynth", words[first:]...)
	cmd.Env = slices.Concat(cmd.Env, words[:first])
	return cmd
}

func (p *team) expect(code int, line string, patterns ...string) string {
	p.T.Helper()
	out, got := p.try(line)
	if got != code || slices.ContainsFunc(patterns, func(pattern string) bool { return !regexp.MustCompile(pattern).MatchString(out) }) {
		p.T.Fatalf("%s: want exit %d and %q, got %d after:\n%s", line, code, patterns, got, out)
	}
	return out
}

func (p *team) ok(line string, patterns ...string) string {
	p.T.Helper()
	return p.expect(0, line, patterns...)
}

func (p *team) refused(line string, patterns ...string) {
	p.T.Helper()
	p.expect(1, line, patterns...)
}

func (p *team) remove(name string) { p.Must(os.RemoveAll(filepath.Join(p.Dir, name))) }

func (p *team) holds(b testenv.Backend, workspace, id string) {
	p.T.Helper()
	if got := idIn(b, workspace); got != id {
		p.T.Fatalf("workspace %s of %s %v holds %q, want %q", workspace, b.Type, b.Settings, got, id)
	}
}

// created returns the id of a resource that must exist.
func (p *team) created(b testenv.Backend, workspace string) string {
	p.T.Helper()
	id := idIn(b, workspace)
	if id == "" {
		p.T.Fatalf("workspace %s of %s %v holds nothing", workspace, b.Type, b.Settings)
	}
	return id
}

// keepsNoSecret looks through tfsynth's own records.
func (p *team) keepsNoSecret() {
	p.T.Helper()
	for _, dir := range []string{filepath.Join(p.Dir, "cdktf.out", ".tfsynth"), p.Path("cache")} {
		p.Must(filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if data, _ := os.ReadFile(path); strings.Contains(string(data), "hunter2") {
				p.T.Errorf("%s holds a secret", path)
			}
			return err
		}))
	}
}
