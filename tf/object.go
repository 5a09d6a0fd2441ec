package tf

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Object is an object whose attributes are the fields of the struct T. As the type of a [Variable], it gives the type constraint.
//
// Each field is a string or another [Type], and has a tag `tf:"NAME"`, or `tf:"NAME,optional"`. An optional one may also have a tag
// `default:"VALUE"`, which is the text itself for a string, and JSON for any other.
type Object[T any] struct{ Expr }

// ObjectOf makes an object of a struct. An optional field may be left unset.
func ObjectOf[T any](fields T) Object[T] {
	attributes, problem := attributesOf(reflect.TypeFor[T]())
	o := object(nil)
	for i, a := range attributes {
		switch value := reflect.ValueOf(fields).Field(i); {
		case !value.IsZero():
			o.add(a.name, orNull(encode(value.Interface())))
		case !a.optional:
			const message = "the attribute %s of an object is not optional, and is not set (an empty string is tf.Empty)"
			problem = invalid(fmt.Sprintf(message, a.name))
		}
	}
	if problem != nil {
		o = problem
	}
	return wrap[Object[T]](o)
}

// Get returns a reference to each attribute.
func (o Object[T]) Get() (fields T) {
	attributes, problem := attributesOf(reflect.TypeFor[T]())
	if problem != nil {
		strays.problems.errorf(here(), "%s", problem.text)
	}
	for i, a := range attributes {
		assign(reflect.ValueOf(&fields).Elem().Field(i).Addr().Interface(), attribute(o.e, a.name))
	}
	return fields
}

func (Object[T]) typeName(within []reflect.Type) string {
	t := reflect.TypeFor[T]()
	attributes, problem := attributesOf(t)
	if slices.Contains(within, t) {
		problem = invalid(fmt.Sprintf("%s contains itself, which no Terraform type can", t))
	}
	if problem != nil {
		return toString(problem)
	}
	members := make([]string, len(attributes))
	for i, a := range attributes {
		name := "string"
		if typed, ok := reflect.Zero(t.Field(i).Type).Interface().(typed); ok {
			name = typed.typeName(append(slices.Clip(within), t))
		}
		switch {
		case a.byDefault != nil:
			name = "optional(" + name + ", " + (&renderer{peek: true}).source(a.byDefault) + ")"
		case a.optional:
			name = "optional(" + name + ")"
		}
		members[i] = a.name + " = " + name
	}
	return "object({" + strings.Join(members, ", ") + "})"
}

type objectAttribute struct {
	name      string
	optional  bool
	byDefault *expr
}

// attributesOf reads a struct's tags, one attribute for each field, or says what is wrong with them.
func attributesOf(t reflect.Type) (attributes []objectAttribute, problem *expr) {
	if t.Kind() != reflect.Struct {
		return nil, invalid(fmt.Sprintf("tf.Object takes a struct, not %s", t))
	}
	for f := range t.Fields() {
		name, option, _ := strings.Cut(f.Tag.Get("tf"), ",")
		a := objectAttribute{name: name, optional: option == "optional"}
		isString := f.Type == reflect.TypeFor[string]()
		if value, given := f.Tag.Lookup("default"); given && isString {
			a.byDefault = text(value)
		} else if given {
			a.byDefault = fromJSON([]byte(value), nil)
		}
		var fault string
		switch {
		case !f.IsExported() || !isIdentifier(name) || option != "" && !a.optional:
			fault = `must be exported, and have a tag tf:"NAME" or tf:"NAME,optional"`
		case slices.ContainsFunc(attributes, func(other objectAttribute) bool { return other.name == name }):
			fault = "has the name of another"
		case !isString && (f.Type.Kind() != reflect.Struct || !f.Type.Implements(reflect.TypeFor[typed]())):
			fault = "must be a string, or a type such as tf.Number, tf.Bool, tf.List or tf.Object"
		case a.byDefault != nil && (!a.optional || a.byDefault.kind == exprInvalid):
			fault = "has a default, so it must be optional, and the default must be JSON unless it is a string"
		}
		if fault != "" {
			return nil, invalid(fmt.Sprintf("the field %s of %s %s", f.Name, t, fault))
		}
		attributes = append(attributes, a)
	}
	return attributes, nil
}
