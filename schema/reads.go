package schema

import (
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

func (c *checker) instance(r *resource) *known {
	block := c.block(r.provider, r.kind, r.typeName)
	if block == nil {
		return nil
	}
	if c.values[block] == nil {
		c.values[block] = block.Value().Attributes
	}
	return &known{Type: Type{Kind: Object, Attributes: c.values[block]}, provider: r.provider, label: r.typeName}
}

// reader follows expressions from resources to the attributes that they read.
type reader struct {
	*checker
	path  []string
	quiet bool
	// bound holds the names that loops and self bind.
	bound map[string]*known
}

func (c *checker) readerAt(path ...string) reader { return reader{checker: c, path: path} }

func (r reader) with(name string, value *known) reader {
	bound := map[string]*known{}
	maps.Copy(bound, r.bound)
	bound[name] = value
	r.bound = bound
	return r
}

// withEach gives each.value its type by a block's for_each, if it has one.
func (r reader) withEach(body *jsondoc.Node) reader {
	return r.with("each.value", r.valueIn(body.Get(grammar.ForEach)).element())
}

// checkBlock checks the references in a block's body.
func (r reader) checkBlock(body *jsondoc.Node) { r.withEach(body).checkStrings(body) }

func (r reader) checkStrings(n *jsondoc.Node) {
	r.template(n.Str())
	for _, item := range n.List() {
		if item != n {
			r.checkStrings(item)
		}
	}
	for key, value := range n.Members() {
		inner := r
		inner.path = append(slices.Clip(r.path), key)
		if key != grammar.Comment && grammar.TextAt(inner.path) != grammar.Literal {
			r.template(key)
			inner.checkStrings(value)
		}
	}
}

// valueIn returns what some JSON stands for, and reports nothing.
func (r reader) valueIn(n *jsondoc.Node) *known {
	var parts []*known
	switch {
	case n.Is(jsondoc.Object):
		for _, member := range n.Members() {
			parts = append(parts, r.valueIn(member))
		}
		return objectOf(n.Keys(), parts)
	case n.Is(jsondoc.Array):
		for _, item := range n.Items {
			parts = append(parts, r.valueIn(item))
		}
		return listOf(common(parts))
	}
	r.quiet = true
	return r.template(n.Str())
}

func (r reader) template(text string) *known {
	if !grammar.HasTemplate(text) {
		return nil
	}
	parsed, err := expr.ParseTemplate(text)
	if err != nil {
		return nil
	}
	return r.expression(parsed)
}

// splatItem is the name under which a reader has what a splat visits.
const splatItem = "*"

func (r reader) expression(n *expr.Node) *known {
	if n == nil {
		return nil
	}
	if dotted := n.Dotted(); dotted != nil {
		value, rest := r.root(dotted)
		for _, name := range rest {
			value = r.attribute(value, name)
		}
		return value
	}
	switch n.Kind {
	case expr.Attribute:
		return r.attribute(r.expression(n.Items[0]), n.Text)
	case expr.Index:
		r.expression(n.Items[1])
		return r.attribute(r.expression(n.Items[0]), n.Items[1].Str())
	case expr.Item:
		return r.bound[splatItem]
	case expr.Splat:
		item := r.expression(n.Items[0]).splatted()
		return listOf(r.with(splatItem, item).expression(n.Items[1]))
	case expr.Tuple:
		return listOf(r.either(n.Items))
	case expr.Object:
		return r.object(n)
	case expr.For:
		return r.loop(n)
	case expr.Call:
		return r.call(n)
	}
	if n.IsChoice() {
		r.expression(n.Items[0])
		return r.either(n.Items[1:])
	}
	r.either(n.Items)
	return nil
}

func (r reader) loop(n *expr.Node) *known {
	inner := r.with(n.Key, nil).with(n.Value, r.expression(n.Items[0]).element())
	inner.expression(n.Items[2])
	inner.expression(n.Items[3])
	value := inner.expression(n.Items[1])
	if n.Flag {
		return nil
	}
	return listOf(value) // only its elements are ever asked for, so a map is as good
}

// either returns what some expressions have in common, apart from those that hold nothing.
func (r reader) either(all []*expr.Node) *known {
	var values []*known
	for _, n := range all {
		if value := r.expression(n); holdsAnything(n) {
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
func (r reader) merged(args []*expr.Node) *known {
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
		return r.either(args)
	}
	r.either(spelledOut)
	base := r.either(others)
	if base == nil || base.Kind != Object {
		return nil
	}
	extended := *base
	extended.Attributes = maps.Clone(base.Attributes)
	maps.Copy(extended.Attributes, added)
	return &extended
}

func (r reader) object(n *expr.Node) *known {
	var keys []string
	var members []*known
	for key, value := range n.Pairs() {
		r.expression(key)
		keys = append(keys, key.Str())
		members = append(members, r.expression(value))
	}
	return objectOf(keys, members)
}

func (r reader) call(n *expr.Node) *known {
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
		return r.merged(n.Items)
	case "try", "coalesce", "coalescelist", "concat", "sensitive", "nonsensitive":
		return r.either(n.Items)
	}
	var first *known
	for _, argument := range slices.Backward(n.Items) {
		first = r.expression(argument)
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
func (r reader) root(dotted []string) (*known, []string) {
	if value, isBound := r.bound[dotted[0]]; isBound {
		return value, dotted[1:]
	}
	reference := grammar.ReferenceOf(dotted)
	switch target := r.resources[reference.Address()]; {
	case reference.Kind == "":
		return r.bound[reference.Address()], reference.Rest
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
