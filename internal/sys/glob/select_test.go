package glob

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestSelect(t *testing.T) {
	stacks := []string{"db", "web-1", "web-2", "web[x"}
	for _, c := range []struct{ patterns, want, problem string }{
		{"", "db web-1 web-2 web[x", ""},
		{"web-? db", "db web-1 web-2", ""},
		{"web-[2-9] web-2", "web-2", ""},
		{"web[x", "web[x", ""}, // no valid pattern, but a name
		{"db DB", "db", `no stack matches "DB"`},
		{"{db,web-1}", "db web-1", ""},
		{"web-{1,{2,3}}", "web-1 web-2", ""},
		{"!db", "web-1 web-2 web[x", ""},
		{"!web[x", "", "no stack matches"},
		{"!{db,web-*}", "web[x", ""},
		{"!web* web-1", "db web-1", ""},
		{"!db !web-1", "db web-1 web-2 web[x", `"!db" leaves out stack db, but another pattern chooses it`},
		{"web-? !web-1", "db web-1 web-2 web[x", "leaves out stack web-1"},
		{"!web-{1..2}", "", "no stack matches"},
		{"!(db)", "", "no stack matches"},
		{"!", "", "no stack matches"},
		{"[", "", `no stack matches "["`},
	} {
		chosen, err := Select(strings.Fields(c.patterns), stacks)
		if got := strings.Join(slices.Sorted(maps.Keys(chosen)), " "); got != c.want {
			t.Errorf("%q chose %q, want %q", c.patterns, got, c.want)
		}
		if (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%q: got the error %v, want %q", c.patterns, err, c.problem)
		}
	}
}
