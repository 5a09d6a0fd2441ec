//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// contents maps each file of the project to its bytes, leaving out the ledger's folder and unfinished lock files.
func contents(s *testenv.Sandbox) map[string]string {
	files := map[string]string{}
	s.Must(filepath.WalkDir(s.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".tfsynth" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() && !strings.Contains(entry.Name(), ".tfsynth-tmp") {
			name, _ := filepath.Rel(s.Dir, path)
			files[name] = s.Read(name)
		}
		return err
	}))
	return files
}

// waitFor polls a condition that another process brings about.
func waitFor(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// alternate is a project with two forms that differ in every kind of file, the locks included.
func alternate(t *testing.T, engine string) (s *testenv.Sandbox, use func(form int), want [2]map[string]string) {
	s = testenv.New(t, engine, "random 3.6.3", "random 3.9.0")
	use = func(form int) {
		var stacks []string
		for i := range 8 {
			stacks = append(stacks, fmt.Sprintf(`"s%d": "stack.tf.json"`, i))
		}
		s.Write("cdktf.json", fmt.Sprintf(`{"stacks": {%s, "keeps-old": "old.tf.json", "keeps-new": "new.tf.json"},
			"pinning": {"versions": %q}}`,
			strings.Join(stacks, ","), []string{"inline", "file"}[form]))
		pin := `{"terraform": {"required_providers": {"random": {"version": "%s"}}}%s}`
		s.Write("stack.tf.json", fmt.Sprintf(pin, []string{"3.6.3", "3.9.0"}[form],
			`, "module": {"m": {"source": "./mod"}}, "locals": {"a": "${file(\"${path.module}/data.txt\")}"}`))
		s.Write("old.tf.json", fmt.Sprintf(pin, "3.6.3", ""))
		s.Write("new.tf.json", fmt.Sprintf(pin, "3.9.0", ""))
		s.Write("mod/main.tf", fmt.Sprintf("# %d\n", form))
		s.Write("data.txt", strings.Repeat(strconv.Itoa(form), 200_000))
	}
	s.Write("cdktf.out/stacks/s3/mine.tf", "# mine\n")
	s.Write("cdktf.out/stacks/s3/errored.tfstate", "state\n")
	for _, form := range []int{0, 1, 0} {
		use(form)
		s.Run("tfsynth", "synth")
		want[form] = contents(s)
	}
	return s, use, want
}

func TestKillLeavesEveryFileWhole(t *testing.T) { killRuns(t, 40) }

func killRuns(t *testing.T, kills int) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		s, use, want := alternate(t, engine)
		random := rand.New(rand.NewPCG(3, 9))
		span, mixed := 30*time.Millisecond, 0
		for i := range kills {
			form := (i + 1) % 2
			use(form)
			cmd := s.Command("tfsynth", "synth")
			s.Must(cmd.Start())
			if i%2 == 0 {
				time.Sleep(time.Duration(random.Float64() * float64(span)))
			} else {
				// Timing alone would seldom hit the renames, so wait for the run to replace a seeded file.
				name := fmt.Sprintf("cdktf.out/stacks/s%d/%s", random.IntN(7),
					[]string{"cdk.tf.json", ".terraform.lock.hcl"}[random.IntN(2)])
				for deadline := time.Now().Add(time.Minute); s.Read(name) != want[form][name] && time.Now().Before(deadline); {
					time.Sleep(20 * time.Microsecond)
				}
			}
			_ = cmd.Process.Kill()
			_ = cmd.Wait()

			got, stale, fresh := contents(s), false, false
			for name, content := range got {
				if content != want[0][name] && content != want[1][name] || content == "" {
					t.Fatalf("kill %d left %s neither old nor new:\n%.300s", i, name, content)
				}
				if strings.HasPrefix(name, "cdktf.out") {
					stale, fresh = stale || content != want[form][name], fresh || content != want[1-form][name]
				}
			}
			for name := range want[0] {
				if want[1][name] != "" && got[name] == "" {
					t.Fatalf("kill %d lost %s", i, name)
				}
			}
			if stale && fresh {
				mixed++
			}
			// Now and then the next run wants the old form back.
			if i%5 == 0 {
				use(1 - form)
				s.Run("tfsynth", "synth")
				use(form)
			}
			start := time.Now()
			s.Run("tfsynth", "synth")
			span = (3*span + time.Since(start)) / 4
			if got := contents(s); fmt.Sprint(got) != fmt.Sprint(want[form]) {
				t.Fatalf("after kill %d, the next run left %d files, want %d", i, len(got), len(want[form]))
			}
		}
		if t.Logf("%d kills fell between two renames", mixed); mixed == 0 {
			t.Error("no kill fell between two renames, so nothing was shown")
		}
	})
}

