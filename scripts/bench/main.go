//go:build unix

// Command bench measures tfsynth beside its peers in one run, and prints a Markdown table. Run it with `make bench`.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

func main() {
	const names = "node, go, scale, files, cold, get, build, typescript, python, export, convert, plan, modules, refactor, launcher"
	only := flag.String("run", "", "run only the suites that match: "+names)
	runs := flag.Int("runs", 5, "runs of each fast command; slow ones get at most 3")
	flag.Parse()
	work, err := os.MkdirTemp("", "tfsynth-bench")
	check(err)
	defer os.RemoveAll(work)

	home := testenv.Home(filepath.Join(work, "home"))
	isolated, err := home.Env("terraform")
	check(err)
	proxy, err := exec.Command("go", "env", "GOPROXY").Output()
	check(err)
	b := &bench{work: work, program: filepath.Join(work, "tfsynth"), proxy: strings.TrimSpace(string(proxy)), runs: *runs}
	b.env = append(append(os.Environ(), isolated...), "PATH="+testenv.Tool("bin")+":"+os.Getenv("PATH"), "DISABLE_VERSION_CHECK=1")
	for provider, version := range map[string]string{"random": "3.7.2", "google": "7.33.0", "aws": "6.46.0"} {
		check(home.Publish(provider, version))
	}
	b.once(command(testenv.Root(), "go", "build", "-o", b.program, "./cmd/tfsynth"))

	fmt.Printf("%s, %s/%s, %d cores\n\n| Work | Measured | Against | Ratio |\n|---|---|---|---|\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, suite := range []struct {
		name string
		run  func()
	}{
		{"node", b.node}, {"go", b.library}, {"scale", b.scale}, {"files", b.files}, {"cold", b.cold},
		{"get", b.get}, {"build", b.build}, {"typescript", b.typeScript}, {"python", b.python}, {"export", b.export},
		{"convert", b.convert}, {"plan", b.plan}, {"modules", b.modules}, {"refactor", b.refactor}, {"launcher", b.launcher},
	} {
		if regexp.MustCompile(*only).MatchString(suite.name) {
			suite.run()
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
