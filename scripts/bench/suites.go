//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// node is a warm synth of an unchanged CDKTF app.
func (b *bench) node() {
	files := contents{
		"cdktf.json": fixture("testdata/cdktf-apps/scale/cdktf.json"),
		"main.js":    fixture("testdata/cdktf-apps/scale/main.js"),
	}
	ours := b.folder("node-ours", files)
	theirs := b.folder("node-theirs", files)
	for _, n := range []int{10, 1000, 10000} {
		synth := b.tfsynth(ours, "synth").sized(n, 1)
		b.once(synth)
		got := b.medians(2*b.runs+1, synth, command(theirs, "node", "main.js").sized(n, 1))
		row(fmt.Sprint("Warm `synth` of `scale`, N = ", n), got[0], "`node main.js`", got[1])
		for _, peer := range []string{"cdktf", "cdktn"} {
			cli := testenv.Tool(peer+"-cli", "node_modules", peer+"-cli", "bundle", "bin", peer)
			times := b.medians(b.slowRuns(), command(theirs, "node", cli, "synth").sized(n, 1))
			row("`"+peer+" synth`, the same", times[0], "the same", got[1])
		}
	}
}

// goProject is a new project with a main.go of our choosing, built as ./app.
func (b *bench) goProject(name, provider, source string) string {
	dir := b.folder(name, nil)
	b.once(b.tfsynth(dir, "init", "--module", "example.com/bench"))
	check(os.RemoveAll(filepath.Join(dir, "main_test.go")))
	return b.folder(name, contents{
		"main.go":    source,
		"cdktf.json": fmt.Sprintf(`{"app": "./app", "terraformProviders": [%q]}`, provider),
	})
}

func buildApp(dir string) job { return command(dir, "go", "build", "-o", "app", ".") }

func (b *bench) chain(name string) string {
	dir := b.goProject(name, "random", fixture("scripts/bench/testdata/ours/main.go"))
	b.once(b.tfsynth(dir, "get"))
	b.once(buildApp(dir))
	return dir
}

// library compares one program on our library and on CDKTF's.
func (b *bench) library() {
	ours := b.chain("library")
	theirs := b.folder("cdktf-go", nil)
	check(os.CopyFS(theirs, os.DirFS(filepath.Join(testenv.Root(), "scripts/bench/testdata/cdktfgo"))))
	b.once(buildApp(theirs).with("GOPROXY=" + b.proxy))
	alone := func(dir string, n int) job {
		return command(dir, filepath.Join(dir, "app")).sized(n, 1).with("CDKTF_OUTDIR=" + filepath.Join(dir, "raw"))
	}
	synth := b.tfsynth(ours, "synth").sized(10_000, 1)
	b.once(synth)
	peer := b.medians(b.slowRuns(), alone(theirs, 10_000))[0]
	got := b.medians(b.runs, alone(ours, 10_000), alone(ours, 100_000), synth)
	row("Go library alone, 10,000 resources", got[0], "CDKTF's Go library", peer)
	row("Go library alone, 100,000 resources", got[1], "10,000", got[0])
	row("Warm `synth` of that Go app, 10,000 resources", got[2], "CDKTF's Go library", peer)

	// The app stays built, so that only the checker sees the edit.
	edited := synth
	edited.before = func() {
		b.folder("library", contents{"edit.go": fmt.Sprintf("package main\n\nconst edited = %d\n", time.Now().UnixNano())})
	}
	got = b.medians(b.runs, edited, synth)
	row("The same after an edit, with the check of references", got[0], "unchanged", got[1])
}

