//go:build long

package history_test

import (
	"encoding/json"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/pinning"
)

// release is a real one of an engine, with a home of its own.
type release struct {
	*testenv.Sandbox
	program string
	version pinning.Version
}

func eachRelease(t *testing.T, test func(t *testing.T, r release)) {
	programs, _ := filepath.Glob(testenv.Tool("bin", "t*-[0-9]*"))
	if len(programs) < 10 {
		t.Fatalf("the old releases are missing: there are only %v; run scripts/toolchain.sh long", programs)
	}
	for _, name := range []string{"terraform", "terraform-old", "tofu"} {
		programs = append(programs, testenv.Tool("bin", name))
	}
	for _, program := range programs {
		t.Run(filepath.Base(program), func(t *testing.T) {
			t.Parallel()
			engine, _, _ := strings.Cut(filepath.Base(program), "-")
			s := testenv.New(t, engine, "null 3.2.4", "random 3.7.2", "local 2.6.1", "time 0.13.1", "aws 6.46.0")
			s.Must(s.PublishAs("acme/other", "1.0.0", "", "random", "3.7.2"))
			s.Vars = append(s.Vars, "CHECKPOINT_DISABLE=1")
			version, err := pinning.ParseVersion(strings.Fields(s.Run(program, "version"))[1])
			s.Must(err)
			test(t, release{Sandbox: s, program: program, version: version})
		})
	}
}

func (r release) has(since grammar.Since) bool {
	text := since.Terraform
	if r.Engine == "tofu" {
		text = since.OpenTofu
	}
	first, err := pinning.ParseVersion(text)
	return err == nil && first.Compare(r.version) <= 0
}

// says returns the output of the first of some commands that fails, or else of the last.
func (r release) says(dir string, commands ...[]string) (said string, hasFailed bool) {
	for _, args := range commands {
		cmd := r.Command(r.program, append(args, "-no-color")...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if said = strings.Join(strings.Fields(string(out)), " "); err != nil {
			return said, true
		}
	}
	return said, false
}

// initCommand keeps it from looking for providers on the internet.
func (r release) initCommand() []string {
	dirs := []string{r.Path("mirror")}
	if strings.HasPrefix(r.version.String(), "0.12.") {
		dirs, _ = filepath.Glob(r.Path("mirror", "registry.terraform.io", "hashicorp", "*", "*", "*"))
	}
	args := []string{"init", "-input=false"}
	for _, dir := range dirs {
		args = append(args, "-plugin-dir="+dir)
	}
	return args
}

func (r release) refusalOf(sample string) string {
	commands := [][]string{r.initCommand(), {"validate"}}
	first, _, _ := strings.Cut(sample, "\n")
	shown, isPlanned := strings.CutPrefix(first, "# Planned:")
	if isPlanned {
		commands = append(commands, []string{"plan", "-input=false"})
	}
	said, hasFailed := r.says(filesOf(sample).Write(r.T, r.T.TempDir()), commands...)
	isOnlyForUnheardOf := strings.Contains(said, `argument named "unheard_of"`) && strings.Count(said, "Error: Unsupported") == 1
	if isOnlyForUnheardOf || !hasFailed && (!isPlanned || strings.Contains(said, strings.TrimSpace(shown))) {
		return ""
	}
	return said
}

func TestLongEachReleaseHasWhatTheTableSays(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		registry, err := r.StartRegistry()
		r.Must(err)
		defer registry.Close()
		r.Must(registry.Publish("acme/child/any", "1.0.0", stagetest.Files{"main.tf": ""}.Write(t, t.TempDir())))
		r.Vars = append(r.Vars, "SSL_CERT_FILE="+r.Certificate())
		for part, sample := range samples(t) {
			if part == "removed" && r.Engine == "terraform" {
				continue // which wants the lifecycle block of the next sample
			}
			want := true
			for _, u := range usesIn(t, filesOf(sample)) {
				want = want && r.has(u.Since)
			}
			if refusal := r.refusalOf(sample); (refusal == "") != want {
				t.Errorf("%s: by the table %s has it: %v; it says %.600q", part, r.version, want, refusal)
			}
		}
	})
}

func TestLongEachReleaseHasTheFunctionsThatTheTableSays(t *testing.T) {
	functions := map[string]any{}
	for _, engine := range []string{"terraform", "tofu"} {
		out, err := exec.Command(testenv.Tool("bin", engine), "metadata", "functions", "-json").Output()
		listed := struct {
			All *map[string]any `json:"function_signatures"`
		}{&functions}
		if err != nil || json.Unmarshal(out[strings.IndexByte(string(out), '{'):], &listed) != nil {
			t.Fatalf("%s lists no functions: %v", engine, err)
		}
	}
	// The first two are gone but for their error, and the third is the console's.
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(functions)), func(name string) bool {
		return strings.Contains(name, "::") || slices.Contains([]string{"list", "map", "type"}, name)
	})
	eachRelease(t, func(t *testing.T, r release) {
		var calls string
		for _, name := range names {
			calls += "output \"" + name + "\" { value = " + name + "() }\n"
		}
		said, _ := r.says(stagetest.Files{"main.tf": calls}.Write(t, t.TempDir()), []string{"validate"})
		for _, name := range names {
			since, isLate := grammar.History[name+"()"]
			if has := !strings.Contains(said, `no function named "`+name+`"`); has != (!isLate || r.has(since)) {
				t.Errorf("%s has %s: %v, and the table says %v", r.version, name, has, since)
			}
		}
	})
}
