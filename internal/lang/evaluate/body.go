package evaluate

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// body returns a block's arguments and nested blocks with their values, and with the blocks that each dynamic one stands for.
func (s *scope) body(body *jsondoc.Node, bound names, meta []string) (*jsondoc.Node, Origins) {
	evaluated := jsondoc.NewObject()
	origins := Origins{}
	for key, member := range body.Members() {
		if key != grammar.Comment && !slices.Contains(meta, key) && !isDynamic(key, member) {
			member, origins[key] = s.member(member, bound)
			evaluated.Add(key, member)
		}
	}
	for _, group := range body.Get(grammar.Dynamic).List() {
		for name, generators := range group.Members() {
			for _, generator := range generators.List() {
				if generator.Get(grammar.ForEach) != nil {
					origins[name] |= s.generate(evaluated, name, generator, bound)
				}
			}
		}
	}
	return evaluated, origins
}

// isDynamic tells such blocks from a map's key of that name.
func isDynamic(key string, n *jsondoc.Node) bool {
	if key != grammar.Dynamic || len(n.List()) == 0 {
		return false
	}
	for _, generators := range n.List()[0].Members() {
		return slices.ContainsFunc(generators.List(), func(g *jsondoc.Node) bool { return g.Get(grammar.ForEach) != nil })
	}
	return false
}

// member takes an object for a block unless its keys are templates, which comes to the same for a map.
func (s *scope) member(n *jsondoc.Node, bound names) (evaluated *jsondoc.Node, origin Origin) {
	switch {
	case n.Is(jsondoc.Array):
		evaluated = jsondoc.NewArray()
		for _, item := range n.Items {
			item, from := s.member(item, bound)
			evaluated.Items = append(evaluated.Items, item)
			origin |= from
		}
		return evaluated, origin
	case n.Is(jsondoc.Object) && !slices.ContainsFunc(n.Keys(), grammar.HasTemplate):
		evaluated, origins := s.body(n, bound, nil)
		return evaluated, origins.All()
	}
	v := s.node(n, bound)
	if !v.IsKnown() {
		v.origin = 0
	}
	return asJSON(v.Value), v.origin
}

// generate adds to a body the blocks of one dynamic block. One whose items are unknown stays dynamic.
func (s *scope) generate(body *jsondoc.Node, name string, generator *jsondoc.Node, bound names) Origin {
	over := s.node(generator.Get(grammar.ForEach), bound)
	iterator := cmp.Or(generator.Get(grammar.Iterator).Str(), name)
	origin := over.origin
	var blocks []*jsondoc.Node
	for _, pair := range pairsOf(over) {
		for _, content := range generator.Get(grammar.Content).List() {
			block, from := s.member(content, bound.with(iterator, pair))
			blocks = append(blocks, block)
			origin |= from
		}
	}
	switch {
	case len(blocks) == 0:
	case isIterable(over.Value):
		body.Set(name, jsondoc.NewArray(slices.Concat(body.Get(name).List(), blocks)...))
	default:
		body.Ensure(grammar.Dynamic, name).Set(grammar.ForEach, asJSON(cty.DynamicVal)).Set(grammar.Content, blocks[0])
		return 0
	}
	return origin
}

func isIterable(v cty.Value) bool {
	return v.IsKnown() && !v.IsNull() && v.CanIterateElements() && (!v.Type().IsSetType() || v.IsWhollyKnown())
}

func wholeNumber(v cty.Value) (n int64, known bool) {
	v, err := convert.Convert(v, cty.Number)
	if err != nil || !v.IsKnown() || v.IsNull() {
		return 0, false
	}
	n, _ = v.AsBigFloat().Int64()
	return n, true
}

// asJSON spells a value as Terraform JSON, in which its text stays text.
func asJSON(v cty.Value) *jsondoc.Node {
	switch t := v.Type(); {
	case v.IsNull():
		return &jsondoc.Node{}
	case !v.IsKnown():
	case t == cty.String:
		return jsondoc.NewString(grammar.Escape(v.AsString()))
	case t.IsPrimitiveType():
		if data, err := ctyjson.Marshal(v, t); err == nil {
			return jsondoc.FromValid(data)
		}
	case t.IsMapType() || t.IsObjectType():
		object := jsondoc.NewObject()
		for key, member := range v.Elements() {
			object.Add(grammar.Escape(key.AsString()), asJSON(member))
		}
		return object
	case isIterable(v):
		array := jsondoc.NewArray()
		for _, item := range v.Elements() {
			array.Items = append(array.Items, asJSON(item))
		}
		return array
	}
	return jsondoc.NewString("${var." + UnknownVariable + "}")
}

// literal reads JSON that holds no templates.
func literal(n *jsondoc.Node) cty.Value {
	var simple ctyjson.SimpleJSONValue
	if n == nil || simple.UnmarshalJSON(n.Compact()) != nil {
		return cty.DynamicVal
	}
	return simple.Value
}
