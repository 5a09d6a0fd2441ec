package gocode

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// typeOf returns the type that an expression has most naturally.
func (s *scope) typeOf(n *expr.Node) *goType {
	if _, t := s.named(n); t != nil {
		return t
	}
	if s.known[n] == nil {
		s.known[n] = s.infer(n)
	}
	return s.known[n]
}

func (s *scope) infer(n *expr.Node) *goType {
	switch n.Kind {
	case expr.Bool:
		return boolType
	case expr.Number:
		return numberType
	case expr.Text, expr.Template, expr.Join:
		return stringType
	case expr.Tuple:
		return &goType{name: listName, element: s.sharedType(n.Items), empty: len(n.Items) == 0}
	case expr.Object:
		return s.objectType(n)
	case expr.Attribute, expr.Index:
		t, _ := s.step(n)
		return t
	case expr.Splat:
		_, inner := s.splatScope(n)
		return listOf(inner.typeOf(n.Items[1]))
	case expr.For:
		_, inner := s.forScope(n)
		return forType(n, inner.typeOf(n.Items[1]))
	case expr.Call:
		return s.resultOf(n)
	case expr.Operator:
		if n.Text == expr.Choice {
			return common(s.typeOf(n.Items[1]), s.typeOf(n.Items[2]))
		}
		return operators[n.Text].result
	}
	return unknownType
}

// sharedType is the type that all of some values can have as they are.
func (s *scope) sharedType(values []*expr.Node) *goType {
	t := unknownType
	for _, value := range values {
		own := s.typeOf(value)
		if own == unknownType && value.Kind != expr.Null {
			return unknownType
		}
		t = common(t, own)
	}
	if !s.allFit(values, t) {
		return mixedType
	}
	return t
}

func valuesOf(object *expr.Node) (values []*expr.Node) {
	for _, value := range object.Pairs() {
		values = append(values, value)
	}
	return values
}

func (s *scope) objectType(n *expr.Node) *goType {
	if shared := s.sharedType(valuesOf(n)); !shared.is(unknownType) || len(n.Items) == 0 {
		return &goType{name: mapName, element: shared, empty: len(n.Items) == 0}
	}
	members := map[string]*goType{}
	for key, value := range n.Pairs() {
		members[key.Str()] = s.typeOf(value)
	}
	return record(unknownType.name, members, nil)
}

func (s *scope) allFit(values []*expr.Node, t *goType) bool {
	return !slices.ContainsFunc(values, func(value *expr.Node) bool { return !s.fits(value, t) })
}

// fits reports whether an expression can be written with a type, without tf.As.
func (s *scope) fits(n *expr.Node, t *goType) bool {
	if _, own := s.named(n); own != nil || t == anyType {
		return t == anyType || own.is(t)
	}
	switch n.Kind {
	case expr.Null, expr.Name:
		return true
	case expr.Tuple:
		return t.name == listName && s.allFit(n.Items, t.element)
	case expr.Object:
		return t.name == mapName && len(n.Runs()) < 2 && s.allFit(valuesOf(n), t.element)
	case expr.Attribute, expr.Index:
		own, accessor := s.step(n)
		return accessor == "" || own.is(t)
	case expr.Splat:
		_, inner := s.splatScope(n)
		return t.name == listName && inner.fits(n.Items[1], t.element)
	case expr.For:
		_, inner := s.forScope(n)
		item := forItem(n, t)
		return item != nil && inner.fits(n.Items[1], item)
	case expr.Call:
		if functions()[n.Text] == nil || s.typedCall(n, t) != nil {
			return true
		}
	case expr.Operator:
		if n.Text == expr.Choice {
			return s.allFit(n.Items[1:], t)
		}
	}
	return s.typeOf(n).is(t)
}
