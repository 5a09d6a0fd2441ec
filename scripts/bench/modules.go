//go:build unix

package main

import (
	"fmt"
	"strings"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// modules plans 20 stacks that call one registry module of 300 files, on a fresh clone with an empty cache, and then warm.
func (b *bench) modules() {
	const stacks = 20
	home := testenv.Home(b.folder("home", nil))
	registry, err := home.StartRegistry()
	check(err)
	defer registry.Close()
	files := contents{"main.tf": `resource "terraform_data" "x" {}`}
	for i := range 299 {
		files[fmt.Sprint("page", i, ".md")] = strings.Repeat(fmt.Sprintln("line of page", i), 500)
	}
	check(registry.Publish("acme/vpc/aws", "1.0.0", b.folder("module", files)))
	const call = `{"module": {"vpc": {"source": "acme/vpc/aws", "version": "~> 1.0"}}}`
	project := `{"stacks": ` + object(stacks, `"s%02d": "s.tf.json"`) + `}`
	p := peers{
		ours:   b.folder("modules-ours", contents{"cdktf.json": project, "s.tf.json": call}),
		engine: b.folder("modules-engine", nil),
	}
	var initialised []string
	for i := range stacks {
		b.folder(fmt.Sprintf("modules-engine/s%02d", i), contents{"main.tf.json": call})
		initialised = append(initialised, fmt.Sprintf("s%02d/.terraform", i))
	}
	trust := "SSL_CERT_FILE=" + home.Certificate()
	b.once(b.tfsynth(p.ours, "synth").with(trust))
	warm := b.tfsynth(p.ours, "plan", "--frozen", "--parallelism", "2").with(trust)
	cold := warm.cold(ownCache, "cdktf.out")
	const initAndPlan = "ls | xargs -P 2 -I @ sh -c 'terraform -chdir=@ init -input=false && terraform -chdir=@ plan -input=false'"
	alone := command(p.engine, "sh", "-c", initAndPlan).with(trust).without(initialised...)
	downloadsOf := func(j job) int {
		registry.Downloads()
		b.once(j)
		return registry.Downloads()
	}
	fmt.Printf("| Downloads in a cold `plan` of 20 stacks that call one module | %d | the engine alone: %d | |\n",
		downloadsOf(cold), downloadsOf(alone))
	got := b.medians(b.runs, cold, alone)
	row("That `plan`, two at a time", got[0], "the engine's `init` and `plan`", got[1])
	b.once(warm)
	got = b.medians(2*b.runs+1, warm, p.inEach(2, "plan"))
	row("The same, warm, with each copy checked against its hash", got[0], "the engine's `plan`", got[1])
}
