//go:build unix

package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/internal/sys/release"
)

// checkInstalled does the main job with a binary whose checkout is gone, in a path with spaces and accents.
func checkInstalled(s *testenv.Sandbox, binary string) {
	s.Must(os.RemoveAll(filepath.Join(s.Dir, "checkout")))
	if got := s.Run(binary, "--version"); got != "tfsynth version "+release.Version+"\n" {
		s.T.Errorf("--version printed %q", got)
	}
	s.Dir = filepath.Join(s.Dir, "my größe project")
	s.Must(os.Mkdir(s.Dir, 0o777))
	s.Run(binary, "init")
	if out := s.Run(binary, "apply", "--auto-approve"); !strings.Contains(out, `greeting = "hello, `) {
		s.T.Errorf("apply printed:\n%s", out)
	}
	s.Run("go", "test", ".")
}

// cloneOfRepository makes a git repository of the working tree, and clones it by URL.
func cloneOfRepository(t *testing.T, engine string) *testenv.Sandbox {
	t.Parallel()
	s := testenv.New(t, engine, "random 3.9.0")
	s.Run("git", "init", "-q", "--bare", s.Path("origin.git"))
	for _, command := range [][]string{{"add", "-A"}, {"commit", "-qm", "tree"}} {
		s.Run("git", append([]string{"-C", testenv.Root(), "--git-dir", s.Path("origin.git"), "--work-tree", "."}, command...)...)
	}
	s.Run("git", "clone", "-q", "file://"+s.Path("origin.git"), "checkout")
	return s
}

func TestInstalledFromGit(t *testing.T) {
	s := cloneOfRepository(t, "tofu")
	s.Vars = append(s.Vars, "GOBIN="+s.Path("bin"))
	s.Run("go", "install", "-C", "checkout", "./cmd/tfsynth")
	checkInstalled(s, s.Path("bin", "tfsynth"))
}

func TestInstalledFromArchive(t *testing.T) {
	s := cloneOfRepository(t, "terraform")
	s.Vars = append(s.Vars, "DIST="+s.Path("dist"))
	s.Run("bash", "checkout/scripts/dist.sh", runtime.GOOS+"/"+runtime.GOARCH)
	name := "tfsynth_" + release.Version + "_" + runtime.GOOS + "_" + runtime.GOARCH
	s.Run("sh", "-c", `cd "$DIST" && { sha256sum -c checksums.txt || shasum -c checksums.txt; }`)
	s.Run("tar", "-xzf", s.Path("dist", name+".tar.gz"))
	binary := filepath.Join(s.Dir, name, "tfsynth")
	notices := s.Read(name + "/NOTICES.txt")
	if !strings.Contains(notices, "terraform-exec") || !strings.Contains(notices, "Mozilla Public License") {
		t.Error("the notices lack a dependency's licence")
	}
	checkInstalled(s, binary)
}
