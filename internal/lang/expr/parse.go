package expr

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// ParseTemplate reads a string of the JSON syntax.
func ParseTemplate(text string) (*Node, error) {
	if !grammar.HasTemplate(text) {
		return String(text), nil
	}
	m := onlyReference.FindStringSubmatch(text)
	if m != nil && len(text) < 1000 && !slices.Contains([]string{"true", "false", "null"}, m[1]) {
		n := Of(Name, m[1])
		for name := range strings.SplitSeq(m[2][1:], ".") {
			n = Of(Attribute, name, n)
		}
		return n, nil
	}
	return parse(text, hclsyntax.ParseTemplate)
}

// onlyReference is most templates, and spares them the parser.
var onlyReference = regexp.MustCompile(`^\$\{([A-Za-z_][\w-]*)((?:\.[A-Za-z_][\w-]*)+)\}$`)

// Parse reads the native syntax.
func Parse(text string) (*Node, error) { return parse(text, hclsyntax.ParseExpression) }

type parser func([]byte, string, hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics)

func parse(text string, read parser) (*Node, error) {
	parsed, err := syntaxOf(text, read)
	if err != nil {
		return nil, err
	}
	return (&converter{}).whole(parsed)
}

// syntaxOf returns nil with an error.
func syntaxOf(text string, read parser) (hclsyntax.Expression, error) {
	if err := textfile.CheckExpressionDepth(text); err != nil {
		return nil, err
	}
	parsed, problems := read([]byte(text), "", hcl.InitialPos)
	if problems.HasErrors() {
		return nil, errors.New(problems[0].Summary + ": " + problems[0].Detail)
	}
	return parsed, nil
}

// ParseTraversal reads names and literal keys, as in a.b["c"].d. It is nil for anything else.
func ParseTraversal(text string) *Node {
	traversal, problems := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if problems.HasErrors() {
		return nil
	}
	n, err := FromNative(&hclsyntax.ScopeTraversalExpr{Traversal: traversal})
	if err != nil {
		return nil
	}
	return n
}

// FromNative converts what the parser has read from a file.
func FromNative(e hclsyntax.Expression) (*Node, error) { return (&converter{hasLines: true}).whole(e) }

type converter struct {
	hasLines bool
	err      error
}

func (c *converter) whole(e hclsyntax.Expression) (*Node, error) {
	n := c.node(e)
	return n, c.err
}

func (c *converter) all(expressions ...hclsyntax.Expression) []*Node {
	nodes := make([]*Node, len(expressions))
	for i, e := range expressions {
		if e != nil {
			nodes[i] = c.node(e)
		}
	}
	return nodes
}

func (c *converter) node(e hclsyntax.Expression) *Node {
	n := c.convert(e)
	if c.hasLines {
		n.Line = int32(e.Range().Start.Line)
	}
	return n
}

var operators = map[*hclsyntax.Operation]string{
	hclsyntax.OpLogicalOr:          "||",
	hclsyntax.OpLogicalAnd:         "&&",
	hclsyntax.OpLogicalNot:         "!",
	hclsyntax.OpEqual:              "==",
	hclsyntax.OpNotEqual:           "!=",
	hclsyntax.OpGreaterThan:        ">",
	hclsyntax.OpGreaterThanOrEqual: ">=",
	hclsyntax.OpLessThan:           "<",
	hclsyntax.OpLessThanOrEqual:    "<=",
	hclsyntax.OpAdd:                "+",
	hclsyntax.OpSubtract:           "-",
	hclsyntax.OpMultiply:           "*",
	hclsyntax.OpDivide:             "/",
	hclsyntax.OpModulo:             "%",
	hclsyntax.OpNegate:             "-",
}

