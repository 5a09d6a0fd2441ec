package config

import (
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/schema"
)

// Converted returns a value with its literals as a type makes them, so that 80 for a string is "80".
func Converted(n *expr.Node, t schema.Type) *expr.Node {
	as := func(kind expr.Kind) *expr.Node { return &expr.Node{Kind: kind, Text: n.Text, Line: n.Line} }
	switch {
	case t.Kind == schema.String && (n.Kind == expr.Number || n.Kind == expr.Bool):
		return as(expr.Text)
	case t.Kind == schema.Bool && (n.Str() == "true" || n.Str() == "false"):
		return as(expr.Bool)
	case t.Kind == schema.Number && n.Kind == expr.Text:
		if number, err := expr.ParseNumber(n.Text); err == nil && number.Text == n.Text {
			return as(expr.Number)
		}
	}
	return n.WithValues(func(key string, value *expr.Node) *expr.Node {
		switch {
		case t.Element != nil:
			return Converted(value, *t.Element)
		case t.Attributes[key] != nil:
			return Converted(value, t.Attributes[key].Type)
		}
		return value
	})
}
