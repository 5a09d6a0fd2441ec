package cycle

import (
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	// An edge is two letters: a stack, and one that it depends on.
	for edges, want := range map[string]string{
		"":            "",
		"ab ac bd cd": "",
		"aa":          "aa",
		"ab ba":       "aba",
		"ab bc cd db": "bcdb",
		"ab ac cd dc": "cdc",
	} {
		found := Find([]string{"a", "b", "c", "d"}, func(stack string) (dependencies []string) {
			for edge := range strings.FieldsSeq(edges) {
				if to, ok := strings.CutPrefix(edge, stack); ok {
					dependencies = append(dependencies, to)
				}
			}
			return dependencies
		})
		if got := strings.Join(found, ""); got != want {
			t.Errorf("%q: got %q, want %q", edges, got, want)
		}
	}
}
