package refactor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/refactor"
)

// crowds are ways in which many resources move at once.
// In each, # stands for a number, @ for the one before, and % and ^ for its two halves.
var crowds = map[string]struct {
	before, after string
	// moves are those of each number, and "" if nothing tells.
	moves string
}{
	"grouped":       {`'r#': {'x': 1}`, `'g_r#': {'x': 1}`, "r#>g_r#"},
	"all alike":     {`'a#': {'x': 1}`, `'b#': {'x': 1}`, ""},
	"by a value":    {`'a#': {'x': '#'}`, `'b#': {'x': '#'}`, "a#>b#"},
	"by two values": {`'a#': {'x': '%', 'y': '^'}`, `'b#': {'x': '%', 'y': '^'}`, "a#>b#"},
	"by a reader":   {`'a#': {}, 'r#': {'x': '${t.a#.id}'}`, `'b#': {}, 'r#': {'x': '${t.b#.id}'}`, "a#>b#"},
	"by the group":  {`'p#_db': {'x': '#'}, 'p#_key': {}`, `'q#_db': {'x': '#'}, 'q#_key': {}`, "p#_db>q#_db p#_key>q#_key"},
	"on one hub":    {`'r#': {'x': '${t.r0.id}'}`, `'g_r#': {'x': '${t.g_r0.id}'}`, "r#>g_r#"},
	"in one chain":  {`'r#': {'x': '${t.r@.id}'}`, `'g_r#': {'x': '${t.g_r@.id}'}`, "r#>g_r#"},
}

func numbered(template string, n int) (all []string) {
	for i := range n {
		numbers := strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(i-1), "%", fmt.Sprint("x", i%100), "^", fmt.Sprint("y", i/100))
		all = append(all, numbers.Replace(template))
	}
	return all
}

func crowdOf(template string, n int) *jsondoc.Node {
	return document(strings.Join(numbered(template, n), ","))
}

// Few are all compared with each other, and many only by what they share. Both must come to the same.
func TestManyAreMatchedAsFewAre(t *testing.T) {
	for name, c := range crowds {
		for _, n := range []int{10, 400} {
			f := refactor.Between("web", crowdOf(c.before, n), crowdOf(c.after, n))
			if c.moves == "" {
				if len(f.Moves) > 0 || len(f.Ambiguous) != 1 || len(f.Ambiguous[0].From) != n || len(f.Ambiguous[0].To) != n {
					t.Errorf("%s, %d of them: got %.200s", name, n, describe(f))
				}
				continue
			}
			missing := map[string]bool{}
			for _, move := range strings.Fields(strings.Join(numbered(c.moves, n), " ")) {
				missing[move] = true
			}
			for _, move := range strings.Fields(describe(f)) {
				if !missing[move] {
					t.Fatalf("%s, %d of them: got %.200s", name, n, move)
				}
				delete(missing, move)
			}
			if len(missing) > 0 {
				t.Errorf("%s, %d of them: %d were not found", name, n, len(missing))
			}
		}
	}
}

func BenchmarkCrowds(b *testing.B) {
	for name, c := range crowds {
		for _, n := range []int{2_500, 10_000} {
			before, after := crowdOf(c.before, n), crowdOf(c.after, n)
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					refactor.Between("web", before, after)
				}
			})
		}
	}
}
