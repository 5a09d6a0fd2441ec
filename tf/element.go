package tf

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
)

// The kinds of element, which are also their top-level keys in Terraform JSON.
const (
	kindResource  = grammar.Resource
	kindData      = grammar.Data
	kindEphemeral = grammar.Ephemeral
	kindAction    = grammar.Action
	kindModule    = grammar.Module
	kindProvider  = grammar.Provider
	kindVariable  = grammar.Variable
	kindLocal     = grammar.Locals
	kindOutput    = grammar.Output
	kindCheck     = grammar.Check
	kindMoved     = grammar.Moved
	kindImport    = grammar.Import
	kindRemoved   = grammar.Removed
	kindAsset     = "asset"
)

// element is one block. After it is added to its stack, the app's mutex guards it.
type element struct {
	scope *group
	at    position
	id    string
	kind  string
	typ   string // a resource's type, or a provider's local name
	name  string // for a provider, its alias
	body  *expr

	provider, source string
	layout           *layout // of its generated arguments, or nil
	loop             binding // from ForEach or Count
	overrides        []override
	asset            *asset
	visited, named   bool
	// overridden says that only its stack's overrides make it, and joined that it has since been given options.
	overridden, joined bool
}

func (el *element) stack() *Stack { return el.scope.stack }

// keys is the element's place in its stack's document.
func (el *element) keys() []string {
	switch el.kind {
	case kindResource, kindEphemeral, kindData, kindAction:
		if check := el.scope.check; check != nil {
			return []string{kindCheck, check.name, el.kind, el.typ, el.name}
		}
		return []string{el.kind, el.typ, el.name}
	case kindProvider:
		return []string{el.kind, el.typ}
	case kindMoved, kindImport, kindRemoved:
		return []string{el.kind}
	}
	return []string{el.kind, el.name}
}

// address is how Terraform refers to the element.
func (el *element) address() string {
	switch el.kind {
	case kindResource, kindData, kindEphemeral, kindAction:
		return grammar.AddressOf(el.kind, el.typ, el.name)
	case kindProvider:
		return strings.TrimSuffix(el.typ+"."+el.name, ".")
	}
	return grammar.AddressOf(el.kind, el.keys()[1:]...)
}

func (el *element) label() string {
	if el.kind == kindProvider {
		return "provider " + el.address()
	}
	return el.address()
}

func (el *element) expression() *expr { return &expr{kind: exprElement, element: el} }

// add names an element, applies its options, and puts it in its stack.
func add(scope Scope, id string, el *element, options []Option) *element {
	el.at = here()
	el.id = id
	if el.layout != nil {
		el.at.bindings = el.layout.pkg
	}
	el.scope = inStack(scope, el.at)
	if el.kind != kindProvider && len(el.keys()) > 1 {
		el.name = logicalID(el.scope.ids(id))
	}
	for _, option := range options {
		option.applyTo(el)
	}
	el.scope.changeStack(func(s *Stack) {
		s.elements = append(s.elements, el)
		s.app.changes++
	})
	return el
}

// Element is a resource, data source, module call or provider. Read its attributes with [Attr].
type Element struct{ Expr }

// Override is the option [Override], for after the element is made.
func (e Element) Override(path string, value any) {
	switch el, _ := e.e.root(); {
	case el == nil:
		strays.problems.errorf(here(), "Override was called on something that is not an element, such as a zero value or a loop's value")
	case e.e.kind != exprElement:
		const message = "%s: one instance cannot be overridden; give tf.Override to ForEach or Count, for all of them"
		el.scope.app.problems.errorf(here(), message, el.label())
	default:
		Node{el}.Apply(Override(path, value))
	}
}

// Args is the arguments of an element whose Go handle is R: a generated struct, or one of
// [Resource], [Data], [Ephemeral], [Action], [Module] and [Provider].
type Args[R Type] interface {
	handle() R
	element(self any) *element
}

// ArgsOf is embedded in each generated struct of arguments. Its tag says what the struct makes.
type ArgsOf[R Type] struct{}

func (ArgsOf[R]) handle() (zero R) { return zero }

func (ArgsOf[R]) element(self any) *element {
	v := reflect.Indirect(reflect.ValueOf(self))
	l := layoutOf(v.Type())
	el := &element{
		kind: l.meta.Get("tf"), typ: l.meta.Get("type"), provider: l.meta.Get("provider"), source: l.meta.Get("source"),
		layout: l, body: encoder{}.fields(v),
	}
	if el.kind == kindModule {
		el.body = moduleBody(el.body, el.source, l.meta.Get("version"))
	}
	return el
}

// New adds an element. Generated packages have their own New, which calls this one.
func New[R Type](scope Scope, id string, args Args[R], options ...Option) R {
	return wrap[R](add(scope, id, describe(args), options).expression())
}

func describe[R Type](args Args[R]) *element {
	if isNil(args) {
		return &element{kind: kindResource, typ: "nil", body: object([]string{"arguments"}, invalid("they are nil"))}
	}
	return args.element(args)
}

// ForEach adds one instance of an element for each entry of a map, or each string of a set.
// The function runs once, with references that stand for each key and value in turn.
func ForEach[V Type, A Args[R], R Type](
	scope Scope, id string, over Collection[string, V], args func(key string, value V) A, options ...Option,
) Map[R] {
	l, key, value := iterate[string, V]("ForEach")
	el := describe[R](given(args)(key, value)).repeat("for_each", encode(over), binding{loop: l, key: "each.key", value: "each.value"})
	return wrap[Map[R]](add(scope, id, el, options).expression())
}

// Count adds n instances of an element. The function runs once, with a reference that stands for each index in turn.
func Count[A Args[R], R Type](scope Scope, id string, n Number, args func(index Number) A, options ...Option) List[R] {
	l, index, _ := iterate[Number, Expr]("Count")
	el := describe[R](given(args)(index)).repeat("count", n.e, binding{loop: l, key: "count.index", value: "count.index"})
	return wrap[List[R]](add(scope, id, el, options).expression())
}

func (el *element) repeat(argument string, over *expr, b binding) *element {
	over = required(over)
	if el.kind == kindProvider {
		over = invalid("a provider cannot be repeated; make one for each alias in a Go loop")
	}
	el.body = el.body.with(over, argument)
	el.loop = b
	return el
}

var reservedVariables = []string{"source", "version", "providers", "count", "for_each", "lifecycle", "depends_on", "locals"}

// check reports what is wrong with the element's name and place.
func (el *element) check(ps *problems) {
	typed := slices.Contains([]string{kindResource, kindData, kindEphemeral, kindAction, kindProvider}, el.kind)
	switch {
	case typed && !isIdentifier(el.typ):
		ps.errorf(el.at, "%q is not a valid %s type", el.typ, el.kind)
	case el.scope.check != nil && el.kind != kindData:
		ps.errorf(el.at, "%s: a check can hold only a data source", el.label())
	case len(el.keys()) == 1 || el.kind == kindProvider && el.name == "" || el.kind == kindAsset && el.name != "":
	case el.name == "":
		ps.errorf(el.at, `the id %q leaves no name; use letters, digits, "_" and "-", or set one with tf.Name`, el.id)
	case !isIdentifier(el.name):
		ps.errorf(el.at, `%q is not a valid name: it must start with a letter or "_", and hold only letters, digits, "_" and "-"`, el.name)
	case el.kind == kindVariable && slices.Contains(reservedVariables, el.name):
		ps.errorf(el.at, "Terraform reserves the name %q, so a variable cannot have it", el.name)
	}
}
