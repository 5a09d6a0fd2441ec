package schema

import (
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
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
	parsed, err := expr.ParseTemplate(text)
	if err != nil {
		return nil
	}
	return r.expression(parsed, names)
}

// splatItem is the name under which a scope has what a splat visits.
const splatItem = "*"

func (r reader) expression(n *expr.Node, names scope) *known {
	if n == nil {
		return nil
	}
	if dotted := n.Dotted(); dotted != nil {
		value, rest := r.root(dotted, names)
		for _, name := range rest {
			value = r.attribute(value, name)
		}
		return value
	}
	switch n.Kind {
	case expr.Attribute:
		return r.attribute(r.expression(n.Items[0], names), n.Text)
	case expr.Index:
		r.expression(n.Items[1], names)
		return r.attribute(r.expression(n.Items[0], names), n.Items[1].Str())
	case expr.Item:
		return names[splatItem]
	case expr.Splat:
		item := r.expression(n.Items[0], names).splatted()
		return listOf(r.expression(n.Items[1], names.plus(splatItem, item)))
	case expr.Tuple:
		return listOf(r.either(n.Items, names))
	case expr.Object:
		return r.object(n, names)
	case expr.For:
		return r.loop(n, names)
	case expr.Call:
		return r.call(n, names)
	}
	if n.IsChoice() {
		r.expression(n.Items[0], names)
		return r.either(n.Items[1:], names)
	}
	r.either(n.Items, names)
	return nil
}

func (r reader) loop(n *expr.Node, names scope) *known {
	inner := names.plus(n.Key, nil).plus(n.Value, r.expression(n.Items[0], names).element())
	r.expression(n.Items[2], inner)
	r.expression(n.Items[3], inner)
	value := r.expression(n.Items[1], inner)
	if n.Flag {
		return nil
	}
	return listOf(value) // only its elements are ever asked for, so a map is as good
}

// either returns what some expressions have in common, apart from those that hold nothing.
func (r reader) either(all []*expr.Node, names scope) *known {
	var values []*known
	for _, n := range all {
		if value := r.expression(n, names); holdsAnything(n) {
			values = append(values, value)
		}
	}
	return common(values)
}

func holdsAnything(n *expr.Node) bool {
	if n.Is(expr.Tuple) {
		return slices.ContainsFunc(n.Items, holdsAnything)
	}
	return !n.Is(expr.Null) && (!n.Is(expr.Object) || len(n.Items) > 0)
}

// merged is either, and also follows one object of a provider's to which members are added by name.
func (r reader) merged(args []*expr.Node, names scope) *known {
	var spelledOut, others []*expr.Node
	added := map[string]*Attribute{}
	for _, arg := range args {
		keys, areFixed := arg.FixedKeys()
		if areFixed {
			spelledOut = append(spelledOut, arg)
		} else {
			others = append(others, arg)
		}
		for _, key := range keys {
			added[key] = &Attribute{Type: Type{Kind: Dynamic}}
		}
	}
	if len(others) == 0 || len(spelledOut) == 0 {
		return r.either(args, names)
	}
	r.either(spelledOut, names)
	base := r.either(others, names)
	if base == nil || base.Kind != Object {
		return nil
	}
	extended := *base
	extended.Attributes = maps.Clone(base.Attributes)
	maps.Copy(extended.Attributes, added)
	return &extended
}

func (r reader) object(n *expr.Node, names scope) *known {
	var keys []string
	var members []*known
	for key, value := range n.Pairs() {
		r.expression(key, names)
		keys = append(keys, key.Str())
		members = append(members, r.expression(value, names))
	}
	return objectOf(keys, members)
}

func (r reader) call(n *expr.Node, names scope) *known {
	if provider, name, ok := grammar.ProviderOfFunction(n.Text); ok && r.providers[provider] != nil && !r.quiet {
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
	r.quiet = r.quiet || n.Text == "try" || n.Text == "can"
	switch n.Text {
	case "merge":
		return r.merged(n.Items, names)
	case "try", "coalesce", "coalescelist", "concat", "sensitive", "nonsensitive":
		return r.either(n.Items, names)
	}
	var first *known
	for _, argument := range slices.Backward(n.Items) {
		first = r.expression(argument, names)
	}
	switch n.Text {
	case "one", "element", "lookup":
		return first.element()
	case "values", "tolist", "toset", "tomap", "slice", "distinct", "reverse":
		return listOf(first.element())
	case "flatten":
		return listOf(first.innermost())
	}
	return nil
}

// root returns what a reference starts from, and the names that remain.
func (r reader) root(dotted []string, names scope) (*known, []string) {
	if value, bound := names[dotted[0]]; bound {
		return value, dotted[1:]
	}
	reference := grammar.ReferenceOf(dotted)
	switch target := r.resources[reference.Address()]; {
	case reference.Kind == "":
		return names[reference.Address()], reference.Rest
	case reference.Type == "":
		return r.named(reference.Kind, reference.Name), reference.Rest
	case target != nil:
		return repeated(target.body, r.instance(target)), reference.Rest
	}
	return nil, nil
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
