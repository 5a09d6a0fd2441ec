package protocol

import (
	"strings"
	"testing"
)

func TestBadStackName(t *testing.T) {
	for name, want := range map[string]string{
		"web": "", "größe-1.prod": "", "console": "", strings.Repeat("a", 200): "",
		"": "empty", strings.Repeat("a", 201): "longer", "..": "dot", "web.": "dot", "a/b": "one of", `a\b`: "one of",
		"a b": "white space", "a\x7f": "control", "a${b}": "template", "nul.prod": "Windows",
	} {
		if got := BadStackName(name); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%.20q: got %q, want %q", name, got, want)
		}
	}
}
