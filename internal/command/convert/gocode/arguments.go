package gocode

import (
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/bindings/golang/model"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/schema"
)

// memberOf returns the member of a name that can be set, and its Go name.
func (b *binding) memberOf(o *model.Object, name string) (*model.Member, string) {
	i := slices.IndexFunc(o.Members, func(m model.Member) bool { return m.Name == name && m.Settable() })
	if i < 0 {
		return nil, ""
	}
	return &o.Members[i], b.Member(o, i)
}

// fieldType spells the type of a field of arguments.
func (b *binding) fieldType(t *model.Type) string { return b.ArgType(t, b.name+".") }

// membersOf returns the items of a list or the values of a map, and false if the value is not written out as one of the type.
func membersOf(n *expr.Node, t *model.Type) ([]*expr.Node, bool) {
	if t.Kind != schema.Map {
		return n.Items, n.Kind == expr.Tuple
	}
	if n.Kind != expr.Object {
		return nil, false
	}
	return valuesOf(n), len(n.Runs()) < 2
}

// canSet reports whether a field can hold a value. Only a collection of collections of objects must be written out.
func canSet(n *expr.Node, t *model.Type) bool {
	if t.Innermost().Kind != schema.Object || t.Element == nil || t.Element.Element == nil {
		return true
	}
	members, isWrittenOut := membersOf(n, t)
	return isWrittenOut && !slices.ContainsFunc(members, func(member *expr.Node) bool { return !canSet(member, t.Element) })
}

// writeArgument writes the value of a field. MayOmit says that null means the same as a member that an object leaves out.
func writeArgument(b *binding, n *expr.Node, t *model.Type, mayOmit bool, s *scope) string {
	fieldType := b.fieldType(t)
	switch {
	case t.Kind == schema.Object:
		return objectArgument(b, n, t.Object, "*", mayOmit, s)
	case fieldType == anyType.name && n.Kind == expr.Null:
		return writeAs(n, unknownType, s)
	case fieldType == anyType.name:
		return writeLoose(n, s)
	case t.Kind == schema.String && n.Kind == expr.Text && n.Text == "":
		return "tf.Empty"
	case t.Element == nil:
		return writeAs(n, b.reference(t), s)
	}
	holdsObjects := t.Innermost().Kind == schema.Object
	item := func(member *expr.Node) string {
		switch {
		case t.Element.Kind == schema.Object:
			return strings.TrimPrefix(objectArgument(b, member, t.Element.Object, "", mayOmit, s), b.structOf(t.Element.Object))
		case holdsObjects:
			return writeArgument(b, member, t.Element, mayOmit, s)
		}
		return writeAs(member, b.reference(t.Element), s)
	}
	switch _, isWrittenOut := membersOf(n, t); {
	case isWrittenOut && t.Kind == schema.Map:
		return composite(fieldType, writeEntries(n, s, item))
	case isWrittenOut:
		return composite(fieldType, writeItems(n, s, item))
	case holdsObjects:
		from := "tf.FromList["
		if t.Kind == schema.Map {
			from = "tf.FromMap["
		}
		return call(from+b.structOf(t.Element.Object)+"]", writeReference(n, s))
	}
	whole := b.reference(t)
	if t.Kind != schema.Map && s.typeOf(n).name == setName {
		whole = &goType{name: setName, element: whole.element}
	} else if t.Kind != schema.Map {
		whole = listOf(whole.element)
	}
	return writeAs(n, whole, s) + ".Spread()"
}

// writeReference writes an expression as a tf.Reference.
func writeReference(n *expr.Node, s *scope) string {
	if s.isReference(n) {
		return writeNatural(n, s)
	}
	return writeAs(n, unknownType, s)
}

// objectArgument writes an object as its struct if it can. Pointer is "*" or "".
func objectArgument(b *binding, n *expr.Node, o *model.Object, pointer string, mayOmit bool, s *scope) string {
	name := b.structOf(o)
	if !b.canHoldObject(n, o, mayOmit) {
		return call("tf.From["+pointer+name+"]", writeReference(n, s))
	}
	var fields []*field
	for key, value := range n.Pairs() {
		m, goName := b.memberOf(o, key.Text)
		if value.Kind != expr.Null || m.Required {
			fields = append(fields, &field{
				comment:  s.comments.above(key),
				name:     goName,
				typeName: b.fieldType(m.Value),
				code:     writeArgument(b, value, m.Value, b.isModule || m.Nested, s),
			})
		}
	}
	return structLiteral(strings.ReplaceAll(pointer, "*", "&")+name, fields, s)
}

func (b *binding) canHoldObject(n *expr.Node, o *model.Object, mayOmit bool) bool {
	keys, isFixed := n.FixedKeys()
	for _, key := range keys {
		if m, _ := b.memberOf(o, key); m == nil || !canSet(n.Member(key), m.Value) {
			return false
		}
	}
	return isFixed && !slices.ContainsFunc(o.Members, func(m model.Member) bool {
		return m.Settable() && (m.Required || !mayOmit) && !slices.Contains(keys, m.Name)
	})
}
