package convert

import (
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

func TestAnIteratorsMemberIsSpeltOnlyIfItIsFixed(t *testing.T) {
	rule := expr.Of(expr.Name, "rule")
	chosen := expr.Of(expr.Attribute, "key", expr.Of(expr.Name, "var"))
	for want, value := range map[string]*expr.Node{
		"rule.key":   expr.Of(expr.Attribute, "key", rule),
		"rule.value": expr.Of(expr.Index, "", rule, expr.String("value")),
		"[var.key]":  expr.Of(expr.Index, "", rule, chosen),
	} {
		content := &config.Block{Type: grammar.Content, Arguments: []config.Argument{{Name: "a", Value: value}}}
		dynamic := &config.Block{Type: grammar.Dynamic, Labels: []string{"rule"}, Blocks: []*config.Block{content}}
		spellIterators(&config.Block{Blocks: []*config.Block{dynamic}})
		if got := content.Arguments[0].Value.Source(); !strings.HasSuffix(got, want) {
			t.Errorf("%s became %s", value.Source(), got)
		}
	}
}
