//go:build unix

package main

import (
	"fmt"
)

// plan is a warm plan of 20 applied stacks, two at a time. Each peer has its own copy of them, with its own state.
func (b *bench) plan() {
	const stacks, resources = 20, `{"resource": {"random_pet": {"pet": {"count": 10}}}}`
	for i := range stacks {
		b.folder(fmt.Sprint("plan-engine/s", i), contents{"main.tf.json": resources})
		b.folder(fmt.Sprint("plan-terragrunt/s", i), contents{"main.tf.json": resources, "terragrunt.hcl": ""})
	}
	ours := b.folder("plan-ours", contents{
		"cdktf.json":    `{"stacks": ` + object(stacks, `"s%d": "stack.tf.json"`) + `}`,
		"stack.tf.json": resources,
	})
	tfsynth := func(verb, flag string) job { return b.tfsynth(ours, "--parallelism", "2", verb, flag) }
	engine := func(args string) job {
		return command(b.folder("plan-engine", nil), "sh", "-c", "ls | xargs -P 2 -I @ terraform -chdir=@ "+args+" -input=false")
	}
	terragrunt := func(verb string) job {
		return command(b.folder("plan-terragrunt", nil),
			"terragrunt", "run", "--all", "--non-interactive", "--parallelism", "2", "--tf-path", "terraform", verb)
	}
	for _, setUp := range []job{tfsynth("apply", "--auto-approve"), engine("init"), engine("apply -auto-approve"), terragrunt("apply")} {
		b.once(setUp)
	}
	got := b.medians(2*b.runs+1, tfsynth("plan", "--detailed-exitcode"), engine("plan -detailed-exitcode"), terragrunt("plan"))
	row("Warm `plan` of 20 stacks, two at a time", got[0], "the engine alone", got[1], 1.05)
	row("The same", got[0], "`terragrunt run --all plan`", got[2], 0)
}
