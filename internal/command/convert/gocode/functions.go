package gocode

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/bindings/scaffold"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// function is one of package fn. Package anyfn has it under the same name.
type function struct {
	goName     string
	parameters []*goType
	isVariadic bool
	result     *goType
}

var declaration = regexp.MustCompile(`(?m)^func (\w+)(?:\[T tf.Type\])?\((.*)\) (.+) \{\r?\n\treturn tf.Call\[.*\]\("(\w+)"`)

// functions reads the library's own generated source, so that the two cannot disagree.
var functions = sync.OnceValue(func() map[string]*function {
	all := map[string]*function{}
	for _, found := range declaration.FindAllStringSubmatch(scaffold.LibrarySource("tf/fn/functions.go"), -1) {
		f := &function{goName: found[1], result: parseType(found[3]), isVariadic: strings.Contains(found[2], "...")}
		for parameter := range strings.SplitSeq(found[2], ", ") {
			if _, spelling, ok := strings.Cut(parameter, " "); ok {
				f.parameters = append(f.parameters, parseType(strings.TrimPrefix(spelling, "...")))
			}
		}
		all[found[4]] = f
	}
	return all
})

func parseType(spelling string) *goType {
	if name, element, ok := strings.Cut(spelling, "["); ok {
		return &goType{name: name, element: parseType(strings.TrimSuffix(element, "]"))}
	}
	for _, t := range []*goType{stringType, numberType, boolType, anyType, genericType} {
		if t.name == spelling {
			return t
		}
	}
	return unknownType
}

func (f *function) takes(arguments int) bool {
	return arguments == len(f.parameters) || f.isVariadic && arguments >= len(f.parameters)-1
}

func (f *function) parameter(i int) *goType { return f.parameters[min(i, len(f.parameters)-1)] }

// standsFor returns what T is where a type of a signature meets a real one, or nil if that says nothing.
func standsFor(pattern, t *goType) *goType {
	switch {
	case pattern == genericType:
		return t
	case pattern.element != nil && t.element != nil:
		return standsFor(pattern.element, t.element)
	}
	return nil
}

func instance(pattern, generic *goType) *goType {
	switch {
	case pattern == genericType:
		return generic
	case pattern.element != nil:
		return &goType{name: pattern.name, element: instance(pattern.element, generic)}
	}
	return pattern
}

// typedCall returns the T with which package fn takes a call's arguments and gives a result of a type, or nil.
func (s *scope) typedCall(n *expr.Node, result *goType) *goType {
	f := functions()[n.Text]
	generic := standsFor(f.result, result)
	if generic == nil {
		generic = s.genericOf(n)
	}
	if n.Flag || !f.takes(len(n.Items)) || !instance(f.result, generic).is(result) {
		return nil
	}
	for i, argument := range n.Items {
		if !s.fits(argument, instance(f.parameter(i), generic)) {
			return nil
		}
	}
	return generic
}

// genericOf returns the T that a call's arguments suggest.
func (s *scope) genericOf(n *expr.Node) *goType {
	f := functions()[n.Text]
	generic := unknownType
	for i := 0; i < len(n.Items) && f.takes(len(n.Items)); i++ {
		own := s.typeOf(n.Items[i])
		if f.parameter(i) == anyType && own.element != nil {
			generic = own.element // as for toset
		} else if t := standsFor(f.parameter(i), own); t != nil {
			generic = common(generic, t)
		}
	}
	return generic
}

func (s *scope) resultOf(n *expr.Node) *goType {
	f := functions()[n.Text]
	if f == nil {
		return unknownType
	}
	if result := instance(f.result, s.genericOf(n)); s.typedCall(n, result) != nil {
		return result
	}
	return instance(f.result, unknownType)
}

func writeCall(n *expr.Node, t *goType, s *scope) string {
	f := functions()[n.Text]
	if f != nil {
		if generic := s.typedCall(n, t); generic != nil {
			return writeCallInFn(n, f, generic, s)
		}
	}
	arguments := writeItems(n, s, func(argument *expr.Node) string {
		if n.Flag && argument == n.Items[len(n.Items)-1] {
			return call("tf.Expand", writeLoose(argument, s))
		}
		return writeLoose(argument, s)
	})
	if f == nil || !f.takes(len(arguments)) {
		return call("tf.Call["+t.String()+"]", append([]string{quote(n.Text)}, arguments...)...)
	}
	return call("anyfn."+f.goName, arguments...)
}

func writeCallInFn(n *expr.Node, f *function, generic *goType, s *scope) string {
	switch {
	case n.Text == "length" && s.typeOf(n.Items[0]).element != nil:
		return writeNatural(n.Items[0], s) + ".Len()"
	case n.Text == "try" && len(n.Items) == 2 && s.isUntypedAttribute(n.Items[0]):
		return call("tf.AttrOr", writeNatural(n.Items[0].Items[0], s), quote(n.Items[0].Text), writeAs(n.Items[1], generic, s))
	}
	name := "fn." + f.goName
	isInferred := !f.result.isGeneric()
	arguments := make([]string, len(n.Items))
	for i, argument := range n.Items {
		isInferred = isInferred || f.parameter(i).isGeneric()
		arguments[i] = s.comments.above(argument) + writeAs(argument, instance(f.parameter(i), generic), s)
	}
	if !isInferred {
		name += "[" + generic.String() + "]"
	}
	return call(name, arguments...)
}

// isGeneric reports whether a type holds the type parameter.
func (t *goType) isGeneric() bool {
	return t == genericType || t.element != nil && t.element.isGeneric()
}
