//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/internal/sys/release"
)

// TestShipping builds a release from a clone of the working tree, and installs it in each way once that clone is gone.
func TestShipping(t *testing.T) {
	t.Parallel()
	s := testenv.New(t, "terraform")
	origin, dist := s.Path("tfsynth.git"), s.Path("dist")
	s.Run("git", "init", "-q", "--bare", origin)
	for _, command := range [][]string{{"add", "-A"}, {"commit", "-qm", "tree"}, {"tag", "v" + release.Version}} {
		s.Run("git", append([]string{"-C", testenv.Root(), "--git-dir", origin, "--work-tree", "."}, command...)...)
	}
	s.Run("git", "clone", "-q", origin, "checkout")
	s.Vars = append(s.Vars, "DIST="+dist)
	s.Run("checkout/scripts/dist.sh", runtime.GOOS+"/"+runtime.GOARCH)
	s.Must(os.RemoveAll(filepath.Join(s.Dir, "checkout")))

	for name, check := range map[string]func(*testing.T){
		"the manual":   func(t *testing.T) { checkInstallingPage(t, origin, dist) },
		"the main job": func(t *testing.T) { checkMainJobWithoutGo(t, dist) },
		"the action":   func(t *testing.T) { checkAction(t, dist) },
		"interrupts":   func(t *testing.T) { checkInterrupts(t, dist) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(t)
		})
	}
}

// withPython gives a sandbox a virtual environment of its own, and returns the folder of its programs.
func withPython(s *testenv.Sandbox) string {
	s.Run(testenv.Tool("python", "bin", "python"), "-m", "venv", s.Path("venv"))
	s.Vars = append(s.Vars, "PIP_DISABLE_PIP_VERSION_CHECK=1")
	return s.Path("venv", "bin")
}

func checkInstallingPage(t *testing.T, origin, dist string) {
	s := testenv.New(t, "tofu", "random 3.9.0")
	s.Must(os.Symlink(dist, filepath.Join(s.Dir, "dist")))
	index := httptest.NewServer(http.StripPrefix("/tfsynth", http.FileServer(http.Dir(dist))))
	defer index.Close()
	s.Run("git", "config", "--global", "url.file://"+origin+".insteadOf", "https://git.example.com/tools/tfsynth.git")
	s.Run("git", "config", "--global", "--add", "url.file://"+origin+".insteadOf", "https://git.example.com/tools/tfsynth")
	downloads := filepath.Join(strings.TrimSpace(s.Run("go", "env", "GOMODCACHE")), "cache", "download")
	s.Vars = append(s.Vars, "NPM_REGISTRY="+s.StartNPM().URL, "PYTHON_INDEX="+index.URL,
		"PATH="+withPython(s)+":"+testenv.Tool("bin")+":"+os.Getenv("PATH"),
		// The tag is another tree on each run, so it must stay out of the machine's module cache.
		"GOMODCACHE="+s.Path("modules"), "GOFLAGS=-modcacherw -trimpath -buildvcs=false", "GOPROXY=file://"+downloads,
		"GOSUMDB=off", "GOPRIVATE=git.example.com", "GIT_ALLOW_PROTOCOL=file:https", "GOBIN="+s.Path("bin"))
	followPage(s, filepath.Join(testenv.Root(), "docs", installingPage))
	for _, binary := range []string{s.Path("bin", "tfsynth"), s.Path("venv", "bin", "tfsynth")} {
		if got := s.Run(binary, "--version"); got != "tfsynth version "+release.Version+"\n" {
			t.Errorf("%s printed %q", binary, got)
		}
	}

	s.Dir = filepath.Join(s.Dir, "infra")
	s.Run("go", "test", ".")
	s.Run("sh", "-c", "go tool tfsynth init second && ! test -e second/go.mod && ! test -e third_party")
	runTranscript(s, "$ go tool tfsynth plan --detailed-exitcode # exits 2")
	runTranscript(s, "$ go mod edit -replace github.com/tfsynth/tfsynth=example.com/newer@v9.0.0 -modfile go.mod -print >second/go.mod\n"+
		"$ tfsynth -C second synth # exits 1\n...\n  fix: run `go tool tfsynth`")
	s.Dir = filepath.Join(s.Dir, "_slow")
	s.Must(os.Mkdir(s.Dir, 0o777))
	checkSaved(s, "go tool tfsynth", func(term *terminal) { term.answer("", "\x03") })
}