// scale compares warm runs with a tenth of their work.
func (b *bench) scale() {
	synth := func(resources, stacks, overrides int) job {
		name := fmt.Sprintf("scale-%d-%d-%d", resources, stacks, overrides)
		dir := b.chain(name)
		var entries []string
		for i := range overrides {
			entries = append(entries, fmt.Sprintf(`"resource.random_pet.pet%d.keepers.extra": "x"`, 2*i))
		}
		b.folder(name, contents{"tfsynth.overrides.json": `{"*": {` + strings.Join(entries, ",\n") + `}}`})
		return b.tfsynth(dir, "synth").sized(resources, stacks)
	}
	b.growth("100,000 resources", synth(100_000, 1, 0), synth(10_000, 1, 0))
	b.growth("500 stacks of 20 resources", synth(20, 500, 0), synth(20, 50, 0))
	b.growth("5,000 overrides on 10,000 resources", synth(10_000, 1, 5000), synth(1000, 1, 500))
}

// engineAlone is a folder in which the engine does its part without us.
func (b *bench) engineAlone(provider, script string) job {
	dir := b.folder("alone-"+provider, contents{"main.tf": fmt.Sprintf("provider %q {}", provider)})
	return command(dir, "sh", "-c", script).without(".terraform", ".terraform.lock.hcl")
}

// cold is a first synth of 50 stacks, with no lock, no output and no cache.
func (b *bench) cold() {
	node := b.folder("cold-node", contents{
		"cdktf.json": `{"app": "node main.js"}`,
		"main.js":    fixture("scripts/bench/testdata/stacks.js"),
	})
	b.coldSynth("CDKTF app", node, "node", "main.js")
	built := b.chain("cold-go")
	b.coldSynth("built Go app", built, filepath.Join(built, "app"))
}

func (b *bench) coldSynth(title, dir string, app ...string) {
	got := b.medians(2*b.runs+1,
		b.tfsynth(dir, "synth").sized(10, 50).cold(ownCache, "cdktf.out", ".terraform.lock.hcl"),
		b.engineAlone("random", "exec terraform init -backend=false"),
		command(dir, app...).sized(10, 50).with("CDKTF_OUTDIR=.raw").without(".raw"))
	both := sample{wall: got[1].wall + got[2].wall, peak: max(got[1].peak, got[2].peak)}
	row("Cold `synth` of 50 stacks, "+title, got[0], "`init` plus the app", both)
}

const oneResource = `package main

import (
	"github.com/tfsynth/tfsynth/tf"

	resource "example.com/bench/generated/%s"
)

func main() {
	app := tf.NewApp()
	resource.New(app.Stack("main"), "main", resource.Args{})
	app.Main()
}
`

// get generates bindings with no lock and no cache.
func (b *bench) get() {
	for _, use := range []string{"google/google_storage_bucket", "aws/aws_vpc"} {
		provider := filepath.Dir(use)
		dir := b.goProject("get-"+provider, provider, fmt.Sprintf(oneResource, use))
		get := b.tfsynth(dir, "get").cold(ownCache, "generated", ".terraform.lock.hcl")
		all := b.tfsynth(dir, "get", "--all").cold(ownCache, "generated", ".terraform.lock.hcl")
		got := b.medians(b.slowRuns(), get, all, b.engineAlone(provider, readSchema))
		row("Cold `get`, "+provider, got[0], "`init` plus `providers schema`", got[2])
		row("Cold `get --all`, "+provider, got[1], "the same", got[2])
		memoryRow("Our own process in those", max(got[0].own, got[1].own))
	}
}

// build compiles with an empty build cache.
func (b *bench) build() {
	ours := b.goProject("build", "aws", fmt.Sprintf(oneResource, "aws/aws_vpc"))
	b.once(b.tfsynth(ours, "get"))
	empty := b.folder("empty", contents{
		"go.mod":  "module empty\n",
		"main.go": "package main\n\nimport _ \"encoding/json\"\n\nfunc main() {}\n",
	})
	got := b.medians(b.slowRuns(), buildApp(ours).cold("GOCACHE", "app"), buildApp(empty).cold("GOCACHE", "app"))
	row("Cold build with one aws resource", got[0], "a program that imports `encoding/json`", got[1])
}

// readSchema is the least that the engine must do before bindings can be made.
const readSchema = "terraform init && terraform providers schema -json >schema.json"
