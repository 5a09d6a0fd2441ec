package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// TestEveryAppExports compares the engine's plans of the JSON and of the export. A stack that others read is then applied
// from its export, and the JSON must find that state.
func TestEveryAppExports(t *testing.T) {
	projects, _ := filepath.Glob(filepath.Join(testenv.Root(), "testdata", "cdktf-apps", "*", "cdktf.json"))
	examples, _ := filepath.Glob(filepath.Join(testenv.Root(), "examples", "*", "cdktf.json"))
	if len(projects) == 0 || len(examples) == 0 {
		t.Fatal("found no apps")
	}
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		for _, file := range append(projects, examples...) {
			name := filepath.Base(filepath.Dir(file))
			if name == "python" { // module_python_example has its provider
				continue
			}
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				s := testenv.New(t, engine, "random 3.7.2", "local 2.6.1", "null 3.2.4", "aws 6.46.0")
				s.GoModule("example.com/examples")
				s.Dir = filepath.Join(s.Dir, name)
				s.Must(os.CopyFS(s.Dir, os.DirFS(filepath.Dir(file))))
				s.Run("sh", "-c", "rm -rf cdktf.out* .terraform.lock.hcl tfsynth.lock.json tfsynth.states generated")
				if name == "aws" {
					s.Vars = append(s.Vars, "TFSYNTH_ENV=staging")
				}
				var listed struct{ Stacks []exported }
				s.Must(json.Unmarshal([]byte(s.Run("tfsynth", "list", "--json")), &listed))
				s.Run("tfsynth", "export", "--to", "hcl")
				for i, stack := range listed.Stacks {
					stack.check(s, name != "aws", i+1 < len(listed.Stacks))
				}
				s.Run("tfsynth", "export", "--to", "hcl", "--check")
			})
		}
	})
}

type exported struct {
	Name, Dir  string
	ModuleMode bool
}

func (e exported) check(s *testenv.Sandbox, canPlan, apply bool) {
	in := func(dir string, args ...string) string {
		return s.Run(s.Engine, append([]string{"-chdir=" + dir}, args...)...)
	}
	dir := filepath.Join(s.Dir, "hcl", e.Name)
	in(dir, "fmt", "-check")
	if found, _ := s.Command("grep", "-rl", filepath.Dir(s.Dir), dir).Output(); len(found) > 0 {
		s.T.Errorf("the project's path is in %s", found)
	}
	if !canPlan {
		in(dir, "init", "-backend=false", "-lockfile=readonly")
		in(dir, "validate")
		return
	}
	plan := func(dir string) []byte {
		var variables []string
		for name, body := range jsondoc.FromValid([]byte(s.Read("cdktf.out/stacks/" + e.Name + "/cdk.tf.json"))).Get("variable").Members() {
			if body.Get("default") == nil {
				variables = append(variables, "-var", name+"=1")
			}
		}
		saved := filepath.Join(s.T.TempDir(), "plan")
		in(dir, "init")
		in(dir, "validate")
		in(dir, append([]string{"plan", "-out", saved}, variables...)...)
		values := jsondoc.FromValid([]byte(in(dir, "show", "-json", saved))).Get("planned_values")
		sortModules(values.Get("root_module"))
		return values.Canonical()
	}
	want, got := plan(e.Dir), plan(dir)
	if string(got) != string(want) || !strings.Contains(string(want), `"address"`) && !strings.Contains(string(want), `"outputs"`) {
		s.T.Errorf("stack %s plans other values, or none:\n%s", e.Name, owned.Diff("plan", want, got))
	}
	if apply && !e.ModuleMode {
		in(dir, "apply", "-auto-approve")
		if ours, theirs := in(dir, "state", "list"), in(e.Dir, "state", "list"); ours != theirs || ours == "" {
			s.T.Errorf("the export of %s has made %q, and the JSON finds %q", e.Name, ours, theirs)
		}
	}
}

func sortModules(module *jsondoc.Node) {
	children := module.Get("child_modules").List()
	slices.SortFunc(children, func(a, b *jsondoc.Node) int { return strings.Compare(a.Get("address").Str(), b.Get("address").Str()) })
	for _, child := range children {
		sortModules(child)
	}
}
