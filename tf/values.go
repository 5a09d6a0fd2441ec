package tf

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
)

// Expr is a Terraform value of any type. The typed values embed it.
type Expr struct {
	e *expr
	// whole says that its Go type is a collection's or an object's.
	whole bool
}

// Reference is any value of this package, or of generated bindings, other than a string.
type Reference interface{ expression() *expr }

// Type is what a Terraform value can be in Go: a string, an [Expr], or a type that embeds Expr or [Element].
type Type interface {
	string | Expr | ~struct{ Expr } | ~struct{ Element }
}

func (x Expr) expression() *expr { return x.e }
func (x *Expr) assign(e *expr, whole bool) {
	x.e = e
	x.whole = whole && e != nil
}

func (Expr) typeName([]reflect.Type) string { return "any" }

// IsSet reports whether x is anything but the zero value.
func (x Expr) IsSet() bool { return x.e != nil }

// String returns the value as text, or as a marker for it. A collection or an object has no text, so using that is an error.
func (x Expr) String() string {
	switch e := required(x.e); e.kind {
	case exprBool, exprNumber, exprText:
		return e.text
	default:
		s := &expr{kind: exprString, items: []*expr{e}}
		if x.whole {
			s.text = formatter().String()
		}
		return toString(s)
	}
}

// Format makes %s, %v and %d print what String returns. A width or any other verb cannot apply to a reference.
func (x Expr) Format(f fmt.State, verb rune) {
	_, padded := f.Width()
	_, rounded := f.Precision()
	s := x.String()
	if padded || rounded || !strings.ContainsRune("svdt", verb) {
		s = toString(invalid(fmt.Sprintf("%s cannot format a Terraform value; use %%v, or fn.Format", fmt.FormatString(f, verb))))
	}
	_, _ = io.WriteString(f, s)
}

// MarshalJSON fails, since encoding/json would silently write {}.
func (Expr) MarshalJSON() ([]byte, error) {
	return nil, errors.New("a Terraform value cannot go through encoding/json; use tf.JSON")
}

func wrap[T Type](e *expr) T {
	var value T
	assign(&value, e)
	return value
}

// assign takes a pointer to any [Type].
func assign(to any, e *expr) {
	switch p := to.(type) {
	case *string:
		*p = toString(e)
	case assignable:
		p.assign(e, isWhole(p))
	}
}

type assignable interface{ assign(e *expr, whole bool) }

// isWhole reports whether a value has members. A type of the user's own may be anything.
func isWhole(value assignable) bool {
	switch value.(type) {
	case *Expr, *Number, *Bool:
		return false
	case interface{ hasMembers() }:
		return true
	}
	_, generated := bindingPackages.Load(reflect.TypeOf(value).Elem().PkgPath())
	return generated
}

func (List[T]) hasMembers()   {}
func (Set[T]) hasMembers()    {}
func (Map[T]) hasMembers()    {}
func (Object[T]) hasMembers() {}
func (Element) hasMembers()   {}

// typed is every [Type] but string. Within lists the structs whose types are being spelt.
type typed interface {
	typeName(within []reflect.Type) string
}

// typeName is T in Terraform's type syntax, or holds a marker that says why it has no such name.
func typeName[T Type](within []reflect.Type) string {
	var zero T
	if named, ok := any(zero).(typed); ok {
		return named.typeName(within)
	}
	return "string"
}

// As gives any value a type. It converts nothing: Terraform does that where it can.
func As[T Type](value any) T { return wrap[T](orNull(encode(value))) }

// Null is Terraform's null.
func Null[T Type]() T { return wrap[T](null) }

// Raw is an expression in Terraform's own syntax, such as "path.module". References may stand in it outside quotes.
func Raw[T Type](expression string) T {
	if strings.TrimSpace(expression) == "" {
		return wrap[T](invalid("tf.Raw was given no expression"))
	}
	return wrap[T](&expr{kind: exprRaw, items: split(expression)})
}

// Attr reads an attribute of a resource or object, or an output of a module.
func Attr[T Type](of Reference, name string) T { return wrap[T](attribute(encode(of), name)) }

// Call calls a function by name. Package fn has typed wrappers for the built-in ones.
func Call[T Type](function string, args ...any) T {
	for part := range strings.SplitSeq(function, "::") {
		if !isIdentifier(part) {
			return wrap[T](invalid(fmt.Sprintf("%q is not a function's name", function)))
		}
	}
	e := call(function)
	for _, arg := range args {
		e.items = append(e.items, orNull(encode(arg)))
	}
	if rest, ok := strings.CutPrefix(function, "provider::"); ok {
		name, _, _ := strings.Cut(rest, "::")
		e.keys = []string{name}
	}
	return wrap[T](e)
}

// JSON encodes a value, with any references in it, as a JSON string.
func JSON(value any) string { return Call[string]("jsonencode", value) }

// Base64 encodes a string, with any references in it.
func Base64(s string) string {
	if strings.Contains(s, markerOpen) || holdsDebris(s) {
		return Call[string]("base64encode", s)
	}
	return base64.StdEncoding.EncodeToString([]byte(s))
}