func (c *converter) convert(e hclsyntax.Expression) *Node {
	switch e := e.(type) {
	case *hclsyntax.LiteralValueExpr:
		return c.literal(e.Val)
	case *hclsyntax.ParenthesesExpr:
		return c.node(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return c.node(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		return Joined(c.all(e.Parts...)...)
	case *hclsyntax.TemplateJoinExpr:
		return Of(Join, "", c.node(e.Tuple))
	case *hclsyntax.TupleConsExpr:
		return Of(Tuple, "", c.all(e.Exprs...)...)
	case *hclsyntax.ObjectConsExpr:
		object := Of(Object, "")
		for _, item := range e.Items {
			object.Items = append(object.Items, c.node(item.KeyExpr), c.node(item.ValueExpr))
		}
		return object
	case *hclsyntax.ObjectConsKeyExpr:
		return c.key(e)
	case *hclsyntax.ScopeTraversalExpr:
		return c.follow(Of(Name, e.Traversal.RootName()), e.Traversal[1:])
	case *hclsyntax.RelativeTraversalExpr:
		return c.follow(c.node(e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		return Of(Index, "", c.all(e.Collection, e.Key)...)
	case *hclsyntax.SplatExpr:
		return Of(Splat, "", c.all(e.Source, e.Each)...)
	case *hclsyntax.AnonSymbolExpr:
		return Of(Item, "")
	case *hclsyntax.FunctionCallExpr:
		return &Node{Kind: Call, Text: e.Name, Items: c.all(e.Args...), Flag: e.ExpandFinal}
	case *hclsyntax.UnaryOpExpr:
		operand := c.node(e.Val)
		if e.Op == hclsyntax.OpNegate && operand.Kind == Number && operand.Text[0] != '-' {
			return Of(Number, "-"+operand.Text)
		}
		return Of(Operator, operators[e.Op], operand)
	case *hclsyntax.BinaryOpExpr:
		return Of(Operator, operators[e.Op], c.all(e.LHS, e.RHS)...)
	case *hclsyntax.ConditionalExpr:
		isDirective := e.SrcRange.Start.Byte < e.Condition.Range().Start.Byte
		return &Node{Kind: Operator, Text: Choice, Items: c.all(e.Condition, e.TrueResult, e.FalseResult), Flag: isDirective}
	case *hclsyntax.ForExpr:
		return &Node{Kind: For, Items: c.all(e.CollExpr, e.ValExpr, e.KeyExpr, e.CondExpr), Key: e.KeyVar, Value: e.ValVar, Flag: e.Group}
	}
	c.err = fmt.Errorf("an expression of the kind %T is not supported", e)
	return &Node{}
}

func (c *converter) key(e *hclsyntax.ObjectConsKeyExpr) *Node {
	if word := hcl.ExprAsKeyword(e.Wrapped); word != "" && !e.ForceNonLiteral {
		return String(word)
	}
	key := c.node(e.Wrapped)
	if _, bare := e.Wrapped.(*hclsyntax.ScopeTraversalExpr); bare && !e.ForceNonLiteral && key.Dotted() != nil {
		return Of(Path, strings.Join(key.Dotted(), "."))
	}
	return key
}

func (c *converter) follow(n *Node, steps hcl.Traversal) *Node {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			n = Of(Attribute, step.Name, n)
		case hcl.TraverseIndex:
			n = Of(Index, "", n, c.literal(step.Key))
		}
	}
	return n
}

func (c *converter) literal(v cty.Value) *Node {
	switch {
	case v.IsNull():
		return &Node{}
	case v.Type() == cty.String:
		return Of(Text, v.AsString())
	case v.Type() == cty.Bool:
		return Of(Bool, strconv.FormatBool(v.True()))
	}
	n, err := number(v)
	c.err = errors.Join(c.err, err)
	return n
}

const longestNumber = 4096 // bytes, with room for zeros that say nothing

// ParseNumber reads a number of JSON's.
func ParseNumber(text string) (*Node, error) {
	if _, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Of(Number, text), nil
	}
	if len(text) > longestNumber {
		return nil, ErrLongNumber
	}
	v, err := cty.ParseNumberVal(text)
	if err != nil {
		return nil, err
	}
	return number(v)
}

// checkNumber refuses one that would take hours to spell out.
func checkNumber(v cty.Value) error {
	const largestExponent = 3400 // in binary digits
	if f := v.AsBigFloat(); f.IsInf() || f.MantExp(nil) > largestExponent || f.MantExp(nil) < -largestExponent {
		return ErrLongNumber
	}
	return nil
}

// ErrLongNumber is the error for such a number.
var ErrLongNumber = errors.New("a number is past the limit of 1,000 digits")

// number spells equal numbers alike.
func number(v cty.Value) (*Node, error) {
	f := v.AsBigFloat()
	if whole, accuracy := f.Int64(); accuracy == 0 && f.IsInt() && !f.Signbit() {
		return Of(Number, strconv.FormatInt(whole, 10)), nil
	}
	if err := checkNumber(v); err != nil {
		return Of(Number, "0"), err
	}
	return Of(Number, f.Text('f', -1)), nil
}
