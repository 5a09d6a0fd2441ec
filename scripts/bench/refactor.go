//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

func (b *bench) refactor() {
	b.refactorRoot("refactor", 10)
	b.refactorRoot("refactor-all", 1)
	b.refactorModule("in a group", "group_r")
	b.refactorModule("with nothing to tell them apart", "s")
}

// refactorModule renames all of a module's 10,000 look-alikes, which synth compares with its last output.
func (b *bench) refactorModule(how, prefix string) {
	declare := func(names string) string {
		resources := object(10_000, `"`+names+`%d": {"input": "x"}`)
		return b.plainStack("module-"+prefix, `{"resource": {"terraform_data": `+resources+`}}`)
	}
	synth := b.tfsynth(declare("r"), "synth", "--module-mode")
	b.once(synth)
	declare(prefix)
	got := b.once(synth)
	read(synth.dir, "cdktf.out/.tfsynth/moves.json") // which must have been written
	loneRow("`synth` of a module whose 10,000 look-alikes have all moved, "+how, got)
}

// refactorRoot wraps one in every so many of 10,000 applied resources in a group. All have the same arguments, so only their names
// tell them apart. Applying those would take many minutes, so the state is written directly.
func (b *bench) refactorRoot(folder string, every int) {
	var declared, held []string
	for i := range 10_000 {
		name := fmt.Sprint("r", i)
		held = append(held, fmt.Sprintf(`{"mode": "managed", "type": "terraform_data", "name": %q,
			"provider": "provider[\"terraform.io/builtin/terraform\"]",
			"instances": [{"schema_version": 0, "attributes": {"id": %[1]q}}]}`, name))
		if i%every == 0 {
			name = "group_" + name
		}
		declared = append(declared, fmt.Sprintf("%q: {}", name))
	}
	const state = `{"version": 4, "terraform_version": "1.5.0", "serial": 1, "lineage": "bench", "resources": [%s]}`
	dir := b.plainStack(folder, `{"resource": {"terraform_data": {`+strings.Join(declared, ",")+`}}}`)
	b.folder(folder, contents{"terraform.web.tfstate": fmt.Sprintf(state, strings.Join(held, ","))})
	b.once(b.tfsynth(dir, "exec", "web", "--", "version"))
	// The engine's time varies by more than ours amounts to, so a wrapper measures it in the same run.
	b.folder(folder, contents{"timed": fmt.Sprintf(timedEngine, filepath.Join(dir, "times"))})
	check(os.Chmod(filepath.Join(dir, "timed"), 0o755))
	got := b.once(b.tfsynth(dir, "refactor", "--auto-approve", "--engine", filepath.Join(dir, "timed")))
	for word := range strings.FieldsSeq(read(dir, "times")) {
		spent, err := time.ParseDuration(word + "s")
		check(err)
		got.wall -= spent
	}
	got.peak = got.own
	moves := strings.Count(read(dir, "tfsynth.moved.json"), "group_")
	loneRow(fmt.Sprintf("`refactor` of %d moves among 10,000 look-alikes, less the engine's time", moves), got)
}

const timedEngine = `#!/usr/bin/env bash
TIMEFORMAT=%%R
exec 3>&2
{ time terraform "$@" 2>&3; } 2>>%q
`
