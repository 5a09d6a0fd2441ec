package textfile

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/tidwall/gjson"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
)

// maxHCLDepth bounds how deep the parser and all that walks its tree recurse. An operator nests as a bracket does.
const maxHCLDepth = 10 * MaxDepth

func depthError(where string) error {
	return diag.Errorf(where, "nests deeper than the limit of %d levels", maxHCLDepth).
		WithFix("each bracket and each operator of one expression is a level; split it into local values")
}

// checkDepth looks at a Terraform file in either syntax.
func checkDepth(name string, text []byte) (err error) {
	if !strings.HasSuffix(name, ".json") {
		if line := tooDeepAt(text, hclsyntax.LexConfig); line > 0 {
			return depthError(diag.At(name, line))
		}
		return nil
	}
	if tooDeep(text, maxHCLDepth) {
		return depthError(name)
	}
	var visit func(key, value gjson.Result) bool
	visit = func(key, value gjson.Result) bool {
		if templateTooDeep(key.Str) || templateTooDeep(value.Str) {
			err = depthError(name)
		} else if value.Type == gjson.JSON && len(value.Raw) > maxHCLDepth {
			value.ForEach(visit)
		}
		return err == nil
	}
	visit(gjson.Result{}, gjson.ParseBytes(text))
	return err
}

// CheckExpressionDepth is for one expression, or one string of the JSON syntax.
func CheckExpressionDepth(text string) error {
	isLongExpression := len(text) > maxHCLDepth && !grammar.HasTemplate(text)
	if templateTooDeep(text) || isLongExpression && tooDeepAt([]byte(text), hclsyntax.LexExpression) > 0 {
		return depthError("")
	}
	return nil
}

func templateTooDeep(text string) bool {
	return len(text) > maxHCLDepth && grammar.HasTemplate(text) && tooDeepAt([]byte(text), hclsyntax.LexTemplate) > 0
}

// level is an open bracket, quote or interpolation, or the file itself.
type level struct {
	// operators counts those of the expression that is being read, or in a template the open directives.
	operators int
	// linesEnd says that a line break ends an expression here.
	linesEnd bool
}

// tooDeepAt returns the line on which the limit is passed, or 0.
func tooDeepAt(text []byte, lex func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)) int {
	// Tokens are large, so a start that settles the matter spares making them all.
	for _, size := range []int{64 << 10, 1 << 20} {
		if len(text) > 4*size {
			if line := deepLine(text[:size], lex); line > 0 {
				return line
			}
		}
	}
	return deepLine(text, lex)
}

func deepLine(text []byte, lex func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)) int {
	signs := 0
	for _, c := range text {
		if strings.IndexByte("([{\"<>!-+*/%&|?.=", c) >= 0 {
			signs++
		}
	}
	if signs <= maxHCLDepth {
		return 0
	}
	tokens, _ := lex(text, "", hcl.InitialPos)
	n := nesting{levels: []level{{linesEnd: true}}}
	for i, token := range tokens {
		n.take(token, tokens[i+1:])
		if n.depth > maxHCLDepth {
			return token.Range.Start.Line
		}
	}
	return 0
}

type nesting struct {
	levels []level
	depth  int
}

func (n *nesting) open(l level) {
	n.levels = append(n.levels, l)
	n.depth++
}

func (n *nesting) count(operators int) {
	top := &n.levels[len(n.levels)-1]
	operators = max(operators, -top.operators)
	top.operators += operators
	n.depth += operators
}

func (n *nesting) take(token hclsyntax.Token, rest hclsyntax.Tokens) {
	top := n.levels[len(n.levels)-1]
	switch token.Type {
	case hclsyntax.TokenTemplateControl:
		n.count(map[string]int{"if": 1, "for": 1, "endif": -1, "endfor": -1}[nextWord(rest)])
		n.open(level{})
	case hclsyntax.TokenOBrace:
		n.open(level{linesEnd: nextWord(rest) != "for"})
	case hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc, hclsyntax.TokenTemplateInterp:
		n.open(level{})
	case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen,
		hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc, hclsyntax.TokenTemplateSeqEnd:
		if len(n.levels) > 1 {
			n.levels = n.levels[:len(n.levels)-1]
			n.depth -= 1 + top.operators
		}
		if token.Type == hclsyntax.TokenCBrack {
			n.count(1) // an index
		}
	case hclsyntax.TokenComma, hclsyntax.TokenEqual:
		n.count(-top.operators)
	case hclsyntax.TokenNewline, hclsyntax.TokenComment:
		if top.linesEnd && bytes.HasSuffix(token.Bytes, []byte("\n")) {
			n.count(-top.operators)
		}
	case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
		hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenQuestion, hclsyntax.TokenDot, hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual,
		hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
		n.count(1)
	default:
	}
}

func nextWord(tokens hclsyntax.Tokens) string {
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenComment {
			return string(token.Bytes)
		}
	}
	return ""
}
