package gocode

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tfsynth/tfsynth/internal/lang/expr"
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
func (s *scope) step(n *expr.Node) (t *goType, accessor string) {
	of := s.typeOf(n.Items[0])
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
	case of.name == listName && key.Kind == expr.Number && err == nil, of.name == mapName && s.fits(key, stringType):
		return of.element, atKey
	case of.name == listName && s.fits(key, numberType):
		return of.element, atIndex
	}
	return of.element, ""
}

// writeAccess writes a name, an attribute or an index.
func writeAccess(n *expr.Node, t *goType, s *scope) string {
	if s.isUndeclared(n) {
		return "tf.Raw[" + t.String() + "](" + quote(n.Source()) + ")"
	}
	subject := n.Items[0]
	key := keyOf(n)
	switch _, accessor := s.step(n); {
	case accessor == atIndex:
		return writeNatural(subject, s) + call(accessor, writeAs(key, numberType, s))
	case accessor == atKey && s.typeOf(subject).name == mapName:
		return writeNatural(subject, s) + call(accessor, writeAs(key, stringType, s))
	case accessor == atKey:
		return writeNatural(subject, s) + call(accessor, key.Text)
	case accessor != "":
		return writeNatural(subject, s) + accessor
	}
	path := []*expr.Node{key}
	for ; s.isUntypedStep(subject); subject = subject.Items[0] {
		path = slices.Insert(path, 0, keyOf(subject))
	}
	if len(path) == 1 && key.Kind == expr.Text && s.isReference(subject) {
		return call("tf.Attr["+t.String()+"]", writeNatural(subject, s), quote(key.Text))
	}
	arguments := []string{writeLoose(subject, s)}
	for _, step := range path {
		arguments = append(arguments, writeLoose(step, s))
	}
	return call("tf.Get["+t.String()+"]", arguments...)
}

func (s *scope) isReference(n *expr.Node) bool { return s.typeOf(n) != stringType }

func (s *scope) isUntypedStep(n *expr.Node) bool {
	if _, t := s.named(n); t != nil || !n.IsStep() || s.isUndeclared(n) {
		return false
	}
	_, accessor := s.step(n)
	return accessor == ""
}

func (s *scope) isUntypedAttribute(n *expr.Node) bool {
	return n.Kind == expr.Attribute && s.isUntypedStep(n) && s.isReference(n.Items[0])
}

// isUndeclared holds for a fixed path into something that the program has not made yet, as where two modules read each other.
// It has to stay in one piece, or Terraform would take it for a reference to the whole.
func (s *scope) isUndeclared(n *expr.Node) bool {
	if _, t := s.named(n); t != nil {
		return false
	}
	isFixedIndex := n.Kind == expr.Index && (n.Items[1].Kind == expr.Text || n.Items[1].Kind == expr.Number)
	return n.Kind == expr.Name || (n.Kind == expr.Attribute || isFixedIndex) && s.isUndeclared(n.Items[0])
}
