package expr

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// Only the parser's own tree can be evaluated, so the functions here take that.

// Syntax reads the native syntax. It is nil for what cannot be read, and the engine will say why.
func Syntax(text string) hcl.Expression {
	parsed, _ := syntaxOf(text, hclsyntax.ParseExpression)
	return parsed
}

// TemplateSyntax is Syntax for a string of the JSON syntax.
func TemplateSyntax(text string) hclsyntax.Expression {
	parsed, _ := syntaxOf(text, hclsyntax.ParseTemplate)
	return parsed
}

// Type reads a variable's type constraint. One that is nil or wrong allows anything, and the engine will say what is wrong.
func Type(constraint hcl.Expression) (cty.Type, *typeexpr.Defaults) {
	if constraint == nil {
		return cty.DynamicPseudoType, nil
	}
	t, defaults, problems := typeexpr.TypeConstraintWithDefaults(constraint)
	if problems.HasErrors() {
		return cty.DynamicPseudoType, nil
	}
	return t, defaults
}

// Value is an expression's own method, but for a number that it would take hours to spell out. The scope may be nil.
func Value(e hcl.Expression, scope *hcl.EvalContext) (cty.Value, error) {
	if native, ok := e.(hclsyntax.Expression); ok {
		if _, err := FromNative(native); errors.Is(err, ErrLongNumber) {
			return cty.DynamicVal, err
		}
	}
	value, problems := e.Value(scope)
	if problems.HasErrors() {
		return cty.DynamicVal, problems
	}
	for _, inner := range cty.DeepValues(value) {
		if inner.Type() == cty.Number && inner.IsKnown() && !inner.IsNull() && checkNumber(inner) != nil {
			return cty.DynamicVal, ErrLongNumber
		}
	}
	return value, nil
}

// Evaluate is Value as JSON. The result is nil if there is an error.
func Evaluate(e hcl.Expression, scope *hcl.EvalContext) (*jsondoc.Node, error) {
	value, err := Value(e, scope)
	if err != nil {
		return nil, err
	}
	data, err := ctyjson.Marshal(value, value.Type())
	if err != nil {
		return nil, err
	}
	return jsondoc.FromValid(data), nil
}

// Constant returns the value of some text in the native syntax, or nil if it is no constant.
func Constant(text string) *jsondoc.Node {
	parsed := Syntax(text)
	if parsed == nil {
		return nil
	}
	value, _ := Evaluate(parsed, nil)
	return value
}

// FromJSON returns the literal that has a value of JSON's, or nil if there is none.
func FromJSON(value *jsondoc.Node) *Node {
	if value == nil {
		return nil
	}
	if n, err := Parse(grammar.Escape(string(value.Compact()))); err == nil {
		return n
	}
	return nil
}

// Needs returns the references that a scope must answer for an expression to have a value.
func Needs(e hcl.Expression) (references []grammar.Reference) {
	for _, traversal := range e.Variables() {
		names := []string{traversal.RootName()}
		for _, step := range traversal[1:] {
			attribute, isAttribute := step.(hcl.TraverseAttr)
			if !isAttribute {
				break
			}
			names = append(names, attribute.Name)
		}
		references = append(references, grammar.ReferenceOf(names))
	}
	return references
}
