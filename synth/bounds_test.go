package synth_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/synth"
)

func oldestOf(s *testenv.Sandbox) synth.LowerBound {
	var result synth.LowerBounds
	s.Must(json.Unmarshal([]byte(s.Run("tfsynth", "oldest", "--json")), &result))
	return result.Providers[0]
}

func newestOf(s *testenv.Sandbox) synth.UpperBound {
	var result synth.UpperBounds
	s.Must(json.Unmarshal([]byte(s.Run("tfsynth", "newest", "--json")), &result))
	return result.Providers[0]
}

// logInstalls wraps the engine, so that installs can say which releases init has installed.
func logInstalls(s *testenv.Sandbox) {
	wrapper := s.Path(s.Engine)
	s.Must(os.WriteFile(wrapper, fmt.Appendf(nil,
		"#!/bin/sh\n%s \"$@\"; code=$?\n[ $1 = init ] && grep 'version *=' .terraform.lock.hcl >>%s\nexit $code\n",
		testenv.Tool("bin", s.Engine), filepath.Join(s.Dir, "installed")), 0o755))
	s.Vars = append(s.Vars, "TFSYNTH_ENGINE="+wrapper)
}

func installs(s *testenv.Sandbox) map[string]bool {
	installed := map[string]bool{}
	for line := range strings.Lines(s.Read("installed")) {
		installed[strings.Split(line, `"`)[1]] = true
	}
	return installed
}

func TestNewestInstallsFewOfManyAndNoneAgain(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		s := testenv.New(t, engine)
		for i := range 200 {
			s.Must(s.PublishAs("hashicorp/random", fmt.Sprintf("1.%d.0", i), "", "random",
				map[bool]string{true: "3.6.0", false: "3.5.1"}[i < 137]))
		}
		logInstalls(s)
		// The same file is a hand-written folder, and then the stack of a project that has no lock.
		s.Write("a.tf.json", `{"resource": {"random_bytes": {"a": {"length": 1}}}}`)
		for range 2 {
			if bound := newestOf(s); bound.Newest != "1.136.0" || bound.Refusing != "1.137.0" || len(installs(s)) > 10 {
				t.Fatalf("installed %v for %+v", installs(s), bound)
			}
			s.Write("installed", "")
			if again := newestOf(s); again.Newest != "1.136.0" || len(installs(s)) > 0 {
				t.Errorf("a second run gave %s, and installed %v", again.Newest, installs(s))
			}
			s.Write("cdktf.json", `{"stacks": {"a": "a.tf.json"}}`)
		}
	})
}

func TestOldestInstallsFewOfMany(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		s := testenv.New(t, engine)
		for i := range 200 {
			s.Must(s.PublishAs("hashicorp/random", fmt.Sprintf("1.%d.0", i), "", "random",
				map[bool]string{true: "3.5.1", false: "3.6.0"}[i < 137]))
		}
		// The first release that the search will try cannot run.
		broken, _ := filepath.Glob(s.Path("mirror", "*", "hashicorp/random/1.99.0/*/*"))
		for _, binary := range broken {
			s.Must(os.Remove(binary))
			s.Must(os.WriteFile(binary, []byte("#!/bin/sh\nexit 1\n"), 0o755))
		}
		logInstalls(s)
		s.Write("cdktf.json", `{"stacks": {"a": "a.tf.json"}}`)
		s.Write("a.tf.json", `{"resource": {"random_bytes": {"a": {"length": 1}}}}`)

		bound := oldestOf(s)
		installed := installs(s)
		if bound.Oldest != "1.137.0" || len(installed) > 10 ||
			!strings.Contains(fmt.Sprint(bound.Trials), "{1.99.0 skipped cannot be installed or run here") {
			t.Fatalf("installed %v for %+v", installed, bound)
		}
		s.Run("tfsynth", "synth")
		s.Write("installed", "")
		again := oldestOf(s)
		if again.Oldest != bound.Oldest || strings.Count(s.Read("installed"), "\n") > strings.Count(s.Read("installed"), "1.99.0") {
			t.Errorf("a second run gave %s, and installed %s", again.Oldest, s.Read("installed"))
		}
	})
}

// checkAgainstEveryVersion compares the search with the engine's own validate of each release.
func checkAgainstEveryVersion(t *testing.T, engine, provider string, versions []string, stacks ...string) {
	s := testenv.New(t, engine)
	for _, version := range versions {
		s.Must(s.Publish(provider, version))
	}
	s.Write("cdktf.json", `{"stacks": {"a": "probe/a.tf.json"}}`)
	for _, stack := range stacks {
		s.Write("probe/a.tf.json", stack)
		var accepting []string
		for _, version := range versions {
			s.Write("probe/pin.tf.json", fmt.Sprintf(`{"terraform": {"required_providers": {%q: {"version": %q}}}}`, provider, version))
			s.Run(engine, "-chdir=probe", "init", "-upgrade")
			if s.Command(engine, "-chdir=probe", "validate").Run() == nil {
				accepting = append(accepting, version)
			}
		}
		if got := oldestOf(s); len(accepting) == 0 || got.Oldest != accepting[0] {
			t.Fatalf("%s: got %+v, but these accept it: %v", stack, got, accepting)
		}
		if got := newestOf(s); got.Newest != accepting[len(accepting)-1] {
			t.Errorf("%s: got %+v, but these accept it: %v", stack, got, accepting)
		}
		t.Logf("accepted by %v", accepting)
	}
}

func TestBoundsEqualTryingEveryVersion(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		checkAgainstEveryVersion(t, engine, "random", strings.Fields("3.1.0 3.4.3 3.5.1 3.6.0 3.6.3 3.7.2 3.9.0"),
			`{"resource": {"random_password": {"a": {"length": 8}}},
				"output": {"o": {"value": "${random_password.a.bcrypt_hash}", "sensitive": true}}}`,
			`{"resource": {"random_uuid7": {"a": {}}}}`)
	})
}