// withoutGo leaves a sandbox every program but Go and the tests' own tfsynth.
func withoutGo(s *testenv.Sandbox) {
	bin := s.Path("programs")
	s.Must(os.Mkdir(bin, 0o777))
	for _, dir := range append([]string{testenv.Tool("bin")}, filepath.SplitList(os.Getenv("PATH"))...) {
		programs, _ := os.ReadDir(dir)
		for _, program := range programs {
			if name := program.Name(); name != "go" && name != "tfsynth" {
				_ = os.Symlink(filepath.Join(dir, name), filepath.Join(bin, name)) // the first of a name counts
			}
		}
	}
	s.Vars = append(s.Vars, "PATH="+testenv.Tool("python", "bin")+":"+bin, "NODE_PATH=")
	s.Run("sh", "-c", "! command -v go && ! command -v tfsynth")
}

func checkMainJobWithoutGo(t *testing.T, dist string) {
	s := testenv.New(t, "terraform", "random 3.9.0")
	s.StartNPM()
	withoutGo(s)
	out := s.Run(filepath.Join(testenv.Root(), "scripts", "smoke.sh"), dist)
	if !strings.Contains(out, `greeting = "hello, `) || !strings.Contains(out, "1 destroyed") {
		t.Errorf("it printed:\n%s", out)
	}
}

func checkAction(t *testing.T, dist string) {
	s := testenv.New(t, "terraform")
	withoutGo(s)
	server := httptest.NewServer(http.FileServer(http.Dir(dist)))
	defer server.Close()
	_, step, _ := strings.Cut(readRepo(t, "action.yml"), "\n      run: ")
	step, _, _ = strings.Cut(step, "\n")
	s.Write("step", step)
	s.Write("bin/gh", `#!/bin/sh
		test "$1 $2 $3 $5" = "release download v`+release.Version+` acme/tfsynth" && cp "`+dist+`/$7" "$9"`)
	s.Vars = append(s.Vars, "GITHUB_ACTION_PATH="+testenv.Root(), "RUNNER_TEMP="+s.Path("temp"), "GITHUB_PATH="+s.Path("path"),
		"REPOSITORY=acme/tfsynth", "VERSION=v"+release.Version, "DIST="+dist, "SERVER="+server.URL)
	runTranscript(s, `$ chmod +x bin/gh && PATH=$PWD/bin:$PATH sh step
$ rm -r "$RUNNER_TEMP" "$GITHUB_PATH" && FROM=$SERVER sh step
$ "$(cat "$GITHUB_PATH")/tfsynth" --version
tfsynth version `+release.Version+`
$ grep -c -m1 'Mozilla Public License' "$(cat "$GITHUB_PATH")/NOTICES.txt"
$ FROM=$SERVER VERSION=9.9.9 sh step # exits 1
...
$ VERSION='latest; true' sh step # exits 1
error: "latest; true" is not one version; give one such as 0.3.0
$ mkdir damaged && cp "$DIST"/*.tar.gz "$DIST/checksums.txt" damaged && echo | tee -a damaged/*.tar.gz
$ FROM=damaged sh step 2>&1 | grep 'does not have the checksum'`)
}

func checkInterrupts(t *testing.T, dist string) {
	s := testenv.New(t, "terraform")
	s.StartNPM()
	s.Run("sh", "-c", `echo '{}' >package.json && npm install --offline "$0"/*.tgz`, dist)
	t.Run("npm", func(t *testing.T) {
		checkWaysToStop(t, "terraform", filepath.Join(s.Dir, "node_modules", ".bin", "tfsynth"))
	})

	s.Run(testenv.Tool("python", "bin", "pip"), "install", "--isolated", "--disable-pip-version-check", "--no-index", "--find-links", dist,
		"--target", "wheel", "tfsynth")
	checkSaved(s, "wheel/bin/tfsynth", func(term *terminal) { term.answer("", "\x03") })
}
