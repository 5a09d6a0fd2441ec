package resolve_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
)

// Each story runs once with 1.0.0, 1.1.0 and 2.0.0 published, and again after 1.2.0 and 3.0.0 have come out.
func TestSecondRun(t *testing.T) {
	everything := resolve.Select()
	for name, c := range map[string]struct {
		first, second string
		upgrade       resolve.Selector
		want          string
		inits         int
	}{
		"a lock holds":                {first: "a=~> 1.0", second: "a=~> 1.0", want: "a:1.1.0"},
		"a wider range moves nothing": {first: "a=~> 1.0", second: "a=", want: "a:1.1.0"},
		"stacks share one version":    {first: "a=; b=< 2", second: "a=; b=< 2", want: "a:1.1.0 b:1.1.0"},
		"a new stack joins":           {first: "a=", second: "a=; b=", want: "a:2.0.0 b:2.0.0"},
		"a range moves its own stack": {first: "a=; b=", second: "a=; b=< 2", want: "a:2.0.0 b:1.2.0", inits: 1},
		"stacks apart stay apart":     {first: "a=< 2; b=>= 2", second: "a=; b=", want: "a:1.1.0 b:2.0.0"},
		"an upgrade keeps to ranges": {
			first:   "a=< 2; b=>= 2",
			second:  "a=< 2; b=>= 2",
			upgrade: everything,
			want:    "a:1.2.0 b:3.0.0",
			inits:   2,
		},
		"an upgrade by name":        {first: "a=; b:m=", second: "a=; b:m=", upgrade: resolve.Select("m"), want: "a:2.0.0 b:3.0.0"},
		"a module holds":            {first: "a:m=~> 1.0", second: "a:m=~> 1.0", want: "a:1.1.0"},
		"a renamed call holds":      {first: "a:m=~> 1.0", second: "a:n=", want: "a:1.1.0"},
		"a new call joins its like": {first: "a:m=~> 1.0", second: "a:m=~> 1.0; b:m=~> 1.0; c:m=", want: "a:1.1.0 b:1.1.0 c:3.0.0"},
	} {
		t.Run(name, func(t *testing.T) {
			w := &world{}
			w.publish("1.0.0 1.1.0 2.0.0")
			_, err := w.solve(t, "", stacks(c.first), resolve.Question{})
			stagetest.Mentions(t, err, "")
			w.publish("1.2.0 3.0.0")
			s, err := w.solve(t, "", stacks(c.second), resolve.Question{Upgrade: c.upgrade})
			if got := versions(s); err != nil || got != c.want || w.inits != c.inits {
				t.Errorf("got %s after %d inits (%v), want %s after %d", got, w.inits, err, c.want, c.inits)
			}
		})
	}
}

// Each story is runs in turn. Before each, one more of 1.1.0, 1.2.0, 2.0.0 and 3.0.0 comes out.
func TestWhatARunLacksStaysLocked(t *testing.T) {
	for name, runs := range map[string][][2]string{
		"a provider":           {{"a=", "a:1.1.0"}, {"b:m=", "b:1.2.0"}, {"a=", "a:1.1.0"}},
		"a stack's own":        {{"a=>= 1.1; b=< 1.1", "a:1.1.0 b:1.0.0"}, {"a=", "a:1.1.0"}, {"b=", "b:1.0.0"}},
		"a module":             {{"a:m=", "a:1.1.0"}, {"b=", "b:1.2.0"}, {"a:m=", "a:1.1.0"}},
		"another's range":      {{"a=", "a:1.1.0"}, {"b=", "b:1.1.0"}, {"b=> 1.1", "b:2.0.0"}, {"a=", "a:1.1.0"}},
		"an override":          {{"a=", "a:1.1.0"}, {"a=!1.2.0", "a:1.2.0"}, {"a=", "a:1.1.0"}, {"a=!1.2.0", "a:1.2.0"}},
		"an override's range":  {{"a=", "a:1.1.0"}, {"a=!> 1.1", "a:1.2.0"}, {"a=!> 1.1", "a:1.2.0"}, {"a=!>= 1.2", "a:1.2.0"}},
		"an override first":    {{"a=!1.0.0; b=", "a:1.0.0 b:1.1.0"}, {"c=", "c:1.1.0"}},
		"an override alone":    {{"a=!1.0.0", "a:1.0.0"}, {"a=", "a:1.0.0"}},
		"a newcomer's freedom": {{"a=!1.0.0", "a:1.0.0"}, {"b=", "b:1.2.0"}},
		"a module's override":  {{"a:m=", "a:1.1.0"}, {"a:m=!1.2.0", "a:1.2.0"}, {"a:m=", "a:1.1.0"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := &world{}
			w.publish("1.0.0")
			for i, run := range runs {
				w.publish([]string{"1.1.0", "1.2.0", "2.0.0", "3.0.0"}[i])
				s, err := w.solve(t, "", stacks(run[0]), resolve.Question{})
				if got := versions(s); err != nil || got != run[1] {
					t.Fatalf("run %d: got %s (%v), want %s", i, got, err, run[1])
				}
			}
		})
	}
}

