//go:build unix

package main

import (
	"fmt"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// python is an app with 15 google resources.
func (b *bench) python() {
	python := testenv.Tool("python", "bin", "python")
	project := func(name, provider string) string {
		return b.folder(name, contents{
			"cdktf.json": fmt.Sprintf(`{"language": "python", "app": "'%s' main.py", "codeMakerOutput": "imports",
				"sendCrashReports": false, "terraformProviders": [%q]}`, python, provider),
			"main.py": fixture("scripts/bench/testdata/google.py"),
		})
	}
	get := b.tfsynth(project("python-aws", "aws"), "get").cold(ownCache, ".terraform.lock.hcl", "imports")
	got := b.medians(b.slowRuns(), get, b.engineAlone("aws", readSchema))
	row("Cold `get` of Python bindings, aws", got[0], "`init` plus `providers schema`", got[1])
	memoryRow("Our own process in that", got[0].own)

	ours := project("python-ours", "google")
	theirs := project("python-theirs", "google")
	cli := testenv.Tool("cdktf-cli", "node_modules", ".bin", "cdktf")
	warm := b.tfsynth(ours, "synth")
	b.once(warm)
	peer := b.once(command(theirs, "sh", "-c", `"$0" get && "$0" synth`, cli).with("CI=1", "NODE_OPTIONS=--max-old-space-size=16000"))
	got = b.medians(b.slowRuns(), b.tfsynth(ours, "synth").cold(ownCache, "imports", "cdktf.out"))
	row("Fresh clone to output, 15 google resources in Python", got[0], "`cdktf get` plus `cdktf synth`, once", peer)

	b.once(warm)
	got = b.medians(b.runs, warm, command(theirs, cli, "synth").with("CI=1"), command(ours, python, "-c", "import cdktf"))
	row("Warm `synth` of that", got[0], "`cdktf synth`", got[1])
	row("The same", got[0], "`import cdktf` alone", got[2])
}
