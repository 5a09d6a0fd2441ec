//go:build unix

package main

import (
	"path/filepath"
	"runtime"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// launcher is what each way of installing adds to a command.
func (b *bench) launcher() {
	dir := b.plainStack("launcher", `{"resource": {"random_pet": {"a": {}}}}`)
	b.once(command(testenv.Root(), "scripts/dist.sh", runtime.GOOS+"/"+runtime.GOARCH).with("DIST=" + filepath.Join(dir, "dist")))
	b.once(command(dir, "sh", "-c", "echo '{}' >package.json && npm install --offline --no-audit ./dist/*.tgz"))
	pip := testenv.Tool("python", "bin", "pip")
	b.once(command(dir, pip, "install", "--no-index", "--find-links", "dist", "--target", "pip", "tfsynth"))
	binary := command(dir, "pip/bin/tfsynth", "synth")
	b.once(binary)
	got := b.medians(b.runs, binary, command(dir, "node_modules/.bin/tfsynth", "synth"), command(dir, "node", "-e", "0"),
		command(dir, "npx", "--no-install", "tfsynth", "synth"))
	row("Warm `synth` of one plain stack, through npm's launcher", got[1], "the binary, as the wheel installs it", got[0])
	row("The same", got[1], "starting Node", got[2])
	row("The same, through `npx`", got[3], "the launcher", got[1])
}
