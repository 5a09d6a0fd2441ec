package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// files measures what must follow the size of the input: a large file, many references, and linked packages.
func (b *bench) files() {
	b.largeFile()
	for _, work := range []struct {
		title string
		n     int
		build func(name string, n int) string
	}{{"10,000 file references", 10_000, b.references}, {"a module with 3,000 linked packages", 3000, b.linkedPackages}} {
		full := b.tfsynth(work.build(fmt.Sprint("files", work.n), work.n), "synth")
		tenth := b.tfsynth(work.build(fmt.Sprint("files-tenth", work.n), work.n/10), "synth")
		b.once(full)
		b.once(tenth)
		got := b.medians(b.runs, full, tenth)
		row("Warm `synth`, "+work.title, got[0], "a tenth", got[1], 12)
	}
}

const plainProject = `{"stacks": {"web": "web.tf.json"}}`

func (b *bench) largeFile() {
	dir := b.folder("large", map[string]string{
		"cdktf.json": plainProject, "web.tf.json": `{"locals": {"sum": "${filemd5(\"large.bin\")}"}}`, "large.bin": "",
	})
	defer os.RemoveAll(dir)
	check(os.Truncate(filepath.Join(dir, "large.bin"), 2<<30))
	synth := b.tfsynth(dir, "synth")
	got := b.medians(b.slowRuns(), synth.without("cdktf.out"), synth, command(dir, "openssl", "sha256", "large.bin"))
	row("First `synth` with a 2 GiB file", got[0], "hashing it", got[2], 0)
	row("Warm `synth` with it", got[1], "the same", got[2], 0)
	memoryRow("Memory in those", max(got[0].peak, got[1].peak), 100)
}

func (b *bench) references(name string, n int) string {
	files := map[string]string{"cdktf.json": plainProject}
	locals := make([]string, n)
	for i := range n {
		files[fmt.Sprint("f", i)] = "text"
		locals[i] = fmt.Sprintf(`"l%d": "${file(\"${path.module}/f%[1]d\")}"`, i)
	}
	files["web.tf.json"] = `{"locals": {` + strings.Join(locals, ",") + `}}`
	return b.folder(name, files)
}

// linkedPackages links each package to the next two, as pnpm does with dependencies.
func (b *bench) linkedPackages(name string, n int) string {
	dir := b.folder(name, map[string]string{"cdktf.json": plainProject, "web.tf.json": `{"module": {"m": {"source": "./m"}}}`})
	b.folder(name+"/m", map[string]string{"main.tf": "# empty\n"})
	for i := range n {
		folder := b.folder(fmt.Sprint(name, "/m/p", i), map[string]string{"index.js": "text"})
		for next := i + 1; next < min(i+3, n); next++ {
			check(os.Symlink(fmt.Sprint("../p", next), filepath.Join(folder, fmt.Sprint("p", next))))
		}
	}
	return dir
}
