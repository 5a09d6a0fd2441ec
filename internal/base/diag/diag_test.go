package diag

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestChoices(t *testing.T) {
	for name, want := range map[string]string{
		"wbe":     `did you mean "web"?`,
		"NETWORK": `did you mean "network"?`,
		"other":   "choose from network, web",
	} {
		if got := Choices(name, []string{"web", "network"}); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestLocateKeepsEveryDistinctProblem(t *testing.T) {
	err := errors.Join(Errorf("a:1", "one").WithFix("mend it"), errors.Join(errors.New("two"), nil, errors.New("two")))
	if got := Locate("b", err).Error(); got != "a:1: one\n  fix: mend it\nb: two" {
		t.Errorf("got %q", got)
	}
}

func TestFlattenSeesThroughWrapping(t *testing.T) {
	err := fmt.Errorf("running: %w", errors.Join(Errorf("a", "first"), Errorf("b", "second")))
	if all := Flatten(err); len(all) != 2 || all[1].Where != "b" {
		t.Errorf("got %v", all)
	}
}

func TestSome(t *testing.T) {
	all := []string{"a", "b", "c"}
	for most, want := range map[int]string{1: "a, and 2 more", 3: "a, b, c"} {
		if got := strings.Join(Some(all, most), ", "); got != want || all[1] != "b" {
			t.Errorf("at most %d: got %q, and the list is now %v", most, got, all)
		}
	}
}
