package gocode

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/expr"
)

// inference gives the expressions of one unit their Go types. It writes no code.
type inference struct {
	unit    *unit
	symbols *symbolTable
	known   map[*expr.Node]*goType
}

// typeOf returns the type that an expression has most naturally.
func (in *inference) typeOf(n *expr.Node, s *scope) *goType {
	if _, t := in.named(n, s); t != nil {
		return t
	}
	if in.known[n] == nil {
		in.known[n] = in.infer(n, s)
	}
	return in.known[n]
}

func (in *inference) infer(n *expr.Node, s *scope) *goType {
	switch n.Kind {
	case expr.Bool:
		return boolType
	case expr.Number:
		return numberType
	case expr.Text, expr.Template, expr.Join:
		return stringType
	case expr.Tuple:
		return &goType{name: listName, element: in.sharedType(n.Items, s), empty: len(n.Items) == 0}
	case expr.Object:
		return in.objectType(n, s)
	case expr.Attribute, expr.Index:
		t, _ := in.step(n, s)
		return t
	case expr.Splat:
		_, inner := in.splatScope(n, s)
		return listOf(in.typeOf(n.Items[1], inner))
	case expr.For:
		_, inner := in.forScope(n, s)
		return forType(n, in.typeOf(n.Items[1], inner))
	case expr.Call:
		return in.resultOf(n, s)
	case expr.Operator:
		if n.Text == expr.Choice {
			return common(in.typeOf(n.Items[1], s), in.typeOf(n.Items[2], s))
		}
		return operators[n.Text].result
	}
	return unknownType
}

// sharedType is the type that all of some values can have as they are.
func (in *inference) sharedType(values []*expr.Node, s *scope) *goType {
	t := unknownType
	for _, value := range values {
		own := in.typeOf(value, s)
		if own == unknownType && value.Kind != expr.Null {
			return unknownType
		}
		t = common(t, own)
	}
	if !in.allFit(values, t, s) {
		return mixedType
	}
	return t
}

func valuesOf(object *expr.Node) (values []*expr.Node) {
	for pair := range slices.Chunk(object.Items, 2) {
		values = append(values, pair[1])
	}
	return values
}

func (in *inference) objectType(n *expr.Node, s *scope) *goType {
	if shared := in.sharedType(valuesOf(n), s); !shared.is(unknownType) || len(n.Items) == 0 {
		return &goType{name: mapName, element: shared, empty: len(n.Items) == 0}
	}
	members := map[string]*goType{}
	for pair := range slices.Chunk(n.Items, 2) {
		members[pair[0].Str()] = in.typeOf(pair[1], s)
	}
	return record(members)
}

func (in *inference) allFit(values []*expr.Node, t *goType, s *scope) bool {
	return !slices.ContainsFunc(values, func(value *expr.Node) bool { return !in.fits(value, t, s) })
}

// fits reports whether an expression can be written with a type, without tf.As.
func (in *inference) fits(n *expr.Node, t *goType, s *scope) bool {
	if _, own := in.named(n, s); own != nil || t == anyType {
		return t == anyType || own.is(t)
	}
	switch n.Kind {
	case expr.Null, expr.Name:
		return true
	case expr.Tuple:
		return t.name == listName && in.allFit(n.Items, t.element, s)
	case expr.Object:
		return t.name == mapName && len(n.Runs()) < 2 && in.allFit(valuesOf(n), t.element, s)
	case expr.Attribute, expr.Index:
		own, accessor := in.step(n, s)
		return accessor == "" || own.is(t)
	case expr.Splat:
		_, inner := in.splatScope(n, s)
		return t.name == listName && in.fits(n.Items[1], t.element, inner)
	case expr.For:
		_, inner := in.forScope(n, s)
		item := forItem(n, t)
		return item != nil && in.fits(n.Items[1], item, inner)
	case expr.Call:
		if functions()[n.Text] == nil || in.typedCall(n, t, s) != nil {
			return true
		}
	case expr.Operator:
		if n.Text == expr.Choice {
			return in.allFit(n.Items[1:], t, s)
		}
	}
	return in.typeOf(n, s).is(t)
}
