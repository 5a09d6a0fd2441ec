package cdktf

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
)

var simpleNames = map[Kind]string{String: "string", Number: "number", Bool: "boolean", Any: "any", Untyped: "any"}

// suffixOf is what a collection adds to the name of what it holds.
func suffixOf(collection Kind) string {
	if collection == Map {
		return "Map"
	}
	return "List"
}

// Name is a type's name with a suffix for each collection around it, as in stringListMap.
func (v *Value) Name() string {
	switch {
	case v.Element != nil:
		return v.Element.Name() + suffixOf(v.Kind)
	case v.Object != nil:
		return v.Object.Name
	}
	return simpleNames[v.Kind]
}

// ReferenceClass is the class through which a member that holds objects is read.
func (v *Value) ReferenceClass() string {
	if v.Object != nil {
		return v.Object.Name + "OutputReference"
	}
	return v.Name()
}

// Classes lists the classes that refer to an object and to the collections around it, from the inside out.
func (o *Object) Classes() (values []*Value) {
	values = []*Value{{Kind: Struct, Object: o}}
	for _, collection := range o.Within {
		values = append(values, &Value{Kind: collection, Element: values[len(values)-1]})
	}
	return values
}

// LibraryClass is the library's class through which a computed collection of simple values is read, or "".
func (p Provider) LibraryClass(m *Member) string {
	v := m.Value
	if !m.Computed || m.Settable() || v.Element == nil || v.Innermost() != nil {
		return ""
	}
	inner := v.Element
	switch {
	case inner.Element == nil && v.Kind != Map && inner.Kind != Bool:
		return "" // a list of strings or numbers is a token itself
	case inner.Element != nil && inner.Kind == Map && v.Kind == Map && !p.HasNewerBlocks:
		return ""
	case inner.Element != nil && inner.Element.Element != nil:
		return "Any" + suffixOf(inner.Kind) + suffixOf(v.Kind)
	}
	return capitalised(v.Name())
}

// Mapper names the function that turns an object into Terraform's JSON.
func (o *Object) Mapper() string { return uncapitalised(o.Name) + "ToTerraform" }

// Accessors are what a class has beside a member that can be set.
type Accessors struct {
	// Input gives back what was set, Reset takes it back, and Put sets objects. Put is "" if another member has that name.
	Input, Reset, Put string
	// InputClashes and ResetClashes say that another member has the usual name.
	InputClashes, ResetClashes bool
}

// AccessorsAmong returns a function that names them for each member of one class.
func AccessorsAmong(members []*Member) func(*Member) Accessors {
	taken := make(map[string]bool, len(members))
	for _, m := range members {
		taken[m.Name] = true
	}
	return func(m *Member) Accessors {
		name := capitalised(m.Name)
		a := Accessors{Input: m.Name + "Input", Reset: "reset" + name, Put: "put" + name}
		if taken[a.Input] {
			a.Input = m.Name + "TfInput"
			a.InputClashes = true
		}
		if taken[a.Reset] {
			a.Reset = "resetTf" + name
			a.ResetClashes = true
		}
		if taken[a.Put] {
			a.Put = ""
		}
		return a
	}
}

// IsProvider reports whether it is that of the provider block.
func (c *Class) IsProvider() bool { return c.Kind == grammar.Provider }

// OffersFunctions reports whether it has a getter for the provider's functions, if there are any.
func (c *Class) OffersFunctions() bool {
	return c.IsProvider() && !slices.ContainsFunc(c.Members, func(m *Member) bool { return m.Name == "functions" })
}

// References is the Classes of one of its objects. There are none in a provider block, to which nothing can refer.
func (c *Class) References(o *Object) []*Value {
	if c.IsProvider() && len(o.Members) > 0 {
		return nil
	}
	return o.Classes()
}
