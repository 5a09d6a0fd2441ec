package environ_test

import (
	"testing"

	"github.com/tfsynth/tfsynth/internal/sys/environ"
)

func TestLookup(t *testing.T) {
	vars := environ.Vars{"A=first", "EMPTY=", "AB=x=y", "A=last"}
	for _, c := range []struct {
		name, want string
		isSet      bool
	}{{"A", "last", true}, {"EMPTY", "", true}, {"AB", "x=y", true}, {"B", "", false}} {
		if got, isSet := vars.Lookup(c.name); got != c.want || isSet != c.isSet {
			t.Errorf("%s: got %q, %t", c.name, got, isSet)
		}
	}
}
