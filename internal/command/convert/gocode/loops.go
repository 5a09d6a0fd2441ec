package gocode

import (
	"cmp"
	"strings"

	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// collectionType is the type to loop over an expression with. One that is not known is taken for a map if its keys matter.
func (s *scope) collectionType(n *expr.Node, usesKey bool) *goType {
	switch t := s.typeOf(n); {
	case t.element != nil:
		return t
	case usesKey || t.member != nil:
		return mapOf(unknownType)
	}
	return listOf(unknownType)
}

// forScope returns the type of a for expression's collection, and the scope of its value. That of its key is the next.
func (s *scope) forScope(n *expr.Node) (over *goType, inner *scope) {
	over = s.collectionType(n.Items[0], n.Key != "")
	inner = s.bind(n.Key, "", cmp.Or(n.Key, "key"), over.key())
	return over, inner.bind(n.Value, "", n.Value, over.element)
}

// forType is the type of a for expression whose items have a type.
func forType(n *expr.Node, item *goType) *goType {
	switch {
	case n.Items[2] == nil:
		return listOf(item)
	case n.Flag:
		return mapOf(listOf(item))
	}
	return mapOf(item)
}

// forItem is the inverse of forType. It returns nil if the expression cannot have the type.
func forItem(n *expr.Node, t *goType) *goType {
	item := t.element
	if n.Flag && item != nil {
		item = item.element
	}
	if item == nil || !forType(n, item).is(t) {
		return nil
	}
	return item
}

func writeFor(n *expr.Node, t *goType, s *scope) string {
	over, inner := s.forScope(n)
	collection := writeAs(n.Items[0], over, s)
	item := forItem(n, t)
	parameters := []*scope{inner.outer, inner}
	value, key, condition := n.Items[1], n.Items[2], n.Items[3]
	isName := func(part *expr.Node, name string) bool { return part.Is(expr.Name) && part.Text == name }
	keepsKeys := key == nil && !condition.Uses(n.Key) || isName(key, n.Key)
	if condition != nil && keepsKeys && over.is(t) && isName(value, n.Value) && !n.Flag {
		if key == nil {
			parameters = parameters[1:]
		}
		return collection + ".Where(" + closure(parameters, "tf.Bool", writeAs(condition, boolType, inner)) + ")"
	}
	result := writeAs(value, item, inner)
	if condition != nil {
		result = call("tf.Only", writeAs(condition, boolType, inner), result)
	}
	switch {
	case key != nil:
		function := "tf.ForMap"
		if n.Flag {
			function = "tf.GroupBy"
		}
		return call(function, collection, closure(parameters, "(string, "+item.String()+")", writeAs(key, stringType, inner)+", "+result))
	case value.Uses(n.Key) || condition.Uses(n.Key):
		return call("tf.For", collection, closure(parameters, item.String(), result))
	}
	return call("tf.Collect", collection, unary(inner, item, result))
}

func (s *scope) splatScope(n *expr.Node) (over *goType, inner *scope) {
	item := s.typeOf(n.Items[0]) // a splat takes a single value for a list of one
	if item.name == listName || item.name == setName {
		item = item.element
	}
	return listOf(item), s.bind(splatItem, "", "item", item)
}

func writeSplat(n *expr.Node, t *goType, s *scope) string {
	over, inner := s.splatScope(n)
	return call("tf.Splat", writeAs(n.Items[0], over, s), unary(inner, t.element, writeAs(n.Items[1], t.element, inner)))
}

// unary writes a function of one parameter, as a method's name if it only calls that.
func unary(parameter *scope, result *goType, code string) string {
	name, isCall := strings.CutSuffix(strings.TrimPrefix(code, parameter.code+"."), "()")
	if isCall && expr.IsIdentifier(name) && code != name+"()" && parameter.typ.member != nil {
		return parameter.typ.String() + "." + name
	}
	return closure([]*scope{parameter}, result.String(), code)
}
