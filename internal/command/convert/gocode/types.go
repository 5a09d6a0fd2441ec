package gocode

import (
	"cmp"

	"github.com/tfsynth/tfsynth/internal/bindings/golang"
	"github.com/tfsynth/tfsynth/internal/bindings/golang/model"
	"github.com/tfsynth/tfsynth/schema"
)

// goType is the type of a Go expression. It only makes the code read well: tf.As changes it without changing the Terraform.
type goType struct {
	// name is the whole spelling, or a collection's without its element.
	name    string
	element *goType
	// member gives an attribute's type, or nil, and what is written after a value to read it. That may be nothing.
	member func(name string) (t *goType, accessor string)
	// empty marks the type of [] and {}, which say nothing of what they stand beside.
	empty bool
}

const (
	listName = "tf.List"
	setName  = "tf.Set"
	mapName  = "tf.Map"
)

var (
	unknownType = &goType{name: "tf.Expr"}
	stringType  = &goType{name: "string"}
	numberType  = &goType{name: "tf.Number"}
	boolType    = &goType{name: "tf.Bool"}
	elementType = &goType{name: "tf.Element"}
	// These two stand only in the signatures of functions.
	anyType     = &goType{name: "any"}
	genericType = &goType{name: "T"}
)

var (
	primitives  = map[string]*goType{"string": stringType, "number": numberType, "bool": boolType}
	collections = map[string]string{"list": listName, "set": setName, "map": mapName}
)

func listOf(element *goType) *goType { return &goType{name: listName, element: element} }
func mapOf(element *goType) *goType  { return &goType{name: mapName, element: element} }

func (t *goType) String() string {
	if t.element == nil {
		return t.name
	}
	return t.name + "[" + t.element.String() + "]"
}

func (t *goType) is(other *goType) bool {
	return t.name == other.name && (t.element == nil || t.element.is(other.element))
}

// key is the type of the keys that a loop over a collection has.
func (t *goType) key() *goType {
	switch t.name {
	case listName:
		return numberType
	case setName:
		return t.element
	}
	return stringType
}

// mixedType is that of values whose types are known, and differ.
var mixedType = &goType{name: unknownType.name}

// common returns the type that values of two types are best given together.
func common(a, b *goType) *goType {
	switch {
	case b == unknownType || b.empty && a != unknownType:
		return a
	case a == unknownType || a.empty:
		return b
	case a.element != nil && b.element != nil && (a.name == mapName) == (b.name == mapName):
		return &goType{name: a.name, element: common(a.element, b.element)}
	case a.is(b):
		return a
	}
	return mixedType
}

// record is the type of an object with some members, and what reads each of those that have an accessor.
func record(name string, members map[string]*goType, accessors map[string]string) *goType {
	return &goType{name: name, member: func(key string) (*goType, string) { return members[key], accessors[key] }}
}

// binding is a generated package, under the name that the program imports it by.
type binding struct {
	*golang.API
	name string
	// isModule says that the arguments are a module's variables.
	isModule bool
}

func (b *binding) object(name string, o *model.Object) *goType {
	return &goType{name: b.name + "." + name, member: func(name string) (*goType, string) {
		for i, m := range o.Members {
			if m.Name == name && !m.WriteOnly {
				return b.reference(m.Value), "." + b.Member(o, i) + "()"
			}
		}
		return nil, ""
	}}
}

// structOf spells the struct that sets an object.
func (b *binding) structOf(o *model.Object) string { return b.name + "." + b.Struct(o) }

// reference is the type that reading a value gives.
func (b *binding) reference(t *model.Type) *goType {
	switch {
	case t.Kind == schema.Object:
		return b.object(b.Reference(t.Object), t.Object)
	case t.Element != nil:
		return &goType{name: collections[string(t.Kind)], element: b.reference(t.Element)}
	}
	return cmp.Or(primitives[string(t.Kind)], unknownType)
}
