package gocode

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// quote writes a string, between backquotes where that reads better.
func quote(text string) string {
	needsEscape := func(c rune) bool { return c == '`' || !unicode.IsPrint(c) && c != '\n' && c != '\t' }
	if strings.ContainsAny(strings.TrimSuffix(text, "\n"), "\"\\\n") && !strings.ContainsFunc(text, needsEscape) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

func writeTemplate(n *expr.Node, s *scope) string {
	if only := n.Parts()[0]; len(n.Parts()) == 1 && !only.IsDirective() {
		// By itself, a value would not be made a string.
		return call("tf.Raw[string]", quote(`"${`)+" + "+writeAs(only, stringType, s)+" + "+quote(`}${""}"`))
	}
	return writeConcatenation(n, s)
}

func writeConcatenation(n *expr.Node, s *scope) string {
	var b strings.Builder
	parts := n.Parts()
	for i, part := range parts {
		code := writePart(part, len(parts) == 1, s)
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

func writePart(n *expr.Node, isAlone bool, s *scope) string {
	switch t := s.typeOf(n); {
	case n.Kind == expr.Join:
		loop := n.Items[0]
		over, inner := s.forScope(loop)
		collection := writeAs(loop.Items[0], over, s)
		return call("tf.TextFor", collection, closure([]*scope{inner.outer, inner}, "string", writeConcatenation(loop.Items[1], inner)))
	case n.IsDirective():
		return call("tf.TextIf", writeAs(n.Items[0], boolType, s), writeConcatenation(n.Items[1], s), writeConcatenation(n.Items[2], s))
	case isAlone || n.Kind == expr.Number || n.Kind == expr.Bool || s.fits(n, stringType):
	case t == numberType || t == boolType || t == unknownType:
		return writeNatural(n, s) + ".String()"
	}
	return writeAs(n, stringType, s)
}
