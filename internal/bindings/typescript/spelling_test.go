package typescript

import (
	"strings"
	"testing"
)

func TestADescriptionStaysAComment(t *testing.T) {
	texts := []string{"a */ b()", "a **// b", "a\r*/", "ends in *", "*\n/", "a\u2028*/", "@internal", "x@internal", "// @ts-nocheck"}
	for _, text := range texts {
		got := comment("", text, false)
		if strings.Index(got, "*/") != len(got)-len("*/\n") || strings.Contains(got, "@") {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
