package schema

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// scope holds the names that loops and self bind.
type scope map[string]*known

func (s scope) plus(name string, value *known) scope {
	s = maps.Clone(s)
	s[name] = value
	return s
}

func (c *checker) instance(r *resource) *known {
	if block := c.block(r.provider, r.kind, r.typeName); block != nil {
		return &known{Type: Type{Kind: Object, Attributes: c.valueOf(block)}, provider: r.provider, label: r.typeName}
	}
	return nil
}

func (c *checker) valueOf(block *Block) map[string]*Attribute {
	if c.values[block] == nil {
		c.values[block] = block.Value().Attributes
	}
	return c.values[block]
}

// readsInBlock checks the references in a block whose for_each, if it has one, gives each.value its type.
func (c *checker) readsInBlock(body *jsondoc.Node, path []string, names scope) {
	names = c.withEach(body, names)
	var walk func(n *jsondoc.Node, path []string)
	walk = func(n *jsondoc.Node, path []string) {
		r := reader{checker: c, path: path}
		r.template(n.Str(), names)
		for _, item := range n.List() {
			if item != n {
				walk(item, path)
			}
		}
		for key, value := range n.Members() {
			keys := append(slices.Clip(path), key)
			if key != grammar.Comment && grammar.TextAt(keys) != grammar.Literal {
				r.template(key, names)
				walk(value, keys)
			}
		}
	}
	walk(body, path)
}

func (c *checker) withEach(body *jsondoc.Node, names scope) scope {
	return names.plus("each.value", c.valueIn(body.Get(grammar.ForEach), names).element())
}

// valueIn returns what some JSON stands for, and reports nothing.
func (c *checker) valueIn(n *jsondoc.Node, names scope) *known {
	var keys []string
	var parts []*known
	for key, member := range n.Members() {
		keys = append(keys, key)
		parts = append(parts, c.valueIn(member, names))
	}
	switch {
	case n.Is(jsondoc.Object):
		return objectOf(keys, parts)
	case n.Is(jsondoc.Array):
		for _, item := range n.Items {
			parts = append(parts, c.valueIn(item, names))
		}
		return listOf(common(parts))
	}
	return reader{checker: c, quiet: true}.template(n.Str(), names)
}

// reader follows expressions from resources to the attributes that they read.
type reader struct {
	*checker
	path  []string
	quiet bool
}

func (r reader) template(text string, names scope) *known {
	if !grammar.HasTemplate(text) {
		return nil
	}
	parsed, problems := hclsyntax.ParseTemplate([]byte(text), "", hcl.InitialPos)
	if problems.HasErrors() {
		return nil
	}
	return r.expression(parsed, names)
}

func (r reader) expression(expr hclsyntax.Node, names scope) *known {
	switch e := expr.(type) {
	case *hclsyntax.TemplateWrapExpr:
		return r.expression(e.Wrapped, names)
	case *hclsyntax.ParenthesesExpr:
		return r.expression(e.Expression, names)
	case *hclsyntax.ScopeTraversalExpr:
		return r.follow(r.root(e.Traversal, names))
	case *hclsyntax.RelativeTraversalExpr:
		return r.follow(r.expression(e.Source, names), e.Traversal)
	case *hclsyntax.IndexExpr:
		r.expression(e.Key, names)
		return r.expression(e.Collection, names).element()
	case *hclsyntax.AnonSymbolExpr:
		return names["*"]
	case *hclsyntax.SplatExpr:
		return listOf(r.expression(e.Each, names.plus("*", r.expression(e.Source, names).splatted())))
	case *hclsyntax.ConditionalExpr:
		r.expression(e.Condition, names)
		return r.either([]hclsyntax.Expression{e.TrueResult, e.FalseResult}, names)
	case *hclsyntax.TupleConsExpr:
		return listOf(r.either(e.Exprs, names))
	case *hclsyntax.ObjectConsExpr:
		return r.object(e, names)
	case *hclsyntax.ForExpr:
		inner := names.plus(e.KeyVar, nil).plus(e.ValVar, r.expression(e.CollExpr, names).element())
		r.expression(e.KeyExpr, inner)
		r.expression(e.CondExpr, inner)
		if value := r.expression(e.ValExpr, inner); !e.Group {
			return listOf(value) // only its elements are ever asked for, so a map is as good
		}
	case *hclsyntax.FunctionCallExpr:
		return r.call(e, names)
	case *hclsyntax.TemplateExpr:
		r.either(e.Parts, names)
	case *hclsyntax.TemplateJoinExpr:
		r.expression(e.Tuple, names)
	case *hclsyntax.BinaryOpExpr:
		r.expression(e.LHS, names)
		r.expression(e.RHS, names)
	case *hclsyntax.UnaryOpExpr:
		r.expression(e.Val, names)
	case *hclsyntax.ObjectConsKeyExpr:
		r.expression(e.Wrapped, names)
	}
	return nil
}

// either returns what some expressions have in common, apart from those that hold nothing.
func (r reader) either(exprs []hclsyntax.Expression, names scope) *known {
	var values []*known
	for _, expr := range exprs {
		if value := r.expression(expr, names); !isEmpty(expr) {
			values = append(values, value)
		}
	}
	return common(values)
}

