package tf

import (
	"encoding/json"
	"reflect"
	"slices"
)

// Scope is where elements are made: a [Stack], a [Group] or a [CheckBlock]. An [App] is the scope
// of all its stacks for [Visit] and [Context], but holds no elements itself.
type Scope interface{ scope() *group }

// group is a node of the construct tree. Its app's mutex guards what can change.
type group struct {
	app    *App
	stack  *Stack // nil for the app
	parent *group
	id     string
	at     position
	check  *element

	context  map[string]json.RawMessage
	visitors []func(Node)
}

func (g *group) scope() *group { return g }

// strays receives what is made in a nil scope. Every app reports it, since it belongs to none.
var strays = newApp()

func groupOf(scope Scope) *group {
	if v := reflect.ValueOf(scope); v.IsValid() && !v.IsZero() && scope.scope() != nil {
		return scope.scope()
	}
	strays.problems.errorf(here(), "the scope is nil; pass a stack, or a group within one")
	return strays.root
}

// inStack returns the scope's group, and reports one that is in no stack.
func inStack(scope Scope, at position) *group {
	g := groupOf(scope)
	if g.stack == nil && g.app != strays {
		g.app.problems.errorf(at, "this belongs in a stack, not directly in the app; make one with app.Stack")
	}
	return g
}

// changeStack does nothing for a group that is in no stack, which inStack has reported.
func (g *group) changeStack(change func(*Stack)) {
	if g.stack != nil {
		g.app.locked(func() { change(g.stack) })
	}
}

// Group is a namespace, so that a construct can be used twice. The names in it gain its id and a hash.
// The id "Default" adds nothing, which lets code move into a group without changing any address.
func Group(scope Scope, id string) Scope {
	at := here()
	parent := inStack(scope, at)
	g := &group{app: parent.app, stack: parent.stack, parent: parent, id: escapeID(id), at: at, check: parent.check}
	g.changeStack(func(s *Stack) { s.groups = append(s.groups, g) })
	return g
}

// ids lists the ids below the stack, down to a child of g.
func (g *group) ids(child string) []string {
	ids := []string{escapeID(child)}
	for ; g.parent != nil && g.parent.parent != nil; g = g.parent {
		ids = append(ids, g.id)
	}
	slices.Reverse(ids)
	return ids
}

// Context returns a value from the context of cdktf.json, or from [SetContext] on this scope or one around it.
// A value that does not decode into T is an error at synthesis.
func Context[T any](scope Scope, key string) (value T, found bool) {
	start := groupOf(scope)
	var data json.RawMessage
	start.app.locked(func() {
		for g := start; g != nil && data == nil; g = g.parent {
			data = g.context[key]
		}
	})
	if data == nil || string(data) == "null" {
		return value, false
	}
	if json.Unmarshal(data, &value) != nil {
		start.app.problems.errorf(here(), "the context value %q is not a %s", key, reflect.TypeFor[T]())
		return value, false
	}
	return value, true
}

// SetContext sets a context value for a scope and all within it.
func SetContext(scope Scope, key string, value any) {
	g := groupOf(scope)
	data, err := json.Marshal(value)
	if err != nil {
		g.app.problems.errorf(here(), "the context value %q: %v", key, err)
	}
	g.app.locked(func() {
		if g.context == nil {
			g.context = map[string]json.RawMessage{}
		}
		g.context[key] = data
	})
}
