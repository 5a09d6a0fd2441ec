//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// files measures what must follow the size of the input: a large file, many references, and linked packages.
func (b *bench) files() {
	b.largeFile()
	b.growth("10,000 file references", b.references(10_000), b.references(1000))
	b.growth("a module with 3,000 linked packages", b.linkedPackages(3000), b.linkedPackages(300))
}

func (b *bench) largeFile() {
	dir := b.plainStack("large", `{"locals": {"sum": "${filemd5(\"large.bin\")}"}}`)
	b.folder("large", contents{"large.bin": ""})
	defer os.RemoveAll(dir)
	check(os.Truncate(filepath.Join(dir, "large.bin"), 2<<30))
	synth := b.tfsynth(dir, "synth")
	got := b.medians(b.slowRuns(), synth.without("cdktf.out"), synth, command(dir, "openssl", "sha256", "large.bin"))
	row("First `synth` with a 2 GiB file", got[0], "hashing it", got[2])
	row("Warm `synth` with it", got[1], "the same", got[2])
}

func (b *bench) references(n int) job {
	name := fmt.Sprint("references", n)
	for i := range n {
		b.folder(name, contents{fmt.Sprint("f", i): "text"})
	}
	locals := object(n, `"l%d": "${file(\"${path.module}/f%[1]d\")}"`)
	return b.tfsynth(b.plainStack(name, `{"locals": `+locals+`}`), "synth")
}

// linkedPackages links each package to the next two, as pnpm does with dependencies.
func (b *bench) linkedPackages(n int) job {
	name := fmt.Sprint("packages", n)
	b.folder(name+"/m", contents{"main.tf": "# empty\n"})
	for i := range n {
		folder := b.folder(fmt.Sprint(name, "/m/p", i), contents{"index.js": "text"})
		for next := i + 1; next < min(i+3, n); next++ {
			check(os.Symlink(fmt.Sprint("../p", next), filepath.Join(folder, fmt.Sprint("p", next))))
		}
	}
	return b.tfsynth(b.plainStack(name, `{"module": {"m": {"source": "./m"}}}`), "synth")
}
