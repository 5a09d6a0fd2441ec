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

	"github.com/tfsynth/tfsynth/internal/testenv"
)

type bench struct {
	work, tfsynth string
	proxy         string // the developer's own GOPROXY, for CDKTF's Go library
	home          testenv.Home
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
	own := make(chan int64)
	stop := make(chan struct{})
	go func() {
		var kib int64
		for {
			select {
			case <-stop:
				own <- kib >> 10
				return
			case <-time.After(20 * time.Millisecond):
				status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
				if m := highWater.FindSubmatch(status); m != nil {
					kib, _ = strconv.ParseInt(string(m[1]), 10, 64)
				}
			}
		}
	}()
	err := cmd.Wait()
	s := sample{wall: time.Since(start)}
	close(stop)
	if err != nil {
		log.Fatalf("%s in %s: %v\n%s", j.args, j.dir, err, &output)
	}
	s.own = <-own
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

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

// row compares a sample with a base. A limit of 0 is no target.
func row(work string, measured sample, against string, base sample, limit float64) {
	ratio := measured.wall.Seconds() / base.wall.Seconds()
	target := ""
	if limit > 0 {
		target = fmt.Sprintf("at most %g: %s", limit, verdict(ratio <= limit))
	}
	fmt.Printf("| %s | %s | %s: %s | %.3g | %s |\n", work, measured, against, base, ratio, target)
}

func limitRow(work string, measured sample, limit time.Duration) {
	fmt.Printf("| %s | %s | | | under %s: %s |\n", work, measured, limit, verdict(measured.wall < limit))
}

func limitsRow(work string, measured sample, limit time.Duration, mib int64) {
	met := measured.wall < limit && measured.peak < mib
	fmt.Printf("| %s | %s | | | under %s and %d MiB: %s |\n", work, measured, limit, mib, verdict(met))
}

func memoryRow(work string, mib, limit int64) {
	fmt.Printf("| %s | %d MiB | | | at most %d MiB: %s |\n", work, mib, limit, verdict(mib <= limit))
}

// folder makes a project from files, by name.
func (b *bench) folder(name string, files map[string]string) string {
	dir := filepath.Join(b.work, name)
	check(os.MkdirAll(dir, 0o777))
	for file, content := range files {
		check(os.WriteFile(filepath.Join(dir, file), []byte(content), 0o666))
	}
	return dir
}

func read(path ...string) string {
	data, err := os.ReadFile(filepath.Join(testenv.Root(), filepath.Join(path...)))
	check(err)
	return string(data)
}

func remover(dir string, names ...string) func() {
	return func() {
		for _, name := range names {
			check(os.RemoveAll(filepath.Join(dir, name)))
		}
	}
}
