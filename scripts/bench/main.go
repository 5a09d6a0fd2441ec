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

var suites = []struct {
	name string
	run  func(*bench)
}{
	{"node", (*bench).node},
	{"go", (*bench).library},
	{"scale", (*bench).scale},
	{"files", (*bench).files},
	{"cold", (*bench).cold},
	{"get", (*bench).get},
	{"build", (*bench).build},
	{"typescript", (*bench).typeScript},
	{"python", (*bench).python},
	{"export", (*bench).export},
	{"convert", (*bench).convert},
	{"plan", (*bench).plan},
	{"modules", (*bench).modules},
	{"refactor", (*bench).refactor},
	{"launcher", (*bench).launcher},
}

func main() {
	var names []string
	for _, suite := range suites {
		names = append(names, suite.name)
	}
	only := flag.String("run", "", "run only the suites that match: "+strings.Join(names, ", "))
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
	for _, suite := range suites {
		if regexp.MustCompile(*only).MatchString(suite.name) {
			suite.run(b)
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
