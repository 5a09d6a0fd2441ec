package gocode

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/tfsynth/tfsynth/internal/expr"
)

// quote writes a string, between backquotes where that reads better.
func quote(text string) string {
	needsEscape := func(c rune) bool { return c == '`' || !unicode.IsPrint(c) && c != '\n' && c != '\t' }
	if strings.ContainsAny(strings.TrimSuffix(text, "\n"), "\"\\\n") && !strings.ContainsFunc(text, needsEscape) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

func (e *expressionWriter) template(n *expr.Node, s *scope) string {
	if only := n.Parts()[0]; len(n.Parts()) == 1 && !only.IsDirective() {
		// By itself, a value would not be made a string.
		return call("tf.Raw[string]", quote(`"${`)+" + "+e.as(only, stringType, s)+" + "+quote(`}${""}"`))
	}
	return e.concatenation(n, s)
}

func (e *expressionWriter) concatenation(n *expr.Node, s *scope) string {
	var b strings.Builder
	parts := n.Parts()
	for i, part := range parts {
		code := e.part(part, len(parts) == 1, s)
		switch {
		case i == 0:
		case len(lastLine(b.String()))+len(firstLine(code)) > widest:
			b.WriteString(" +\n")
		default:
			b.WriteString(" + ")
		}
		b.WriteString(code)
	}
	return b.String()
}

func (e *expressionWriter) part(n *expr.Node, isAlone bool, s *scope) string {
	switch t := e.types.typeOf(n, s); {
	case n.Kind == expr.Join:
		loop := n.Items[0]
		over, inner := e.types.forScope(loop, s)
		collection := e.as(loop.Items[0], over, s)
		return call("tf.TextFor", collection, closure([]*scope{inner.outer, inner}, "string", e.concatenation(loop.Items[1], inner)))
	case n.IsDirective():
		return call("tf.TextIf", e.as(n.Items[0], boolType, s), e.concatenation(n.Items[1], s), e.concatenation(n.Items[2], s))
	case isAlone || n.Kind == expr.Number || n.Kind == expr.Bool || e.types.fits(n, stringType, s):
	case t == numberType || t == boolType || t == unknownType:
		return e.natural(n, s) + ".String()"
	}
	return e.as(n, stringType, s)
}
