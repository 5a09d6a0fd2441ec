package expr_test

import (
	"reflect"
	"testing"

	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// The spaces keep a template from the short cut for a lone reference.
func TestALoneReferenceReadsAsTheParserReadsIt(t *testing.T) {
	for _, reference := range []string{
		"a.b", "a-1.b_c.d-", "_.x", "true.a", "null.a", "a.true", "for.in", "a.0", "a.b[0]", "a.*.b", "é.b", "a", "a..b", "1.a",
	} {
		got, err := expr.ParseTemplate("${" + reference + "}")
		want, refusal := expr.ParseTemplate("${ " + reference + " }")
		if !reflect.DeepEqual(got, want) || (err == nil) != (refusal == nil) {
			t.Errorf("%s: got %v, %v; want %v, %v", reference, got, err, want, refusal)
		}
	}
}
