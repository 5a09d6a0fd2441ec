package resolve_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/pinning"
)

// TestRandomEdits does to a project what teams do, and judges each run by the versions that the stacks had before.
func TestRandomEdits(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			e := &editor{T: t, random: rand.New(rand.NewPCG(seed, 14)), stacks: map[string]wishes{}, had: map[use]pinning.Version{}}
			for range 3 {
				e.release()
			}
			for range 40 {
				e.step()
			}
			if e.held < 10 {
				t.Errorf("only %d versions were compared", e.held)
			}
		})
	}
}

// wishes maps a provider's or a call's name to its constraint.
type wishes map[string]string

// use is a provider or call in a stack, under an override's constraint or none.
type use struct{ stack, name, override string }

type editor struct {
	*testing.T
	world
	random *rand.Rand
	stacks map[string]wishes
	had    map[use]pinning.Version
	held   int
	log    []string
}

var (
	stages   = [][]string{{"dev-a", "dev-b", "common"}, {"prod-a", "prod-b", "common"}}
	editable = []string{"random", "null", "vpc", "dns"}
)

func isModule(name string) bool { return name == "vpc" || name == "dns" }

func pick[T any](e *editor, from []T) T { return from[e.random.IntN(len(from))] }

func (e *editor) release() { e.publish(fmt.Sprintf("1.%d.0", len(e.published))) }

func (e *editor) anyConstraint() string {
	operator := pick(e, []string{"", "", ">=", "<=", "=", "!="})
	if operator == "" {
		return ">= 0"
	}
	return operator + " " + pick(e, e.published).String()
}

func (e *editor) step() {
	stage := pick(e, stages)
	stack, name := pick(e, stage), pick(e, editable)
	var override use
	var q resolve.Question
	switch n := e.random.IntN(20); {
	case n < 8:
		if e.stacks[stack] == nil {
			e.stacks[stack] = wishes{}
		}
		e.stacks[stack][name] = e.anyConstraint()
	case n < 10:
		delete(e.stacks[stack], name)
	case n < 11:
		delete(e.stacks, stack)
	case n < 15:
		e.release()
	case n < 18 && e.stacks[stack][name] != "":
		override = use{stack: stack, name: name, override: e.anyConstraint()}
	case n == 19 && e.stacks[stack][name] != "":
		q.Upgrade = resolve.Select(name)
		maps.DeleteFunc(e.had, func(u use, _ pinning.Version) bool { return u.name == name })
	}
	e.run(stage, override, q)

	// Once each stage has run, no stage changes the locks: --frozen passes.
	for _, stage := range stages {
		e.run(stage, use{}, resolve.Question{})
	}
	for _, stage := range stages {
		before := fmt.Sprint(e.locks)
		if e.run(stage, use{}, resolve.Question{}); fmt.Sprint(e.locks) != before {
			e.Fatalf("the locks changed from\n%s to\n%v after:\n%s", before, e.locks, strings.Join(e.log, "\n"))
		}
	}
}

func (e *editor) run(stage []string, override use, q resolve.Question) {
	files := stagetest.Files{"empty.tf.json": "{}"}
	for _, stack := range stage {
		doc := jsondoc.NewObject()
		for name, constraint := range e.stacks[stack] {
			keys := []string{"terraform", "required_providers", name}
			source := "hashicorp/" + name
			if isModule(name) {
				keys = []string{"module", name}
				source = "acme/" + name + "/aws"
			}
			doc.Ensure(keys...).Set("source", jsondoc.NewString(source)).Set("version", jsondoc.NewString(constraint))
			if override.stack == stack && override.name == name {
				files[project.OverridesFile] = fmt.Sprintf(`{%q: {"%s.version": %q}}`, stack, strings.Join(keys, "."), override.override)
			}
		}
		files[stack+".tf.json"] = string(doc.Compact())
	}
	s, err := e.solve(e.T, "", files, q)
	e.log = append(e.log, fmt.Sprint(stage, e.stacks, override, q.Upgrade, " -> ", versions(s)))
	if err != nil {
		e.Fatalf("%v after:\n%s", err, strings.Join(e.log, "\n"))
	}
	for _, a := range s.All.Providers {
		e.judge(use{stack: a.Stack, name: a.Provider.Type, override: ""}, override, a.Terms.Constraint(), a.Chosen.Version)
	}
	for _, a := range s.All.Modules {
		e.judge(use{stack: a.Stack, name: a.Call, override: ""}, override, a.Terms.Constraint(), a.Chosen.Version)
	}
}

func (e *editor) judge(u, override use, asked pinning.Constraint, got pinning.Version) {
	if !asked.Allows(got) {
		e.Fatalf("%v got %s, outside %q", u, got, asked)
	}
	if u.stack == override.stack && u.name == override.name {
		return // the next run without the override shows whether it moved anything
	}
	if had, before := e.had[u]; before && asked.Allows(had) {
		if e.held++; got != had {
			e.Fatalf("%v moved from %s to %s after:\n%s", u, had, got, strings.Join(e.log, "\n"))
		}
	}
	e.had[u] = got
}
