package typescript

import "github.com/tfsynth/tfsynth/internal/bindings/cdktf"

const token = "$.Token"

// inputType is what an argument of a type takes.
func inputType(v *cdktf.Value) string {
	switch {
	case v.Kind == cdktf.Bool:
		return "boolean | " + token
	case v.Element == nil:
		return v.Name()
	}
	element := inputType(v.Element)
	orToken := " | " + token
	if v.Innermost() != nil {
		element = v.Element.Name()
	} else if v.Element.Element == nil {
		orToken = ""
	}
	switch {
	case v.Kind == cdktf.Map:
		return "{ [key: string]: " + element + " }" + orToken
	case v.Element.Kind == cdktf.Bool:
		return "Array<" + element + "> | " + token
	}
	// The brackets bind to the last part of a union, in CDKTF's types too.
	return element + "[]" + orToken
}

// heldType is what such a class gives back of what was set.
func heldType(v *cdktf.Value) string {
	switch {
	case v.Object == nil:
		return collectionType(v) + " | " + token
	case v.Object.TakesNoToken:
		return v.Object.Name
	}
	return v.Object.Name + " | " + token
}

// collectionType is a type in which no token may stand.
func collectionType(v *cdktf.Value) string {
	switch {
	case v.Element == nil:
		return v.Name()
	case v.Kind == cdktf.Map:
		return "{ [key: string]: " + collectionType(v.Element) + " }"
	}
	return collectionType(v.Element) + "[]"
}
