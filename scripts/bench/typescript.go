//go:build unix

package main

import (
	"os"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// typeScript is an app with 15 aws resources under ts-node, with type checks on.
func (b *bench) typeScript() {
	project := func(name string) string {
		dir := b.folder(name, contents{
			"cdktf.json": `{"language": "typescript", "app": "node_modules/.bin/ts-node main.ts",
				"sendCrashReports": false, "terraformProviders": ["aws"]}`,
			"tsconfig.json": fixture("testdata/typescript/project/tsconfig.json"),
			"main.ts":       fixture("scripts/bench/testdata/aws.ts"),
			"whole.ts":      fixture("scripts/bench/testdata/whole.ts"),
		})
		check(os.Symlink(testenv.Tool("typescript", "node_modules"), filepath.Join(dir, "node_modules")))
		return dir
	}
	ours := project("typescript-ours")
	theirs := project("typescript-theirs")
	cli := testenv.Tool("cdktf-cli", "node_modules", ".bin", "cdktf")
	get := b.tfsynth(ours, "get").cold(ownCache, ".terraform.lock.hcl", ".gen", "cdktf.out")
	got := b.medians(b.slowRuns(), get, b.engineAlone("aws", readSchema))
	row("Cold `get` of TypeScript bindings, aws", got[0], "`init` plus `providers schema`", got[1])
	memoryRow("Our own process in that", got[0].own)

	got = b.medians(b.slowRuns(), b.tfsynth(ours, "synth").cold(ownCache, ".gen", "cdktf.out"),
		command(theirs, "sh", "-c", `"$0" get && "$0" synth`, cli).with("CI=1").without(".gen", "cdktf.out"))
	row("Fresh clone to output, 15 aws resources under ts-node", got[0], "`cdktf get` plus `cdktf synth`", got[1])

	warm := b.tfsynth(ours, "synth")
	b.once(warm)
	got = b.medians(b.runs, warm, command(theirs, cli, "synth").with("CI=1"))
	row("Warm `synth` of that", got[0], "`cdktf synth`", got[1])

	const whole = "node_modules/.bin/ts-node whole.ts"
	peer := b.once(command(theirs, cli, "synth", "--app", whole).with("CI=1", "NODE_OPTIONS=--max-old-space-size=6000"))
	got = b.medians(b.slowRuns(), b.tfsynth(ours, "synth", "--app", whole))
	row("`synth` of an app that imports the whole aws index", got[0], "`cdktf synth`, once", peer)
}
