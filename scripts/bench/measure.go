//go:build unix

package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

type bench struct {
	work, program string
	proxy         string // the developer's own GOPROXY, for CDKTF's Go library
	env           []string
	runs          int
}

// job is a command to measure. Before runs first, off the clock.
type job struct {
	dir    string
	args   []string
	env    []string
	before func()
}

func command(dir string, args ...string) job { return job{dir: dir, args: args} }

func (b *bench) tfsynth(dir string, args ...string) job {
	return command(dir, slices.Insert(args, 0, b.program)...)
}

// with adds variables.
func (j job) with(env ...string) job {
	j.env = slices.Concat(j.env, env)
	return j
}

// sized tells the apps how many resources and stacks to make.
func (j job) sized(n, stacks int) job {
	return j.with(fmt.Sprint("N=", n), fmt.Sprint("STACKS=", stacks))
}

// without has each run start with some files of its folder gone.
func (j job) without(names ...string) job {
	j.before = func() {
		for _, name := range names {
			check(os.RemoveAll(filepath.Join(j.dir, name)))
		}
	}
	return j
}

// cold is without that also starts with an empty cache, which a variable names.
func (j job) cold(variable string, names ...string) job {
	return j.with(variable + "=" + filepath.Join(j.dir, ".cache")).without(append(names, ".cache")...)
}

const ownCache = "TFSYNTH_CACHE_DIR"

type sample struct {
	wall time.Duration
	peak int64 // MiB, of the largest process
	own  int64 // MiB, of the command's own process; 0 where the system does not say
}

func (s sample) String() string { return fmt.Sprintf("%.3f s, %d MiB", s.wall.Seconds(), s.peak) }

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+)`)

func (b *bench) once(j job) sample {
	if j.before != nil {
		j.before()
	}
	program := j.args[0]
	if path, err := exec.LookPath(testenv.Tool("bin", program)); err == nil {
		program = path
	}
	var output strings.Builder
	cmd := exec.Command(program, j.args[1:]...)
	cmd.Dir = j.dir
	cmd.Env = slices.Concat(b.env, j.env)
	cmd.Stdout = &output
	cmd.Stderr = &output
	start := time.Now()
	check(cmd.Start())
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	var s sample
	for s.wall == 0 {
		select {
		case err := <-ended:
			s.wall = time.Since(start)
			if err != nil {
				log.Fatalf("%s in %s: %v\n%s", j.args, j.dir, err, &output)
			}
		case <-time.After(20 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			if m := highWater.FindSubmatch(status); m != nil {
				kib, _ := strconv.ParseInt(string(m[1]), 10, 64)
				s.own = kib >> 10
			}
		}
	}
	s.peak = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" {
		s.peak >>= 10 // it counts bytes there
	}
	return s
}

// medians takes the jobs in turn, so that a noisy moment falls on all of them alike.
func (b *bench) medians(runs int, jobs ...job) []sample {
	samples := make([][]sample, len(jobs))
	for range runs {
		for i, j := range jobs {
			samples[i] = append(samples[i], b.once(j))
		}
	}
	middle := make([]sample, len(jobs))
	for i, all := range samples {
		slices.SortFunc(all, func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
		middle[i] = all[len(all)/2]
	}
	return middle
}

func (b *bench) slowRuns() int { return min(b.runs, 3) }

// row compares a sample with that of a peer, or of the part that no tool could do without.
func row(work string, measured sample, against string, base sample) {
	fmt.Printf("| %s | %s | %s: %s | %.3g |\n", work, measured, against, base, measured.wall.Seconds()/base.wall.Seconds())
}

// growth compares a warm synth with one that has a tenth of its work.
func (b *bench) growth(work string, full, tenth job) {
	b.once(full)
	b.once(tenth)
	got := b.medians(b.runs, full, tenth)
	row("Warm `synth`, "+work, got[0], "a tenth", got[1])
}

func loneRow(work string, measured sample) { fmt.Printf("| %s | %s | | |\n", work, measured) }

func memoryRow(work string, mib int64) { fmt.Printf("| %s | %d MiB | | |\n", work, mib) }

// contents are those of some files, by name.
type contents map[string]string

// folder makes a project from files.
func (b *bench) folder(name string, files contents) string {
	dir := filepath.Join(b.work, name)
	check(os.MkdirAll(dir, 0o777))
	for file, content := range files {
		check(os.WriteFile(filepath.Join(dir, file), []byte(content), 0o666))
	}
	return dir
}

// plainStack makes a project whose one stack, web, is a document.
func (b *bench) plainStack(name, document string) string {
	return b.folder(name, contents{"cdktf.json": `{"stacks": {"web": "web.tf.json"}}`, "web.tf.json": document})
}

// object is a JSON object of n members. Their format takes each one's number.
func object(n int, format string) string {
	members := make([]string, n)
	for i := range members {
		members[i] = fmt.Sprintf(format, i)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func read(dir, name string) string {
	data, err := os.ReadFile(filepath.Join(dir, name))
	check(err)
	return string(data)
}

// fixture returns a file of the repository.
func fixture(name string) string { return read(testenv.Root(), name) }
