//go:build unix

package main

import (
	"fmt"
	"strings"
)

// Each peer has its own copy of the stacks, with its own states. All are applied before anything is measured.
func (b *bench) plan() {
	b.warmPlan()
	b.oneEdit()
	b.changedChain()
}

const tenPets = `{"resource": {"random_pet": {"pet": {"count": 10}}}}`

// peers are the folders of the three.
type peers struct{ ours, engine, terragrunt string }

// estate writes and applies the stacks. Each is given its number, and how to spell the path of another's state.
func (b *bench) estate(name string, stacks int, stack func(i int, stateOf string) string, unit func(i int) contents) peers {
	p := peers{
		ours:       b.folder(name+"-ours", contents{"cdktf.json": `{"stacks": ` + object(stacks, `"s%02[1]d": "s%02[1]d.tf.json"`) + `}`}),
		engine:     b.folder(name+"-engine", nil),
		terragrunt: b.folder(name+"-terragrunt", nil),
	}
	for i := range stacks {
		b.folder(name+"-ours", contents{fmt.Sprintf("s%02d.tf.json", i): stack(i, "../../../terraform.s%02d.tfstate")})
		b.folder(fmt.Sprintf("%s-engine/s%02d", name, i), contents{"main.tf.json": stack(i, "../s%02d/terraform.tfstate")})
		b.folder(fmt.Sprintf("%s-terragrunt/s%02d", name, i), unit(i))
	}
	b.once(b.tfsynth(p.ours, "apply", "--auto-approve"))
	b.once(p.inEach(1, "init"))
	b.once(p.inEach(1, "apply -auto-approve"))
	b.once(p.runAll("apply"))
	return p
}

func (p peers) inEach(atOnce int, args string) job {
	return command(p.engine, "sh", "-c", fmt.Sprintf("ls | xargs -P %d -I @ terraform -chdir=@ %s -input=false", atOnce, args))
}

func (p peers) runAll(args ...string) job {
	start := []string{"terragrunt", "run", "--all", "--non-interactive", "--parallelism", "2", "--tf-path", "terraform"}
	return command(p.terragrunt, append(start, args...)...)
}

func (b *bench) independent(name string, stacks int) peers {
	stack := func(int, string) string { return tenPets }
	return b.estate(name, stacks, stack, func(int) contents { return contents{"main.tf.json": tenPets, "terragrunt.hcl": ""} })
}

func (b *bench) warmPlan() {
	p := b.independent("warm", 20)
	ours := b.tfsynth(p.ours, "plan", "--parallelism", "2", "--detailed-exitcode")
	got := b.medians(2*b.runs+1, ours, p.inEach(2, "plan -detailed-exitcode"), p.runAll("plan"))
	row("Warm `plan` of 20 stacks, two at a time", got[0], "the engine alone", got[1])
	row("`terragrunt run --all plan`, the same", got[2], "the same", got[1])
}

// oneEdit has Terragrunt find the edit by git, in a commit of its own.
func (b *bench) oneEdit() {
	p := b.independent("edit", 100)
	b.once(command(p.ours, "sh", "-c", b.program+" list --json >base.json"))
	b.folder("edit-terragrunt", contents{".gitignore": ".terra*\n*.tfstate*\n"})
	commit := func() {
		const script = "git init -q && git add . && git -c user.name=n -c user.email=n@example.test commit -qm edit"
		b.once(command(p.terragrunt, "sh", "-c", script))
	}
	commit()
	edited := strings.Replace(tenPets, "10", "11", 1)
	b.folder("edit-ours", contents{"s50.tf.json": edited})
	b.folder("edit-terragrunt/s50", contents{"main.tf.json": edited})
	commit()
	got := b.medians(2*b.runs+1, b.tfsynth(p.ours, "plan", "--changed-since", "base.json"), b.tfsynth(p.ours, "plan", "s50"),
		p.runAll("--filter", "[HEAD~1...HEAD]", "plan"))
	row("`plan --changed-since`, one edit among 100 stacks", got[0], "`plan` of that stack by name", got[1])
	row("`terragrunt run --all plan` with a filter by git, the same", got[2], "the same", got[1])
}

// link is a stack whose pets go by a text, and which hands on its first one's name.
const link = `{%s "resource": {"random_pet": {"pet": {"count": 10, "keepers": {"after": "%s"}}}},
"output": {"name": {"value": "${random_pet.pet[0].id}"}}}`

// changedChain replaces the first stack's pets, and so those of all. Only tfsynth's plan shows the latter.
func (b *bench) changedChain() {
	stack := func(i int, stateOf string) string {
		if i == 0 {
			return fmt.Sprintf(link, "", "one")
		}
		read := `"data": {"terraform_remote_state": {"up": {"backend": "local", "config": {"path": "` + stateOf + `"}}}},`
		return fmt.Sprintf(link, fmt.Sprintf(read, i-1), "${data.terraform_remote_state.up.outputs.name}")
	}
	unit := func(i int) contents {
		if i == 0 {
			return contents{"main.tf.json": stack(0, ""), "terragrunt.hcl": ""}
		}
		const needs = "dependency \"up\" {\n  config_path = \"../s%02d\"\n}\ninputs = { up = dependency.up.outputs.name }\n"
		main := fmt.Sprintf(link, `"variable": {"up": {}},`, "${var.up}")
		return contents{"main.tf.json": main, "terragrunt.hcl": fmt.Sprintf(needs, i-1)}
	}
	p := b.estate("chain", 10, stack, unit)
	edited := fmt.Sprintf(link, "", "two")
	b.folder("chain-ours", contents{"s00.tf.json": edited})
	b.folder("chain-engine/s00", contents{"main.tf.json": edited})
	b.folder("chain-terragrunt/s00", contents{"main.tf.json": edited})
	got := b.medians(2*b.runs+1, b.tfsynth(p.ours, "plan"), p.inEach(1, "plan"), p.runAll("plan"),
		b.tfsynth(p.ours, "plan", "--out", "plan.bin", "--report", "plan.md"))
	row("`plan` of a changed chain of 10 stacks", got[0], "the engine's 10 plans in turn", got[1])
	row("`terragrunt run --all plan`, the same", got[2], "the same", got[1])
	row("Our `plan` of it with `--out` and `--report`", got[3], "the same", got[1])
}
