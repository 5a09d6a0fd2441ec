package sorted

import (
	"slices"
	"strings"
	"testing"
)

func TestSetLeavesItsListsAlone(t *testing.T) {
	first := []string{"b", "a", "b"}
	if got := Set(first, []string{"c", "a"}); !slices.Equal(got, []string{"a", "b", "c"}) || first[0] != "b" {
		t.Errorf("got %v, and the list is now %v", got, first)
	}
	if got := Set([]string{}); got != nil {
		t.Errorf("got %#v, which JSON would not leave out", got)
	}
}

func TestAfterNeeds(t *testing.T) {
	for name, c := range map[string]struct {
		needs map[string]string
		want  string
	}{
		"as given":            {nil, "abc"},
		"down a chain":        {map[string]string{"a": "c", "c": "b"}, "bca"},
		"in a cycle":          {map[string]string{"a": "b", "b": "a"}, "bac"},
		"needing an outsider": {map[string]string{"a": "x"}, "abc"},
	} {
		order := AfterNeeds([]string{"a", "b", "c"}, func(item string) []string { return strings.Split(c.needs[item], "") })
		if got := strings.Join(order, ""); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
