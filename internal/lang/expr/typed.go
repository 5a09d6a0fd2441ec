package expr

import (
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// The engines work out timestamp() only when they apply, so in a plan whatever is made of it is unknown.
var (
	unknownText   = Of(Call, "timestamp")
	unknownValue  = Of(Call, "jsondecode", unknownText)
	unknownNumber = Of(Call, "length", unknownText)
)

// Typed returns an expression for which a plan has just some value: of its type, and unknown where it is.
func Typed(v cty.Value) *Node {
	t := v.Type()
	switch {
	case !v.IsKnown() && t.HasDynamicTypes():
		return unknownValue
	case !v.IsKnown():
		return Of(Index, "", Typed(sample(cty.List(t))), unknownNumber)
	case v.IsNull() && t == cty.DynamicPseudoType:
		return &Node{}
	case v.IsNull():
		return ofType(&Node{}, t)
	case t == cty.String:
		return String(v.AsString())
	case t == cty.Number:
		return Of(Number, v.AsBigFloat().Text('f', -1))
	case t == cty.Bool:
		return Of(Bool, strconv.FormatBool(v.True()))
	}
	return typedCollection(v)
}

func typedCollection(v cty.Value) *Node {
	t := v.Type()
	written := Of(Tuple, "")
	if t.IsMapType() || t.IsObjectType() {
		written.Kind = Object
	}
	for key, item := range v.Elements() {
		if written.Kind == Object {
			written.Items = append(written.Items, Typed(key))
		}
		written.Items = append(written.Items, Typed(item))
	}
	switch {
	case !t.IsCollectionType():
		return written
	case len(written.Items) == 0 && !t.HasDynamicTypes():
		return ofType(written, t)
	case t.IsListType():
		return Of(Call, "tolist", written)
	case t.IsSetType():
		return Of(Call, "toset", written)
	}
	return Of(Call, "tomap", written)
}

// ofType converts what is null or empty. The language has no cast, but a conditional gives both its results one type.
func ofType(n *Node, t cty.Type) *Node {
	return Of(Operator, Choice, Of(Bool, "true"), n, Typed(sample(t)))
}

// sample returns a value from which its type can be told.
func sample(t cty.Type) cty.Value {
	switch {
	case t == cty.String:
		return cty.StringVal("")
	case t == cty.Number:
		return cty.Zero
	case t == cty.Bool:
		return cty.False
	case t.IsListType():
		return cty.ListVal([]cty.Value{sample(t.ElementType())})
	case t.IsSetType():
		return cty.SetVal([]cty.Value{sample(t.ElementType())})
	case t.IsMapType():
		return cty.MapVal(map[string]cty.Value{"key": sample(t.ElementType())})
	case t.IsObjectType():
		members := map[string]cty.Value{}
		for name, member := range t.AttributeTypes() {
			members[name] = sample(member)
		}
		return cty.ObjectVal(members)
	case t.IsTupleType():
		var items []cty.Value
		for _, item := range t.TupleElementTypes() {
			items = append(items, sample(item))
		}
		return cty.TupleVal(items)
	}
	return cty.NullVal(t)
}