// merged is either, and also follows one object of a provider's to which members are added by name.
func (r reader) merged(args []hclsyntax.Expression, names scope) *known {
	var others []hclsyntax.Expression
	added := map[string]*Attribute{}
	for _, arg := range args {
		keys, isSpelledOut := keysOf(arg)
		if !isSpelledOut {
			others = append(others, arg)
		}
		for _, key := range keys {
			added[key] = &Attribute{Type: Type{Kind: Dynamic}}
		}
	}
	if len(others) == 0 || len(others) == len(args) {
		return r.either(args, names)
	}
	for _, arg := range args {
		if !slices.Contains(others, arg) {
			r.expression(arg, names)
		}
	}
	base := r.either(others, names)
	if base == nil || base.Kind != Object {
		return nil
	}
	extended := *base
	extended.Attributes = maps.Clone(base.Attributes)
	maps.Copy(extended.Attributes, added)
	return &extended
}

// keysOf returns those of an object, with "" for one that is no literal, and reports whether all are.
func keysOf(expr hclsyntax.Expression) (keys []string, ok bool) {
	object, ok := expr.(*hclsyntax.ObjectConsExpr)
	if !ok {
		return nil, false
	}
	for _, item := range object.Items {
		key, _ := item.KeyExpr.Value(nil)
		keys = append(keys, textOf(key))
	}
	return keys, !slices.Contains(keys, "")
}

func isEmpty(expr hclsyntax.Expression) bool {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return e.Val.IsNull()
	case *hclsyntax.TupleConsExpr:
		return !slices.ContainsFunc(e.Exprs, func(item hclsyntax.Expression) bool { return !isEmpty(item) })
	case *hclsyntax.ObjectConsExpr:
		return len(e.Items) == 0
	}
	return false
}

func (r reader) object(e *hclsyntax.ObjectConsExpr, names scope) *known {
	keys, _ := keysOf(e)
	var members []*known
	for _, item := range e.Items {
		r.expression(item.KeyExpr, names)
		members = append(members, r.expression(item.ValueExpr, names))
	}
	return objectOf(keys, members)
}

// textOf returns "" for anything but a known string.
func textOf(v cty.Value) string {
	if !v.IsKnown() || v.IsNull() || v.Type() != cty.String {
		return ""
	}
	return v.AsString()
}

func (r reader) call(e *hclsyntax.FunctionCallExpr, names scope) *known {
	if provider, name, ok := grammar.ProviderOfFunction(e.Name); ok && r.providers[provider] != nil && !r.quiet {
		function, err := r.providers[provider].Function(name)
		r.errs = append(r.errs, err)
		at := place{checker: r.checker, provider: provider, path: r.path}
		if function == nil {
			at.refuse("has no function %s", name)
		} else {
			at.deprecated(function.Deprecation != "", "the function %s", name)
		}
	}
	// These two exist to tolerate an attribute that is missing.
	r.quiet = r.quiet || e.Name == "try" || e.Name == "can"
	switch e.Name {
	case "merge":
		return r.merged(e.Args, names)
	case "try", "coalesce", "coalescelist", "concat", "sensitive", "nonsensitive":
		return r.either(e.Args, names)
	}
	var first *known
	for _, argument := range slices.Backward(e.Args) {
		first = r.expression(argument, names)
	}
	switch e.Name {
	case "one", "element", "lookup":
		return first.element()
	case "values", "tolist", "toset", "tomap", "slice", "distinct", "reverse":
		return listOf(first.element())
	case "flatten":
		return listOf(first.innermost())
	}
	return nil
}

// root returns what a reference starts from, and the steps that remain.
func (r reader) root(traversal hcl.Traversal, names scope) (*known, hcl.Traversal) {
	words := []string{traversal.RootName()}
	for _, step := range traversal[1:] {
		attribute, _ := step.(hcl.TraverseAttr)
		words = append(words, attribute.Name)
	}
	if value, bound := names[words[0]]; bound {
		return value, traversal[1:]
	}
	reference := grammar.ReferenceOf(words)
	rest := traversal[len(reference.Head):]
	switch target := r.resources[reference.Address()]; {
	case reference.Kind == "":
		return names[reference.Address()], rest
	case reference.Type == "":
		return r.named(reference.Kind, reference.Name), rest
	case target != nil:
		return repeated(target.body, r.instance(target)), rest
	}
	return nil, nil
}

func (r reader) follow(value *known, steps hcl.Traversal) *known {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			value = r.attribute(value, step.Name)
		case hcl.TraverseIndex:
			value = r.attribute(value, textOf(step.Key))
		}
	}
	return value
}

// attribute reads a member of an object, or else an item. An empty name is an index.
func (r reader) attribute(value *known, name string) *known {
	switch {
	case value != nil && value.member != nil && name != "":
		return value.member(name)
	case value == nil || value.Kind != Object || name == "":
		return value.element()
	}
	found := value.Attributes[name]
	at := place{checker: r.checker, provider: value.provider, path: r.path}
	if found == nil {
		if !r.quiet {
			at.refuse("has no attribute %s in %s", name, value.label)
		}
		return nil
	}
	at.deprecated(found.Deprecated && !r.quiet, "the attribute %s in %s", name, value.label)
	return &known{Type: found.Type, provider: value.provider, label: value.label + "." + name}
}
