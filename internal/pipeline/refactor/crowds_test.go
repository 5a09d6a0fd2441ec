package refactor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
)

// crowds are ways in which many resources move at once.
// In each, # stands for a number, @ for the one before, and % and ^ for its two halves.
var crowds = map[string]struct {
	before, after string
	// moves are those of each number, and "" if nothing tells.
	moves string
}{
	"grouped":       {before: `'r#': {'x': 1}`, after: `'g_r#': {'x': 1}`, moves: "r#>g_r#"},
	"all alike":     {before: `'a#': {'x': 1}`, after: `'b#': {'x': 1}`},
	"by a value":    {before: `'a#': {'x': '#'}`, after: `'b#': {'x': '#'}`, moves: "a#>b#"},
	"by two values": {before: `'a#': {'x': '%', 'y': '^'}`, after: `'b#': {'x': '%', 'y': '^'}`, moves: "a#>b#"},
	"by a reader":   {before: `'a#': {}, 'r#': {'x': '${t.a#.id}'}`, after: `'b#': {}, 'r#': {'x': '${t.b#.id}'}`, moves: "a#>b#"},
	"by the group": {
		before: `'p#_db': {'x': '#'}, 'p#_key': {}`,
		after:  `'q#_db': {'x': '#'}, 'q#_key': {}`,
		moves:  "p#_db>q#_db p#_key>q#_key",
	},
	"on one hub":   {before: `'r#': {'x': '${t.r0.id}'}`, after: `'g_r#': {'x': '${t.g_r0.id}'}`, moves: "r#>g_r#"},
	"in one chain": {before: `'r#': {'x': '${t.r@.id}'}`, after: `'g_r#': {'x': '${t.g_r@.id}'}`, moves: "r#>g_r#"},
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
