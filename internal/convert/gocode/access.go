package gocode

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tfsynth/tfsynth/internal/expr"
)

// The accessors of collections, which take the key.
const (
	atKey   = ".At"
	atIndex = ".Index"
)

// keyOf returns the key of an attribute or an index.
func keyOf(n *expr.Node) *expr.Node {
	if n.Kind == expr.Attribute {
		return expr.String(n.Text)
	}
	return n.Items[1]
}

// step returns the type of an attribute or an index, and the accessor that reads it from its subject, if that has one.
func (in *inference) step(n *expr.Node, s *scope) (t *goType, accessor string) {
	of := in.typeOf(n.Items[0], s)
	key := keyOf(n)
	_, err := strconv.ParseInt(key.Text, 10, 32)
	switch {
	case of.member != nil && key.Kind == expr.Text && expr.IsIdentifier(key.Text):
		t, accessor = of.member(key.Text)
		return cmp.Or(t, unknownType), accessor
	case of.element == nil || of.name == listName && key.Kind == expr.Text:
		return unknownType, ""
	case of.element == unknownType:
		return unknownType, "" // tf.Get can give it the type that is wanted
	case of.name == listName && key.Kind == expr.Number && err == nil, of.name == mapName && in.fits(key, stringType, s):
		return of.element, atKey
	case of.name == listName && in.fits(key, numberType, s):
		return of.element, atIndex
	}
	return of.element, ""
}

// access writes a name, an attribute or an index.
func (e *expressionWriter) access(n *expr.Node, t *goType, s *scope) string {
	if e.types.isUndeclared(n, s) {
		return "tf.Raw[" + t.String() + "](" + quote(n.Source()) + ")"
	}
	switch _, accessor := e.types.step(n, s); {
	case accessor == atIndex:
		return e.natural(n.Items[0], s) + call(accessor, e.as(n.Items[1], numberType, s))
	case accessor == atKey && e.types.typeOf(n.Items[0], s).name == mapName:
		return e.natural(n.Items[0], s) + call(accessor, e.as(keyOf(n), stringType, s))
	case accessor == atKey:
		return e.natural(n.Items[0], s) + call(accessor, n.Items[1].Text)
	case accessor != "":
		return e.natural(n.Items[0], s) + accessor
	}
	subject := n.Items[0]
	path := []*expr.Node{keyOf(n)}
	for ; e.types.isUntypedStep(subject, s); subject = subject.Items[0] {
		path = slices.Insert(path, 0, keyOf(subject))
	}
	if len(path) == 1 && path[0].Kind == expr.Text && e.types.isReference(subject, s) {
		return call("tf.Attr["+t.String()+"]", e.natural(subject, s), quote(path[0].Text))
	}
	arguments := []string{e.loose(subject, s)}
	for _, key := range path {
		arguments = append(arguments, e.loose(key, s))
	}
	return call("tf.Get["+t.String()+"]", arguments...)
}

func (in *inference) isReference(n *expr.Node, s *scope) bool { return in.typeOf(n, s) != stringType }

func (in *inference) isUntypedStep(n *expr.Node, s *scope) bool {
	if _, t := in.named(n, s); t != nil || !n.IsStep() || in.isUndeclared(n, s) {
		return false
	}
	_, accessor := in.step(n, s)
	return accessor == ""
}

func (in *inference) isUntypedAttribute(n *expr.Node, s *scope) bool {
	return n.Kind == expr.Attribute && in.isUntypedStep(n, s) && in.isReference(n.Items[0], s)
}

// isUndeclared holds for a fixed path into something that the program has not made yet, as where two modules read each other.
// It has to stay in one piece, or Terraform would take it for a reference to the whole.
func (in *inference) isUndeclared(n *expr.Node, s *scope) bool {
	if _, t := in.named(n, s); t != nil {
		return false
	}
	isFixedIndex := n.Kind == expr.Index && (n.Items[1].Kind == expr.Text || n.Items[1].Kind == expr.Number)
	return n.Kind == expr.Name || (n.Kind == expr.Attribute || isFixedIndex) && in.isUndeclared(n.Items[0], s)
}
