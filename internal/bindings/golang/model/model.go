// Package model is a schema in the shape of the Go bindings, which share the objects that are alike. Package golang names what is here.
package model

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/schema"
)

// Object is a block or an object type. Those with one name and one shape are the same Object, wherever they occur.
type Object struct {
	Members []Member // by name
	id      int
}

// Member is an attribute or a nested block.
type Member struct {
	schema.Attribute
	Name   string
	Value  *Type
	Block  bool
	Single bool // at most one, although expressions see a list or set
}

// Type is a value's type.
type Type struct {
	Kind    schema.Kind
	Element *Type
	Object  *Object
}

// Innermost returns what a type's collections hold in the end.
func (t *Type) Innermost() *Type {
	for t.Element != nil {
		t = t.Element
	}
	return t
}

// Shapes builds the objects of one package, and shares those that are alike.
type Shapes map[string]*Object

// Block returns the object for a block of a name.
func (s Shapes) Block(name string, b *schema.Block) *Object {
	members := s.attributes(b.Attributes)
	for _, key := range slices.Sorted(maps.Keys(b.Blocks)) {
		nested := b.Blocks[key]
		t := &Type{Kind: schema.Object, Object: s.Block(key, &nested.Block)}
		if kind := schema.Kind(nested.Nesting); kind == schema.List || kind == schema.Set || kind == schema.Map {
			t = &Type{Kind: kind, Element: t}
		}
		members = append(members, Member{
			Attribute: schema.Attribute{
				Description: nested.Block.Description, Deprecated: nested.Block.Deprecated, Required: nested.MinItems > 0, Optional: true,
			},
			Name: key, Value: t, Block: true, Single: nested.MaxItems == 1 && t.Kind != schema.Map && t.Element != nil,
		})
	}
	return s.intern(name, members)
}

func (s Shapes) attributes(attributes map[string]*schema.Attribute) []Member {
	members := make([]Member, 0, len(attributes))
	for _, key := range slices.Sorted(maps.Keys(attributes)) {
		// No engine could refer to a name with a comma.
		if a := attributes[key]; a != nil && key != "" && !strings.Contains(key, ",") {
			members = append(members, Member{Attribute: *a, Name: key, Value: s.Type(key, a.Type)})
		}
	}
	return members
}

// Type returns the type of a value of a name.
func (s Shapes) Type(name string, t schema.Type) *Type {
	switch {
	case t.Kind == schema.Object:
		return &Type{Kind: t.Kind, Object: s.intern(name, s.attributes(t.Attributes))}
	case t.Element != nil:
		return &Type{Kind: t.Kind, Element: s.Type(name, *t.Element)}
	}
	return &Type{Kind: t.Kind}
}

func (s Shapes) intern(name string, members []Member) *Object {
	slices.SortStableFunc(members, func(a, b Member) int { return strings.Compare(a.Name, b.Name) })
	shape := strconv.AppendQuote(nil, name)
	for _, m := range members {
		shape = append(append(shape, 0), m.Name...)
		for _, flag := range []bool{m.Required, m.Optional, m.Sensitive, m.WriteOnly, m.Deprecated, m.Block, m.Single} {
			shape = append(shape, strconv.FormatBool(flag)[0])
		}
		for t := m.Value; t != nil; t = t.Element {
			shape = append(shape, t.Kind...)
			if t.Object != nil {
				shape = strconv.AppendInt(shape, int64(t.Object.id), 10)
			}
		}
	}
	if s[string(shape)] == nil {
		s[string(shape)] = &Object{Members: members, id: len(s)}
	}
	return s[string(shape)]
}

// Readable returns the objects at or below o, all of which an expression can refer to.
func (o *Object) Readable() map[*Object]bool {
	return o.reach(map[*Object]bool{}, func(*Member) bool { return true })
}

// Settable returns the objects at or below o that a configuration can give.
func (o *Object) Settable() map[*Object]bool {
	return o.reach(map[*Object]bool{}, (*Member).Settable)
}

func (o *Object) reach(reached map[*Object]bool, through func(*Member) bool) map[*Object]bool {
	if o == nil || reached[o] {
		return reached
	}
	reached[o] = true
	for i := range o.Members {
		if m := &o.Members[i]; through(m) {
			m.Value.Innermost().Object.reach(reached, through)
		}
	}
	return reached
}
