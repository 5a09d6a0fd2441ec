//go:build long

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

func TestLongAJavaApp(t *testing.T) {
	s := testenv.New(t, "tofu", "random 3.6.3")
	s.Must(os.CopyFS(s.Dir, os.DirFS(filepath.Join(testenv.Root(), "testdata", "java"))))
	s.Vars = append(s.Vars, "MAVEN_OPTS=-Dmaven.repo.local="+testenv.Tool("maven"))
	s.AddToPath(testenv.Tool("cdktf-cli-0.19", "node_modules", ".bin"))
	expect := func(want string, args ...string) {
		t.Helper()
		if out := s.Run("tfsynth", args...); !strings.Contains(out, want) {
			t.Fatalf("%s did not print %q:\n%s", args, want, out)
		}
	}
	expect("3.6.3", "get")
	expect(`text = "hello, `, "apply", "--auto-approve")
	expect("~> 3.1", "synth", "--pinning", "constraint")

	// A fresh clone gets the locked release, not the newest.
	s.Must(s.Publish("random", "3.9.0"))
	s.Run("rm", "-r", "imports", "src/main/java/imports", "src/main/resources", "target", "cdktf.out")
	expect("3.6.3", "get")
	expect("unchanged", "plan", "--frozen")

	// A run that is interrupted takes its new bindings back, and Maven must not go on with its copy of them.
	settings := s.Read("cdktf.json")
	interrupt := "exec:java && test -d src/main/java/imports/random/uuid7 && kill -INT $PPID && sleep 9"
	s.Write("cdktf.json", strings.NewReplacer("~> 3.1", "3.9.0", "exec:java", interrupt).Replace(settings))
	if out, err := s.Command("tfsynth", "get").CombinedOutput(); err == nil || !strings.Contains(string(out), "random 3.9.0") {
		t.Fatalf("get ended with %v:\n%s", err, out)
	}
	s.Write("cdktf.json", settings)
	expect("3.6.3", "synth", "--check")

	expect("3.9.0", "upgrade")
	expect("unchanged", "plan")
}