func TestUpgradeLeavesASharedEntryThatItDoesNotUse(t *testing.T) {
	w := &world{}
	var s resolve.Solution
	for i, run := range []string{"prod=", "dev=>= 2", "dev=>= 2", "prod="} {
		w.publish(fmt.Sprintf("%d.0.0", i+1))
		var q resolve.Question
		if i == 2 {
			q.Upgrade = resolve.Select()
		}
		s, _ = w.solve(t, "", stacks(run), q)
	}
	if got := versions(s); got != "prod:1.0.0" {
		t.Error(got)
	}
}

func TestAnOverrideThatForcesIndirectlyMovesNoPin(t *testing.T) {
	for _, override := range []string{`"provider.random": [{"version": "1.0.0"}]`, `"module.m": {"source": "./child"}`} {
		w := &world{}
		w.publish("1.0.0 2.0.0")
		var got []string
		for _, entry := range []string{"", override, ""} {
			files := stacks("a=")
			files["child/main.tf"] = `provider "random" { version = "< 2" }`
			files["tfsynth.overrides.json"] = `{"a": {` + entry + `}}`
			s, err := w.solve(t, "", files, resolve.Question{})
			stagetest.Mentions(t, err, "")
			got = append(got, versions(s))
		}
		if fmt.Sprint(got) != "[a:2.0.0 a:1.0.0 a:2.0.0]" {
			t.Errorf("%s: %v", override, got)
		}
	}
}

func TestPrune(t *testing.T) {
	for _, c := range []struct {
		names        []string
		pruned, kept string
	}{
		{pruned: "b c (override: 1.1.0) d/m"},
		{names: []string{"m"}, pruned: "d/m", kept: "b c (override: 1.1.0)"},
		{names: []string{"random"}, pruned: "b c (override: 1.1.0)", kept: "d/m"},
	} {
		w := &world{}
		w.publish("1.0.0 1.1.0 2.0.0")
		_, err := w.solve(t, "", stacks("a=>= 2; b=< 1.1; c=!1.1.0; d:m="), resolve.Question{})
		stagetest.Mentions(t, err, "")
		s, err := w.solve(t, "", stacks("a="), resolve.Question{Upgrade: resolve.Select(c.names...), Prune: resolve.Select(c.names...)})
		keys := func(entries []resolve.Unused) (text string) {
			for _, u := range entries {
				text = strings.TrimSpace(text + " " + u.Key)
			}
			return text
		}
		locked := len(s.Locks.Providers) + len(s.Locks.Modules)
		if err != nil || keys(s.Pruned) != c.pruned || keys(s.Unused) != c.kept || locked != len(s.Unused) {
			t.Errorf("%v: pruned %v and kept %v (%v), leaving %v", c.names, s.Pruned, s.Unused, err, s.Locks)
		}
	}
}

func TestNoAnswer(t *testing.T) {
	for _, c := range []struct{ settings, stacks, upgrade, want string }{
		{settings: `"terraformProviders": ["random@< 2"]`, stacks: "a=> 2", want: "can meet all that is asked of it"},
		{stacks: "a=> 5", want: "nearest versions: 1.0.0, 2.0.0"},
		{stacks: "a:m=> 5", want: `no version of module acme/vpc/aws matches "> 5"`},
		{stacks: "a=", upgrade: "rnadom", want: `did you mean "random"?`},
		{stacks: "a=; b:random=", upgrade: "random", want: "write provider:random or module:random"},
	} {
		w := &world{}
		q := resolve.Question{}
		w.publish("1.0.0 2.0.0")
		if c.upgrade != "" {
			q.Upgrade = resolve.Select(c.upgrade)
		}
		_, err := w.solve(t, c.settings, stacks(c.stacks), q)
		stagetest.Mentions(t, err, c.want)
	}
}

func TestAChildModuleHasASay(t *testing.T) {
	w := &world{}
	w.publish("1.0.0 2.0.0")
	s, err := w.solve(t, `"pinning": {"platforms": ["darwin_arm64"]}`, stagetest.Files{
		"a.tf.json":     `{"module": {"m": {"source": "./child"}}, "resource": {"random_pet": {"a": {}}}}`,
		"child/main.tf": `provider "random" { version = "< 2" }`,
	}, resolve.Question{})
	if err != nil || versions(s) != "a:1.0.0" || len(s.Stacks["a"].Providers[0].Chosen.Hashes) != 2 {
		t.Errorf("got %v, %v", s.Stacks, err)
	}
}
