package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// folderMaker builds a random root module in live/web, with modules and data inside and outside it.
type folderMaker struct {
	*rand.Rand
	files stagetest.Files
}

func (m folderMaker) oneOf(choices ...string) string { return choices[m.IntN(len(choices))] }

// rarely is for what tfsynth may have to refuse.
func (m folderMaker) rarely(rare, usual string) string {
	if m.IntN(20) == 0 {
		return rare
	}
	return usual
}

// reading returns an expression that depends on what a folder holds.
func (m folderMaker) reading(dir string) string {
	return strings.ReplaceAll(m.oneOf(
		`fileset(DIR, "*")`,
		`fileset(DIR, "**/*.txt")`,
		`fileexists("${DIR}/a.txt")`,
		`try(file(format("%s/b.txt", DIR)), "none")`,
		`can(filemd5(join("/", [DIR, "deep", "c.txt"])))`,
		`[for f in fileset(DIR, "*.txt") : file("${DIR}/${f}")]`,
		`templatefile("page.tftpl", { dir = DIR })`,
	), "DIR", dir)
}

func (m folderMaker) rootFolder() string {
	return m.rarely(
		m.oneOf(`"../beside"`, `"${path.module}/../beside"`, `path.module`, `jsondecode("\"one\"")`),
		m.oneOf(`"one"`, `"${path.module}/two"`, `"${path.root}/three"`, `local.dir`, `var.dir`, `var.dirs["b"]`, `lower("TWO")`,
			`"absent"`),
	)
}

func (m folderMaker) module(dir, more string) {
	folder := m.rarely(
		m.oneOf(`"${path.module}/.."`, `"${path.module}/../../../beside"`),
		m.oneOf(`var.from`, `"${path.module}/own"`, `"${path.module}/../neighbour"`, `"${path.root}/three"`),
	)
	m.files[dir+"/main.tf"] = fmt.Sprintf("variable \"from\" {}\nresource \"terraform_data\" \"read\" {\n  input = [%s, %s]\n}\n%s",
		m.reading(folder), m.reading("var.from"), more)
}

func makeFolder(seed uint64) stagetest.Files {
	m := folderMaker{Rand: rand.New(rand.NewPCG(seed, 0)), files: stagetest.Files{}}
	for _, dir := range strings.Fields("live/web/one live/web/two live/web/three live/beside beside live/web/modules/inner/own " +
		"live/web/modules/neighbour shared/outer/own shared/neighbour shared/leaf/own") {
		for _, name := range []string{"a.txt", "b.txt", "deep/c.txt", filepath.Base(dir) + ".dat"} {
			if m.IntN(4) > 0 {
				m.files[dir+"/"+name] = dir + name
			}
		}
	}
	m.files["live/web/page.tftpl"] = m.oneOf(`${fileexists("${dir}/a.txt")}`, `%{for f in fileset(dir, "*")}${f} %{endfor}`)
	m.module("live/web/modules/inner", "")
	m.module("shared/leaf", "")
	m.module("shared/outer", m.oneOf("", "module \"leaf\" {\n  source = \"../leaf\"\n  from = \"${path.module}/own\"\n}\n"))

	type body = map[string]any
	resources, template := body{}, func(expression string) string { return "${" + expression + "}" }
	for i := range 3 {
		resources[fmt.Sprint("r", i)] = body{"input": template(m.reading(m.rootFolder()))}
	}
	resources["each"] = body{"for_each": template(`fileset(` + m.rootFolder() + `, "*")`), "input": "${each.key}"}
	root, _ := json.Marshal(body{
		"variable": body{"dir": body{"default": "one"}, "dirs": body{"default": body{"a": "one", "b": "three"}}},
		"locals":   body{"dir": "${path.module}/one"},
		"resource": body{"terraform_data": resources},
		"module": body{
			"inner": body{"source": "./modules/inner", "from": template(m.rootFolder())},
			"outer": body{"source": "../../shared/outer", "for_each": body{"x": "one", "y": "two"}, "from": "${each.value}"},
		},
	})
	m.files["live/web/main.tf.json"] = string(root)
	m.files["live/web/override.tf"] = m.oneOf("# none\n", "locals {\n  dir = \"two\"\n}\n",
		"variable \"dir\" {\n  default = \"three\"\n}\n",
		"module \"inner\" {\n  from = \"three\"\n}\n", "resource \"terraform_data\" \"r0\" {\n  input = "+m.reading(`"two"`)+"\n}\n")
	if m.IntN(2) == 0 {
		m.files["live/web/"+m.oneOf("terraform.tfvars", "more.auto.tfvars")] = m.oneOf(`dir = "two"`, `dirs = { b = "two" }`) + "\n"
	}
	return m.files
}

// plannedValues runs the engine through a command, which its arguments follow.
func plannedValues(s *testenv.Sandbox, command ...string) []byte {
	saved := filepath.Join(s.T.TempDir(), "plan")
	run := func(args ...string) string { return s.Run(command[0], append(command[1:], args...)...) }
	run("init")
	run("plan", "-out", saved)
	values := jsondoc.FromValid([]byte(run("show", "-json", saved))).Get("planned_values")
	sortModules(values.Get("root_module"))
	return values.Canonical()
}

// compareFolder requires that a folder plans the same by itself, converted, as a plain stack and exported, and counts those
// for which tfsynth has not stopped instead.
func compareFolder(t *testing.T, seed uint64) (compared int) {
	engine := testenv.Engines[seed%2]
	s := testenv.New(t, engine)
	makeFolder(seed).Write(t, s.Dir)
	want := plannedValues(s, engine, "-chdir=live/web")
	s.Run("rm", "-r", "live/web/.terraform")
	compare := func(making string, command ...string) {
		if out, err := s.Command("tfsynth", strings.Fields(making)...).CombinedOutput(); err != nil {
			if !strings.Contains(string(out), "fix: ") || regexp.MustCompile("the app failed|in the Go").Match(out) {
				t.Errorf("%s fails for another reason than a path:\n%s", making, out)
			}
			t.Logf("%s: %s", making, out)
			return
		}
		compared++
		if got := plannedValues(s, command...); string(got) != string(want) {
			t.Errorf("after %s:\n%s", making, owned.Diff("plan", want, got))
		}
	}
	compare("convert live/web --to converted", "tfsynth", "-C", "converted", "exec", "main", "--skip-synth", "--")
	mode := []string{"copy", "mirror", "reference"}[seed%3]
	s.Write("live/web/cdktf.json", `{"stacks": {"web": "main.tf.json"}, "include": {"web": ["override.tf"]}, "localModules": "`+mode+`"}`)
	compare("-C live/web synth", "tfsynth", "-C", "live/web", "exec", "web", "--skip-synth", "--")
	compare("-C live/web export web --to ../../exported", engine, "-chdir=exported")
	return compared
}

func compareFolders(t *testing.T, seeds int) {
	testenv.NeedsTools(t)
	t.Parallel()
	var compared, tried atomic.Int64
	t.Cleanup(func() {
		if t.Logf("%d of %d were compared", compared.Load(), tried.Load()); 2*compared.Load() < tried.Load() {
			t.Error("tfsynth has stopped for most")
		}
	})
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			tried.Add(3)
			compared.Add(int64(compareFolder(t, seed)))
		})
	}
}

func TestAFolderPlansTheSameEverywhere(t *testing.T) { compareFolders(t, 16) }