func TestFailedWriteChangesNothing(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		s, use, want := alternate(t, engine)
		use(1)
		before := contents(s)
		out, err := s.Command("sh", "-c", "trap '' XFSZ; ulimit -f 100; exec tfsynth synth").CombinedOutput()
		if err == nil || !strings.Contains(string(out), "file too large; nothing was changed") {
			t.Fatalf("%v: %s", err, out)
		}
		if fmt.Sprint(contents(s)) != fmt.Sprint(before) {
			t.Error("files changed")
		}
		if s.Run("tfsynth", "synth"); fmt.Sprint(contents(s)) != fmt.Sprint(want[1]) {
			t.Error("the next run did not finish the job")
		}
	})
}

func TestRunsTakeTurns(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		s := testenv.New(t, engine, "random 3.9.0")
		s.Must(os.Mkdir(s.Path("plugins"), 0o777))
		s.Vars = append(s.Vars, "TF_PLUGIN_CACHE_DIR="+s.Path("plugins"))
		var commands []*exec.Cmd
		for i := range 6 {
			dir := "p" + strconv.Itoa(i%3)
			// The app fails if another run's app is under way in its project.
			s.Write(dir+"/cdktf.json", `{"app": "mkdir busy && sleep 0.2 && mkdir -p $CDKTF_OUTDIR/stacks/a && `+
				`cp a.json $CDKTF_OUTDIR/stacks/a/cdk.tf.json && rmdir busy"}`)
			s.Write(dir+"/a.json", `{"resource": {"random_pet": {"a": {}}}}`)
			commands = append(commands, s.Command("tfsynth", "-C", dir, "synth"))
		}
		outputs := make([]strings.Builder, len(commands))
		for i, cmd := range commands {
			cmd.Stderr = &outputs[i]
			s.Must(cmd.Start())
		}
		resolved := 0
		for i, cmd := range commands {
			if err := cmd.Wait(); err != nil {
				t.Errorf("run %d: %v\n%s", i, err, &outputs[i])
			}
			resolved += strings.Count(outputs[i].String(), "Resolving")
		}
		if resolved != 3 {
			t.Errorf("%d runs resolved, want one for each of the 3 projects", resolved)
		}
	})
}

func TestInterruptEndsChildrenAndCleansUp(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		s := testenv.New(t, engine)
		registry, err := s.StartRegistry()
		s.Must(err)
		defer registry.Close()
		s.Write("mod/main.tf", fmt.Sprintf("module \"m\" { source = \"%s/v1/acme/vpc/aws/versions?archive=zip\" }\n", registry.URL))
		s.Must(registry.Publish("acme/vpc/aws", "1.0.0", filepath.Join(s.Dir, "mod")))
		registry.Configure("", "stall") // which holds up the engine's download
		s.Write("a.tf.json", `{"module": {"m": {"source": "./mod"}}}`)
		pidFile := s.Path("pid")
		wrapper := s.Path(engine)
		s.Must(os.WriteFile(wrapper, fmt.Appendf(nil, "#!/bin/sh\necho $$ >%s\nexec %s \"$@\"\n", pidFile, testenv.Tool("bin", engine)),
			0o755))
		s.Vars = append(s.Vars, "SSL_CERT_FILE="+s.Certificate(), "TFSYNTH_ENGINE="+wrapper, "TF_REGISTRY_CLIENT_TIMEOUT=600")

		for config, started := range map[string]func() bool{
			`{"app": "sleep 600 & echo $! >` + pidFile + `.new; mv ` + pidFile + `.new ` + pidFile +
				`; wait"}`: func() bool { return exists(pidFile) },
			`{"stacks": {"a": "a.tf.json"}}`: func() bool { return registry.Listings() > 0 },
		} {
			s.Must(os.RemoveAll(pidFile))
			s.Write("cdktf.json", config)
			var stderr strings.Builder
			cmd := s.Command("tfsynth", "synth")
			cmd.Stderr = &stderr
			s.Must(cmd.Start())
			waitFor(t, "the child to start", started)
			s.Must(cmd.Process.Signal(os.Interrupt))
			if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), "error: interrupted") {
				t.Errorf("%s: %v\n%s", config, cmd.ProcessState, &stderr)
			}
			data, _ := os.ReadFile(pidFile)
			pid, err := strconv.Atoi(strings.TrimSpace(string(data)))
			s.Must(err)
			waitFor(t, "the child to end", func() bool {
				status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
				return syscall.Kill(pid, 0) != nil || strings.Contains(string(status), ") Z")
			})
			if left, _ := filepath.Glob(s.Path("cache", "runs", "*")); len(left) > 0 || exists(filepath.Join(s.Dir, "cdktf.out")) {
				t.Errorf("%s left files behind: %v", config, left)
			}
		}
	})
}
