package graph

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/dev/targettest"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// linked takes, by reader, the key of the state whose output "id" it reads.
func linked(stacks string, reads map[string]string) Graph {
	all := targettest.Stacks(strings.Split(stacks, ",")...)
	for _, s := range all {
		s.Config.Outputs = map[string]*summary.Output{"id": {}}
	}
	return New(all, func(s *target.Stack) []target.Read {
		if reads[s.Name] == "" {
			return nil
		}
		read := state.Read{Place: targettest.S3(reads[s.Name]).Place(state.Surroundings{}), Workspace: state.DefaultWorkspace}
		return []target.Read{{Read: read, Name: "up", Outputs: func() []string { return []string{"id"} }}}
	})
}

func TestOrder(t *testing.T) {
	for name, c := range map[string]struct {
		stacks  string
		reads   map[string]string
		want    string
		guesses int
	}{
		"by name":                     {"a,b,c", nil, "a b c", 0},
		"as declared":                 {"a c,b,c b", nil, "b c a", 0},
		"by what is read":             {"a,b", map[string]string{"a": "b"}, "b a", 0},
		"through one left out":        {"a b,(b) c,c", nil, "c a", 0},
		"two that read each other":    {"a,b", map[string]string{"a": "b", "b": "a"}, "b a", 0},
		"a declaration beats a read":  {"a,b a", map[string]string{"a": "b"}, "a b", 0},
		"a stranger's state":          {"a,b", map[string]string{"a": "elsewhere"}, "a b", 0},
		"an unknown read may be any":  {"a,b,c", map[string]string{"a": "${local.x}"}, "b c a", 2},
		"but not what is told apart":  {"a,net-1,web", map[string]string{"a": "net-${local.x}"}, "net-1 a web", 1},
		"a guess gives way to a fact": {"a,b", map[string]string{"a": "${local.x}", "b": "a"}, "a b", 0},
	} {
		g := linked(c.stacks, c.reads)
		if got := strings.Join(g.Order.Names(), " "); got != c.want || len(g.Guesses) != c.guesses {
			t.Errorf("%s: got %s with %d guesses, want %s with %d", name, got, len(g.Guesses), c.want, c.guesses)
		}
	}
}

func TestBefore(t *testing.T) {
	g := linked("base,(mid) base,web mid side,side", nil)
	for _, c := range []struct {
		stack      string
		destroying bool
		want       []string
	}{
		{"web", false, []string{"base", "side"}},
		{"base", false, nil},
		{"base", true, []string{"web"}},
		{"web", true, nil},
	} {
		if got := g.Before(c.stack, c.destroying); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAwaited(t *testing.T) {
	g := linked("base,reader,later base", map[string]string{"reader": "base"})
	changing := func(output string) Pending {
		return Pending{"base": func(read []string) bool { return slices.Contains(read, output) }}
	}
	for name, c := range map[string]struct {
		stack   string
		pending Pending
		want    string
	}{
		"what it reads changes":     {"reader", changing("id"), "base"},
		"another output changes":    {"reader", changing("other"), ""},
		"nothing is pending":        {"reader", nil, ""},
		"it only has to come later": {"later", changing("id"), ""},
	} {
		got := ""
		for _, e := range g.Awaited(c.stack, c.pending) {
			got += e.Producer.Name
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestLacking(t *testing.T) {
	withOutput, err := state.ParseSnapshot([]byte(`{"version": 4, "outputs": {"id": {"value": 1}}}`))
	if err != nil {
		t.Fatal(err)
	}
	pending := Pending{"base": func([]string) bool { return true }}
	for name, c := range map[string]struct {
		stacks      string
		pending     Pending
		onlyPending bool
		held        state.Snapshot
		want        string
	}{
		"never applied":          {"base,web", pending, false, state.Snapshot{}, "base:"},
		"a new output":           {"base,web", pending, false, targettest.State("1", "a.b"), "base:id"},
		"all is there":           {"base,web", pending, false, withOutput, ""},
		"planned without change": {"base,web", nil, false, state.Snapshot{}, ""},
		"left out":               {"(base),web", nil, false, state.Snapshot{}, "base:"},
		"left out, and ignored":  {"(base),web", nil, true, state.Snapshot{}, ""},
	} {
		g := linked(c.stacks, map[string]string{"web": "base"})
		lack, err := g.Lacking("web", c.pending, c.onlyPending, func(string) (state.Snapshot, error) { return c.held, nil })
		got := ""
		if lack != nil {
			got = fmt.Sprintf("%s:%s", lack.Producer.Name, lack.Output)
		}
		if got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestWavesAndNeighbours(t *testing.T) {
	g := linked("base,later base,(mid),top base,unsure", map[string]string{"mid": "base", "top": "mid", "unsure": "to${local.x}"})
	if got := fmt.Sprint(g.Wave("base"), g.Wave("later"), g.Wave("mid"), g.Wave("top"), g.Wave("unsure")); got != "1 2 2 3 4" {
		t.Errorf("the waves are %s", got)
	}
	for want, got := range map[string]map[string]bool{
		"base mid top":        g.Above(map[string]bool{"top": true}),
		"base later mid top":  g.Below(map[string]bool{"base": true}),
		"base mid top unsure": g.Readers(map[string]bool{"base": true}),
	} {
		if strings.Join(slices.Sorted(maps.Keys(got)), " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
