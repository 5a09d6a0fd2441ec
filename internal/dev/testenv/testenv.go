// Package testenv gives tests real engines and providers, cut off from the network and from the developer's own settings.
package testenv

import (
	"cmp"
	"flag"
	"fmt"
	"hash/crc32"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Engines are the names that every engine test runs with.
var Engines = []string{"terraform", "tofu"}

const platform = runtime.GOOS + "_" + runtime.GOARCH

// Root is the repository's folder.
var Root = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	return fsutil.Above(dir, "scripts/toolchain.sh", os.Stat)
})

// Tool is a path inside the folder that scripts/toolchain.sh prepares.
func Tool(path ...string) string { return filepath.Join(Root(), ".toolchain", filepath.Join(path...)) }

func goEnv(name string) func() string {
	return sync.OnceValue(func() string {
		out, _ := exec.Command("go", "env", name).Output()
		return strings.TrimSpace(string(out))
	})
}

var (
	goCache    = goEnv("GOCACHE")
	goModCache = goEnv("GOMODCACHE")
)

// Home is a folder that holds a test's mirror, CLI configuration and cache.
type Home string

// Env creates the home, and returns the variables that make an engine and tfsynth use it.
func (h Home) Env(engine string) ([]string, error) {
	if _, err := os.Stat(Tool("bin", engine)); err != nil {
		return nil, fmt.Errorf("run `make test`, which installs the engines and providers: %w", err)
	}
	if err := os.MkdirAll(h.Path("mirror"), 0o777); err != nil {
		return nil, err
	}
	const config = "disable_checkpoint = true\nprovider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n"
	if err := os.WriteFile(h.Path("cli.tfrc"), fmt.Appendf(nil, config, h.Path("mirror")), 0o666); err != nil {
		return nil, err
	}
	return []string{
		"HOME=" + string(h), "TF_CLI_CONFIG_FILE=" + h.Path("cli.tfrc"), "TFSYNTH_CACHE_DIR=" + h.Path("cache"), "TFSYNTH_ENGINE=" + engine,
		"CHECKPOINT_DISABLE=1", "AWS_EC2_METADATA_DISABLED=true", "NO_COLOR=1", "NODE_PATH=" + Tool("node", "node_modules"),
		"GOCACHE=" + goCache(), "GOMODCACHE=" + goModCache(), "GOPROXY=off", "GOFLAGS=-buildvcs=false -trimpath", "GOTOOLCHAIN=local",
		"CGO_ENABLED=0", "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.test",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.test",
	}, nil
}

// TestEnv is Env with less work for each of the many short processes: no handshake with a provider over its local socket,
// and fewer collections. Benchmarks and the long tests keep what users have.
func (h Home) TestEnv(engine string) ([]string, error) {
	vars, err := h.Env(engine)
	if isLong {
		return vars, err
	}
	return append(vars, "TF_DISABLE_PLUGIN_TLS=1", "GOGC=400", "GOMEMLIMIT=2GiB"), err
}

// Path is a path inside the home.
func (h Home) Path(path ...string) string { return filepath.Join(string(h), filepath.Join(path...)) }

// Publish makes a real release of a hashicorp provider appear in the mirror.
func (h Home) Publish(providerType, version string) error {
	return h.PublishAs("hashicorp/"+providerType, version, platform, providerType, version)
}

// PublishAs makes a real release appear under another address, version or platform.
func (h Home) PublishAs(source, version, forPlatform, realType, realVersion string) error {
	binaries, _ := filepath.Glob(Tool("mirror", addr.TerraformHost, "hashicorp", realType, realVersion, platform, "terraform-provider-*"))
	if len(binaries) == 0 {
		return fmt.Errorf("%s %s is not in the toolchain; add it to scripts/toolchain.sh", realType, realVersion)
	}
	for _, host := range []string{addr.TerraformHost, addr.TofuHost} {
		dir := h.Path("mirror", host, source, version, cmp.Or(forPlatform, platform))
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		name := filepath.Join(dir, "terraform-provider-"+filepath.Base(source)+"_v"+version)
		if os.Link(binaries[0], name) != nil {
			if err := os.Symlink(binaries[0], name); err != nil {
				return err
			}
		}
	}
	return nil
}

