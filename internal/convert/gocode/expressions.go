package gocode

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/expr"
)

// expressionWriter writes values.
type expressionWriter struct {
	comments *commentReader
	types    *inference
}

// natural writes an expression with its own type.
func (e *expressionWriter) natural(n *expr.Node, s *scope) string {
	return e.as(n, e.types.typeOf(n, s), s)
}

// as writes an expression that has exactly the type t.
func (e *expressionWriter) as(n *expr.Node, t *goType, s *scope) string {
	own := e.types.typeOf(n, s)
	isWrittenOut := n.IsCollection()
	switch {
	case t == anyType:
		return e.loose(n, s)
	case e.types.fits(n, t, s), own.is(t) && !isWrittenOut:
		return e.typed(n, t, s)
	case n.IsChoice() && t.is(unknownType) && own.is(t):
		return e.typed(n, t, s)
	case t.is(unknownType) && own != stringType && !isWrittenOut && n.Kind != expr.Number && n.Kind != expr.Bool:
		return e.natural(n, s) + ".Expr"
	}
	return call("tf.As["+t.String()+"]", e.loose(n, s))
}

// typed writes an expression whose outermost part can have the type t.
func (e *expressionWriter) typed(n *expr.Node, t *goType, s *scope) string {
	if code, own := e.types.named(n, s); own != nil {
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
		return "tf.As[tf.Number](" + e.loose(n, s) + ")"
	case expr.Text:
		return quote(n.Text)
	case expr.Template, expr.Join:
		return e.template(n, s)
	case expr.Tuple:
		if len(n.Items) == 0 {
			return "tf.ListOf[" + t.element.String() + "]()"
		}
		return call("tf.ListOf", e.items(n, func(item *expr.Node) string { return e.as(item, t.element, s) })...)
	case expr.Object:
		return "tf.MapOf(" + e.mapLiteral(n, t.element, s) + ")"
	case expr.Splat:
		return e.splat(n, t, s)
	case expr.For:
		return e.forExpression(n, t, s)
	case expr.Call:
		return e.functionCall(n, t, s)
	case expr.Operator:
		return e.operation(n, t, s)
	}
	return e.access(n, t, s)
}

// loose writes an expression for a place that takes any Go value.
func (e *expressionWriter) loose(n *expr.Node, s *scope) string {
	t := e.types.typeOf(n, s)
	switch {
	case n.Kind == expr.Null:
		return "nil"
	case n.Kind == expr.Bool, n.Kind == expr.Number && isGoNumber(n.Text):
		return n.Text
	case n.Kind == expr.Number:
		return "json.Number(" + quote(n.Text) + ")"
	case n.Kind == expr.Tuple && t.element == stringType:
		return composite("[]string", e.items(n, func(item *expr.Node) string { return e.as(item, stringType, s) }))
	case n.Kind == expr.Tuple:
		return composite("[]any", e.items(n, func(item *expr.Node) string { return e.loose(item, s) }))
	case n.Kind != expr.Object:
		return e.typed(n, t, s)
	}
	runs := n.Runs()
	if len(runs) < 2 {
		return composite("tf.Body", e.entries(n, s, func(value *expr.Node) string { return e.loose(value, s) }))
	}
	// A Go map has no order, and of two keys that turn out equal the later must win.
	merged := make([]string, len(runs))
	for i, run := range runs {
		merged[i] = e.loose(run, s)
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

func (e *expressionWriter) items(tuple *expr.Node, write func(*expr.Node) string) (items []string) {
	for _, item := range tuple.Items {
		items = append(items, e.comments.above(item)+write(item))
	}
	return items
}

func (e *expressionWriter) entries(object *expr.Node, s *scope, write func(*expr.Node) string) (entries []string) {
	for pair := range slices.Chunk(object.Items, 2) {
		entries = append(entries, e.comments.above(pair[0])+e.as(pair[0], stringType, s)+": "+write(pair[1]))
	}
	return entries
}

func (e *expressionWriter) mapLiteral(object *expr.Node, element *goType, s *scope) string {
	return composite("map[string]"+element.String(), e.entries(object, s, func(value *expr.Node) string { return e.as(value, element, s) }))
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

func (e *expressionWriter) operation(n *expr.Node, t *goType, s *scope) string {
	if n.Text == expr.Choice {
		return call("tf.If", e.as(n.Items[0], boolType, s), e.as(n.Items[1], t, s), e.as(n.Items[2], t, s))
	}
	op := operators[n.Text]
	first := e.as(n.Items[0], op.operand, s)
	switch {
	case len(n.Items) == 1 && n.Text == "-":
		return first + ".Neg()"
	case len(n.Items) == 1:
		return first + ".Not()"
	case op.operand != anyType:
		return method(first, op.method, e.as(n.Items[1], op.operand, s))
	}
	second := e.loose(n.Items[1], s)
	isCollection := func(side *expr.Node) bool { return side.Kind == expr.Object || e.types.typeOf(side, s).element != nil }
	switch {
	case first == "nil" || second == "nil" || !slices.ContainsFunc(n.Items, isCollection):
		return call("tf."+op.method, first, second)
	case n.Text == "==":
		return call("tf.Identical", first, second)
	}
	return call("tf.Identical", first, second) + ".Not()"
}
