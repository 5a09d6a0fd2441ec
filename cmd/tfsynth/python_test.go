package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// python is the interpreter that has the library.
func (l library) python() string {
	if l == oldCDKTF {
		return testenv.Tool("python-cdktf-0.20", "bin", "python")
	}
	return testenv.Tool("python", "bin", "python")
}

// comparePython runs a library's generator and ours on the same declarations, and compares the results.
func comparePython(t *testing.T, l library, modules string, releases ...string) *testenv.Sandbox {
	s := testenv.New(t, "terraform", releases...)
	declare(s, `"language": "python", "codeMakerOutput": "imports"`, modules, releases)
	s.Write("requirements.txt", l.name)
	l.generate(s, "imports", "theirs")
	s.Run("tfsynth", "get")
	checkCounts(t, l.runComparison(s), releases)
	return s
}

func (l library) runComparison(s *testenv.Sandbox) string {
	return s.Run(l.python(), "-B", filepath.Join(testenv.Root(), "testdata", "python", "compare.py"), l.name, "theirs", "imports")
}

// typeCheckers find fault with a file or a folder.
var typeCheckers = map[string][]string{
	"mypy":    {testenv.Tool("python", "bin", "mypy"), "--strict", "--explicit-package-bases"},
	"pyright": {testenv.Tool("lint", "node_modules", ".bin", "pyright"), "--pythonpath", cdktf.python()},
}

var faultyLine = regexp.MustCompile(`(?m)([\w.]+\.py):(\d+)(?::\d+ -|:) error`)

// checkTypes requires of each checker an error on just the lines of typed.py that say "# wrong", and none in the bindings.
func checkTypes(t *testing.T, s *testenv.Sandbox, source string) {
	s.Write("typed.py", source)
	var want []string
	for i, line := range strings.Split(source, "\n") {
		if strings.HasSuffix(line, "# wrong") {
			want = append(want, fmt.Sprint("typed.py:", i+1))
		}
	}
	for name, command := range typeCheckers {
		out, err := s.Command(command[0], append(command[1:], "typed.py", "imports")...).CombinedOutput()
		var got []string
		for _, m := range faultyLine.FindAllStringSubmatch(string(out), -1) {
			got = append(got, m[1]+":"+m[2])
		}
		if !slices.Equal(slices.Compact(got), want) || (err == nil) != (want == nil) {
			t.Errorf("%s should have faulted %s:\n%s", name, want, out)
		}
	}
}

func TestPythonBindingsStandInForTheirs(t *testing.T) {
	t.Parallel()
	t.Run("cdktf", func(t *testing.T) {
		t.Parallel()
		s := comparePython(t, cdktf, namedModule, "random 3.9.0", "local 2.6.1", "null 3.2.4", "tls 4.1.0", "time 0.13.1")
		checkTypes(t, s, readRepo(t, "testdata/python/typed.py"))
		s.Write("test_behaviour.py", readRepo(t, "testdata/python/test_behaviour.py"))
		for _, l := range []library{cdktf, oldCDKTF} {
			s.Run(l.python(), "-m", "unittest", "test_behaviour")
		}
	})
	t.Run("cdktn", func(t *testing.T) {
		t.Parallel()
		comparePython(t, cdktn, "", "random 3.9.0", "time 0.13.1")
	})
}

// The starter's library is installed already, since no test has an index to ask.
func startPython(t *testing.T, given map[string]string, interpreter string) {
	s := testenv.New(t, "tofu", "random 3.9.0")
	venv := testenv.Tool("python")
	s.Vars = append(s.Vars, "VIRTUAL_ENV="+venv, "UV_PROJECT_ENVIRONMENT="+venv, "UV_NO_SYNC=1", "UV_OFFLINE=1")
	s.AddToPath(testenv.Tool("python", "bin"), testenv.Tool("python-managers", "bin"))
	for file, content := range given {
		s.Write(file, content)
	}
	out := s.Run("tfsynth", "init", "--language", "python")
	test := regexp.MustCompile(`(?m)^  (.*?) +test the stack$`).FindStringSubmatch(out)
	if test == nil || !strings.HasPrefix(test[1], interpreter+" ") {
		t.Fatalf("init printed:\n%s", out)
	}
	if out := s.Run("tfsynth", "apply", "--auto-approve"); !strings.Contains(out, `greeting = "hello, `) {
		t.Errorf("apply printed:\n%s", out)
	}
	if out := s.Run("sh", "-c", test[1]+" 2>&1"); !strings.Contains(out, "Ran 1 test") {
		t.Errorf("its test printed:\n%s", out)
	}
}

func TestAPythonProjectStarts(t *testing.T) {
	t.Parallel()
	startPython(t, nil, "python")
	startPython(t, map[string]string{"requirements.txt": "CDKTF>=0.21\n", "main.py": "not the app"}, "python")
}
