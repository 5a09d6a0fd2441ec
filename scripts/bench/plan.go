//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// plan is a warm plan of 20 applied stacks, two at a time. Each peer has its own copy of them, with its own state.
func (b *bench) plan() {
	const stacks, resources = 20, `{"resource": {"random_pet": {"pet": {"count": 10}}}}`
	var names, entries []string
	for i := range stacks {
		names = append(names, fmt.Sprint("s", i))
		entries = append(entries, fmt.Sprintf(`"s%d": "stack.tf.json"`, i))
		b.folder(filepath.Join("plan-engine", names[i]), map[string]string{"main.tf.json": resources})
		b.folder(filepath.Join("plan-terragrunt", names[i]), map[string]string{"main.tf.json": resources, "terragrunt.hcl": ""})
	}
	ours := b.folder("plan-ours", map[string]string{
		"cdktf.json":    `{"stacks": {` + strings.Join(entries, ",") + `}}`,
		"stack.tf.json": resources,
	})
	tfsynth := func(args ...string) job {
		return job{dir: ours, args: append([]string{b.tfsynth, "--parallelism", "2"}, args...)}
	}
	engine := func(command string) job {
		return job{
			dir:  b.folder("plan-engine", nil),
			args: []string{"sh", "-c", "ls | xargs -P 2 -I @ terraform -chdir=@ " + command + " -input=false"},
		}
	}
	terragrunt := func(command string) job {
		args := []string{"terragrunt", "run", "--all", "--non-interactive", "--parallelism", "2", "--tf-path", "terraform", command}
		return job{dir: b.folder("plan-terragrunt", nil), args: args}
	}
	for _, setUp := range []job{tfsynth("apply", "--auto-approve"), engine("init"), engine("apply -auto-approve"), terragrunt("apply")} {
		b.once(setUp)
	}
	got := b.medians(2*b.runs+1, tfsynth("plan", "--detailed-exitcode"), engine("plan -detailed-exitcode"), terragrunt("plan"))
	row("Warm `plan` of 20 stacks, two at a time", got[0], "the engine alone", got[1], 1.05)
	row("The same", got[0], "`terragrunt run --all plan`", got[2], 0)
}
