package python

import "github.com/tfsynth/tfsynth/internal/bindings/cdktf"

const (
	token   = "_library.IResolvable"
	anyType = "_typing.Any"
)

// types spells them among the names of one class.
type types struct {
	names
	// areWide has a parameter's: any sequence, and a dict for a struct. Otherwise they are what a property gives.
	areWide bool
	// lackTokens leaves out the references that only an object can be, as a module's inputs do.
	lackTokens bool
}

func (t types) wide() types {
	t.areWide = true
	return t
}

func (t types) of(v *cdktf.Value) string {
	switch v.Kind {
	case cdktf.String:
		return t.builtin("str")
	case cdktf.Number:
		return t.builtin("float")
	case cdktf.Bool:
		return t.orToken(t.builtin("bool"))
	case cdktf.Any, cdktf.Untyped:
		return anyType
	case cdktf.Struct:
		if t.areWide {
			return identifier(v.Object.Name) + " | " + t.anyDict()
		}
		return identifier(v.Object.Name)
	}
	collection := t.collection(v)
	if inner := v.Element; inner.Element != nil || inner.Object != nil || v.IsList() && inner.Kind == cdktf.Bool {
		return t.orToken(collection)
	}
	return collection
}

func (t types) collection(v *cdktf.Value) string {
	element := t
	element.lackTokens = t.lackTokens || v.Innermost() != nil
	switch {
	case v.Kind == cdktf.Map:
		return "_typing.Mapping[" + t.builtin("str") + ", " + element.of(v.Element) + "]"
	case t.areWide:
		return "_typing.Sequence[" + element.of(v.Element) + "]"
	}
	return t.builtin("list") + "[" + element.of(v.Element) + "]"
}

// held is what a reference gives back of what was set.
func (t types) held(v *cdktf.Value) string {
	if v.Object != nil && !v.Object.TakesNoToken {
		return t.orToken(t.of(v))
	}
	return t.of(v)
}

func (t types) anyDict() string {
	return t.builtin("dict") + "[" + t.builtin("str") + ", " + anyType + "]"
}

func (t types) orToken(typed string) string {
	if t.lackTokens {
		return typed
	}
	return typed + " | " + token
}

func optional(typed string) string {
	if typed == anyType {
		return typed
	}
	return typed + " | None"
}
