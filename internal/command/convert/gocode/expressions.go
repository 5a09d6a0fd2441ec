package gocode

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// writeNatural writes an expression with its own type.
func writeNatural(n *expr.Node, s *scope) string {
	return writeAs(n, s.typeOf(n), s)
}

// writeAs writes an expression that has exactly the type t.
func writeAs(n *expr.Node, t *goType, s *scope) string {
	own := s.typeOf(n)
	switch {
	case t == anyType:
		return writeLoose(n, s)
	case s.fits(n, t), own.is(t) && !n.IsCollection():
		return writeTyped(n, t, s)
	case t.is(unknownType) && own != stringType && !n.IsCollection() && n.Kind != expr.Number && n.Kind != expr.Bool:
		return writeNatural(n, s) + ".Expr"
	}
	return call("tf.As["+t.String()+"]", writeLoose(n, s))
}

// writeTyped writes an expression whose outermost part can have the type t.
func writeTyped(n *expr.Node, t *goType, s *scope) string {
	if code, own := s.named(n); own != nil {
		return code
	}
	switch n.Kind {
	case expr.Null:
		return "tf.Null[" + t.String() + "]()"
	case expr.Bool:
		return map[string]string{"true": "tf.True", "false": "tf.False"}[n.Text]
	case expr.Number:
		if isGoNumber(n.Text) {
			return "tf.Num(" + n.Text + ")"
		}
		return "tf.As[tf.Number](" + writeLoose(n, s) + ")"
	case expr.Text:
		return quote(n.Text)
	case expr.Template, expr.Join:
		return writeTemplate(n, s)
	case expr.Tuple:
		if len(n.Items) == 0 {
			return "tf.ListOf[" + t.element.String() + "]()"
		}
		return call("tf.ListOf", writeItemsAs(n, t.element, s)...)
	case expr.Object:
		return "tf.MapOf(" + mapLiteral("map[string]"+t.element.String(), n, t.element, s) + ")"
	case expr.Splat:
		return writeSplat(n, t, s)
	case expr.For:
		return writeFor(n, t, s)
	case expr.Call:
		return writeCall(n, t, s)
	case expr.Operator:
		return writeOperation(n, t, s)
	}
	return writeAccess(n, t, s)
}

// writeLoose writes an expression for a place that takes any Go value.
func writeLoose(n *expr.Node, s *scope) string {
	t := s.typeOf(n)
	switch {
	case n.Kind == expr.Null:
		return "nil"
	case n.Kind == expr.Bool, n.Kind == expr.Number && isGoNumber(n.Text):
		return n.Text
	case n.Kind == expr.Number:
		return "json.Number(" + quote(n.Text) + ")"
	case n.Kind == expr.Tuple && t.element == stringType:
		return composite("[]string", writeItemsAs(n, stringType, s))
	case n.Kind == expr.Tuple:
		return composite("[]any", writeItemsAs(n, anyType, s))
	case n.Kind != expr.Object:
		return writeTyped(n, t, s)
	}
	runs := n.Runs()
	if len(runs) < 2 {
		return mapLiteral("tf.Body", n, anyType, s)
	}
	// A Go map has no order, and of two keys that turn out equal the later must win.
	merged := make([]string, len(runs))
	for i, run := range runs {
		merged[i] = writeLoose(run, s)
	}
	return call("anyfn.Merge", merged...)
}

// isGoNumber reports whether a constant keeps its value as an int or a float64.
func isGoNumber(text string) bool {
	if !strings.Contains(text, ".") {
		_, err := strconv.ParseInt(text, 10, 64)
		return err == nil && text != "-0"
	}
	f, _ := strconv.ParseFloat(text, 64)
	return strconv.FormatFloat(f, 'f', -1, 64) == text
}

func writeItems(tuple *expr.Node, s *scope, write func(*expr.Node) string) (items []string) {
	for _, item := range tuple.Items {
		items = append(items, s.comments.above(item)+write(item))
	}
	return items
}

func writeItemsAs(tuple *expr.Node, t *goType, s *scope) []string {
	return writeItems(tuple, s, func(item *expr.Node) string { return writeAs(item, t, s) })
}

func writeEntries(object *expr.Node, s *scope, write func(*expr.Node) string) (entries []string) {
	for key, value := range object.Pairs() {
		entries = append(entries, s.comments.above(key)+writeAs(key, stringType, s)+": "+write(value))
	}
	return entries
}

func mapLiteral(typeName string, object *expr.Node, element *goType, s *scope) string {
	return composite(typeName, writeEntries(object, s, func(value *expr.Node) string { return writeAs(value, element, s) }))
}

var operators = map[string]struct {
	method          string
	operand, result *goType
}{
	"+":  {method: "Add", operand: numberType, result: numberType},
	"-":  {method: "Sub", operand: numberType, result: numberType},
	"*":  {method: "Mul", operand: numberType, result: numberType},
	"/":  {method: "Div", operand: numberType, result: numberType},
	"%":  {method: "Mod", operand: numberType, result: numberType},
	">":  {method: "Gt", operand: numberType, result: boolType},
	">=": {method: "Ge", operand: numberType, result: boolType},
	"<":  {method: "Lt", operand: numberType, result: boolType},
	"<=": {method: "Le", operand: numberType, result: boolType},
	"&&": {method: "And", operand: boolType, result: boolType},
	"||": {method: "Or", operand: boolType, result: boolType},
	"!":  {method: "Not", operand: boolType, result: boolType},
	"==": {method: "Eq", operand: anyType, result: boolType},
	"!=": {method: "Ne", operand: anyType, result: boolType},
}

func writeOperation(n *expr.Node, t *goType, s *scope) string {
	if n.Text == expr.Choice {
		return call("tf.If", writeAs(n.Items[0], boolType, s), writeAs(n.Items[1], t, s), writeAs(n.Items[2], t, s))
	}
	op := operators[n.Text]
	first := writeAs(n.Items[0], op.operand, s)
	switch {
	case len(n.Items) == 1 && n.Text == "-":
		return first + ".Neg()"
	case len(n.Items) == 1:
		return first + ".Not()"
	case op.operand != anyType:
		return method(first, op.method, writeAs(n.Items[1], op.operand, s))
	}
	second := writeLoose(n.Items[1], s)
	isCollection := func(side *expr.Node) bool { return side.Kind == expr.Object || s.typeOf(side).element != nil }
	switch {
	case first == "nil" || second == "nil" || !slices.ContainsFunc(n.Items, isCollection):
		return call("tf."+op.method, first, second)
	case n.Text == "==":
		return call("tf.Identical", first, second)
	}
	return call("tf.Identical", first, second) + ".Not()"
}
