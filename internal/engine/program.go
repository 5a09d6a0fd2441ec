package engine

import (
	"bytes"
	"cmp"
	"context"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/pinning"
)

// program is what is installed as the engine.
type program struct {
	Settings
	path    string
	tofu    bool
	missing error
	// indirect says that path is not the engine itself, but a version manager's shim or some other wrapper.
	indirect bool
	version  func() (pinning.Version, error)
}

func findProgram(ctx context.Context, s Settings) *program {
	p := &program{Settings: s}
	p.version = sync.OnceValues(func() (pinning.Version, error) { return p.askVersion(ctx) })
	choice := cmp.Or(s.Choice, s.Env.Get("TFSYNTH_ENGINE"), s.Env.Get("TERRAFORM_BINARY_NAME"))
	candidates := []string{choice}
	if choice == "" {
		candidates = []string{"terraform", "tofu"}
	}
	for _, name := range candidates {
		if path, err := exec.LookPath(name); err == nil {
			// A relative path would be resolved against each working folder.
			p.path, p.missing = filepath.Abs(path)
			p.identify(ctx)
			return p
		}
	}
	const fix = "install Terraform or OpenTofu, or name one with --engine terraform|tofu|PATH"
	if choice == "" {
		p.tofu = s.PreferTofu
		p.missing = diag.Errorf("", "no engine: neither terraform nor tofu is on PATH").WithFix(fix)
		return p
	}
	p.tofu = choice != "terraform" && (s.PreferTofu || strings.Contains(filepath.Base(choice), "tofu"))
	p.missing = diag.Errorf("", "the engine %q was not found, or is not executable", choice).WithFix(fix)
	return p
}

func (p *program) name() string {
	if p.tofu {
		return "tofu"
	}
	return "terraform"
}

// identify finds out what is installed at p.path. It trusts a binary over its name, since people install tofu as terraform.
func (p *program) identify(ctx context.Context) {
	name := builtFrom(p.path)
	if name == "" {
		// The engines' GitHub actions put this beside a wrapper that changes exit codes, and copies all output into the job's.
		extension := filepath.Ext(p.path)
		if behind, err := exec.LookPath(strings.TrimSuffix(p.path, extension) + "-bin" + extension); err == nil {
			p.path = behind
			name = builtFrom(behind)
		}
	}
	p.indirect = name == ""
	if p.indirect {
		name = filepath.Base(p.path)
	}
	if !strings.Contains(name, "tofu") && !strings.Contains(name, "terraform") {
		out, _ := p.capture(ctx, p.command(p.Project, helperEnv(p.Env), "version"))
		p.tofu = bytes.Contains(out, []byte("OpenTofu v"))
		return
	}
	p.tofu = strings.Contains(name, "tofu")
}

// builtFrom returns the Go module of an engine's binary, and "" for any other file.
func builtFrom(path string) string {
	info, err := buildinfo.ReadFile(path)
	if err != nil || !strings.HasSuffix(info.Main.Path, "/opentofu") && !strings.HasSuffix(info.Main.Path, "/terraform") {
		return ""
	}
	return info.Main.Path
}

func (p *program) fingerprint() string {
	info, err := os.Stat(p.path)
	if err != nil {
		return p.name()
	}
	fingerprint := p.path + info.ModTime().UTC().String()
	if p.indirect {
		version, _ := p.version()
		return fingerprint + version.String()
	}
	return fingerprint
}

// askVersion asks a binary once for all runs, and a shim once in each.
func (p *program) askVersion(ctx context.Context) (pinning.Version, error) {
	if p.indirect {
		return p.versionBy(ctx, p.command, p.Project)
	}
	remembered := filepath.Join(p.Cache, "engines", fsutil.Key(p.fingerprint()))
	data, _ := os.ReadFile(remembered)
	if version, err := pinning.ParseVersion(string(data)); err == nil {
		return version, nil
	}
	version, err := p.versionBy(ctx, p.command, p.Scratch)
	if err != nil {
		return version, err
	}
	return version, fsutil.Replace(remembered, []byte(version.String()), 0o644, false)
}

// starter prepares a command that works in dir.
type starter func(dir string, env map[string]string, args ...string) *exec.Cmd

func (p *program) versionBy(ctx context.Context, start starter, dir string) (pinning.Version, error) {
	var reply struct {
		Version pinning.Version `json:"terraform_version"`
	}
	out, err := p.capture(ctx, start(dir, helperEnv(p.Env), "version", "-json"))
	if err == nil && json.Unmarshal(jsonIn(out), &reply) != nil {
		err = fmt.Errorf("%s printed no version; check that it is Terraform 1.0 or later, or OpenTofu", p.path)
	}
	return reply.Version, err
}

// since reports whether the engine is at least the release of its kind that is given, as MAJOR.MINOR.
func (p *program) since(terraform, tofu string) (bool, error) {
	first := terraform
	if p.tofu {
		first = tofu
	}
	earliest, _ := pinning.ParseVersion(first + ".0-a")
	version, err := p.version()
	return version.Compare(earliest) >= 0, err
}

// starterFor starts in the project if a shim would choose another version in dir, which lies outside.
func (p *program) starterFor(ctx context.Context, dir string) (starter, error) {
	if !p.indirect || fsutil.Contains(p.Project, dir) {
		return p.command, nil
	}
	wanted, err := p.version()
	if err != nil {
		return nil, err
	}
	for _, start := range []starter{p.command, p.fromProject} {
		if got, err := p.versionBy(ctx, start, dir); err == nil && got == wanted {
			return start, nil
		}
	}
	return nil, diag.Errorf("", "%s is version %s in the project, but not in %s", p.name(), wanted, dir).
		WithFix("put the output folder inside the project, or name the engine's own binary with --engine")
}

// fromProject starts the engine in the project, and has it move to dir. tfenv and tofuenv would follow, unless they are told the version.
func (p *program) fromProject(dir string, env map[string]string, args ...string) *exec.Cmd {
	version, _ := p.version()
	env["TFENV_TERRAFORM_VERSION"] = version.String()
	env["TOFUENV_TOFU_VERSION"] = version.String()
	return p.command(p.Project, env, append([]string{"-chdir=" + dir}, args...)...)
}
