//go:build unix

package main

// export compares an export with a warm synth, and with a tenth. The synth of an app that is already built is the hardest to keep up with.
func (b *bench) export() {
	dir := b.chain("export")
	synth := func(app string) job {
		return b.tfsynth(dir, "synth", "--app", app).sized(10_000, 1)
	}
	export := func(app string, n int) job {
		return b.tfsynth(dir, "export", "--app", app, "--to", "hcl").sized(n, 1).without("hcl")
	}
	const asUsual, built = "go run .", "./app"
	b.once(synth(asUsual))
	got := b.medians(2*b.runs+1, export(asUsual, 10_000), synth(asUsual), export(built, 10_000), synth(built))
	row("`export` of a Go app, 10,000 resources", got[0], "a warm `synth`", got[1])
	row("The same, with the app built beforehand", got[2], "its warm `synth`", got[3])
	row("`export`, 100,000 resources", b.medians(b.slowRuns(), export(built, 100_000))[0], "a tenth", got[2])
}