// Sandbox is a home and a project folder for a Go test.
type Sandbox struct {
	Home
	T      testing.TB
	Dir    string
	Engine string
	Vars   []string
}

// NeedsTools leaves a test out of `make quick`, which is the only run with -short.
func NeedsTools(t testing.TB) {
	if testing.Short() {
		t.Skip("needs the toolchain")
	}
}

// New makes a sandbox whose mirror has the given releases, each as "TYPE VERSION".
func New(t testing.TB, engine string, releases ...string) *Sandbox {
	t.Helper()
	NeedsTools(t)
	base, err := filepath.EvalSymlinks(t.TempDir())
	s := &Sandbox{Home: Home(filepath.Join(base, "home")), T: t, Dir: filepath.Join(base, "project"), Engine: engine}
	s.Must(err)
	s.Vars, err = s.TestEnv(engine)
	s.Must(err)
	s.Must(os.Mkdir(s.Dir, 0o777))
	s.AddToPath()
	for _, release := range releases {
		providerType, version, _ := strings.Cut(release, " ")
		s.Must(s.Publish(providerType, version))
	}
	return s
}

// AddToPath puts some folders before the toolchain's, which comes before the machine's.
func (s *Sandbox) AddToPath(folders ...string) {
	s.Vars = append(s.Vars, "PATH="+strings.Join(append(folders, Tool("bin"), os.Getenv("PATH")), string(filepath.ListSeparator)))
}

// EachEngine runs a test with both engines, side by side.
func EachEngine(t *testing.T, test func(t *testing.T, engine string)) {
	NeedsTools(t)
	t.Parallel()
	for _, engine := range Engines {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			test(t, engine)
		})
	}
}

// TakesTurn reports whether an engine runs a test in which it does no more than give versions and schemas.
// The engines share those by name, to keep CI short. In the long tests both run all.
func TakesTurn(engine, name string) bool {
	return isLong || engine == Engines[crc32.ChecksumIEEE([]byte(name))%uint32(len(Engines))]
}

// Must ends the test on an error.
func (s *Sandbox) Must(err error) {
	s.T.Helper()
	must(s.T, err)
}

// Write puts a file in the project.
func (s *Sandbox) Write(name, content string) {
	s.T.Helper()
	path := filepath.Join(s.Dir, name)
	s.Must(os.MkdirAll(filepath.Dir(path), 0o777))
	s.Must(os.WriteFile(path, []byte(content), 0o666))
}

// Read returns a file of the project.
func (s *Sandbox) Read(name string) string {
	s.T.Helper()
	data, err := os.ReadFile(filepath.Join(s.Dir, name))
	s.Must(err)
	return string(data)
}

// Command prepares a program to run in the project, preferring the toolchain's.
func (s *Sandbox) Command(name string, args ...string) *exec.Cmd {
	if path, err := exec.LookPath(Tool("bin", name)); err == nil {
		name = path
	}
	cmd := exec.Command(name, args...)
	cmd.Dir = s.Dir
	cmd.Env = s.Vars
	detach(cmd)
	return cmd
}

// Run runs a program that must succeed, and returns its standard output.
func (s *Sandbox) Run(name string, args ...string) string {
	s.T.Helper()
	var stderr strings.Builder
	cmd := s.Command(name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		s.T.Fatalf("%s %s: %v\n%s%s", name, strings.Join(args, " "), err, out, &stderr)
	}
	return string(out)
}

// GoModule makes the project a Go module that uses this repository's library.
func (s *Sandbox) GoModule(path string) {
	s.T.Helper()
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(Root(), "examples", name))
		s.Must(err)
		s.Write(name, strings.NewReplacer("example.com/examples", path, "=> ../", fmt.Sprintf("=> %q", Root())).Replace(string(data)))
	}
}

// MainWithBinary runs a package's tests with a fresh build of tfsynth first on PATH.
func MainWithBinary(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		os.Exit(m.Run())
	}
	dir, err := os.MkdirTemp("", "tfsynth-test")
	if err != nil {
		log.Fatal(err)
	}
	if out, err := exec.Command("go", "build", "-C", Root(), "-o", dir, "./cmd/tfsynth").CombinedOutput(); err != nil {
		log.Fatalf("building tfsynth: %v\n%s", err, out)
	}
	_ = os.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	code := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(code)
}
