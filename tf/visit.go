package tf

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/overrides"
)

// Visit has visit called on every element within a scope, wherever it is made, once the app is complete.
// Outer visitors run before inner ones. Elements that a visitor makes are visited too. So are the blocks that
// [Stack.Override] adds, and not those that it deletes.
func Visit(scope Scope, visit func(Node)) {
	if g := groupOf(scope); visit != nil {
		g.app.locked(func() { g.visitors = append(g.visitors, visit) })
	} else {
		g.app.problems.errorf(here(), "the function is nil, so nothing would be visited")
	}
}

// VisitStack has visit called once for each stack in a scope, with all its elements in the order of their addresses.
// That is after every [Visit], when the stack is finished, so visit can report with [Errorf] and [Warnf] but change nothing.
func VisitStack(scope Scope, visit func(stack *Stack, nodes []Node)) {
	g := groupOf(scope)
	visitor := stackVisitor{only: g.stack, visit: given(visit), at: here()}
	g.app.locked(func() { g.app.stackVisitors = append(g.app.stackVisitors, visitor) })
}

type stackVisitor struct {
	only  *Stack // or nil for all
	visit func(*Stack, []Node)
	at    position
}

// Node is an element as a visitor sees it. As a [Scope] it is the one that holds the element.
type Node struct{ el *element }

func (n Node) scope() *group { return n.el.scope }

// Kind is the element's top-level key in Terraform JSON: "resource", "data", "module", "variable" and so on.
func (n Node) Kind() string { return n.el.kind }

// Type is a resource's type, or a provider's local name.
func (n Node) Type() string { return n.el.typ }

// Address is how Terraform refers to the element, such as "aws_vpc.main".
func (n Node) Address() string { return n.el.address() }

// Path is the stack's name and the ids down to the element, joined by "/".
func (n Node) Path() string {
	return n.el.stack().name + "/" + strings.Join(n.el.scope.ids(n.el.id), "/")
}

// Accepts reports whether the element's bindings have an argument, such as "tags". Without bindings, whether it is set.
func (n Node) Accepts(argument string) bool {
	if n.el.layout == nil {
		return n.el.body.member(argument) != nil || n.el.finalBody().Get(argument) != nil
	}
	return slices.ContainsFunc(n.el.layout.fields, func(f field) bool { return f.name == argument })
}

// Get returns the value at a path within the element after its own and its stack's overrides,
// in the types that encoding/json decodes into, or nil.
// What only Terraform will know is a string for which [IsRef] holds, and can be used again.
// A [Dynamic] block appears once, like a fixed one.
func (n Node) Get(path string) any {
	parsed, err := overrides.ParsePath(path)
	if err != nil {
		n.el.scope.app.problems.errorf(here(), "%v", err)
		return nil
	}
	found := n.el.finalBody().Follow(parsed.Keys())
	var value any
	_ = json.Unmarshal(found.Compact(), &value) // our own encoding
	return value
}

// RefersTo reports whether any of the element's arguments holds a reference to another, directly or through local values.
func (n Node) RefersTo(other Node) bool {
	seen := map[*element]bool{}
	var refers func(*expr) bool
	refers = func(e *expr) bool {
		switch {
		case e == nil:
			return false
		case e.kind != exprElement:
			return slices.ContainsFunc(e.items, refers)
		case e.element.kind != kindLocal || seen[e.element] || e.element == other.el:
			return e.element == other.el
		}
		seen[e.element] = true
		return refers(fromNode(e.element.finalBody()))
	}
	return refers(fromNode(n.el.finalBody()))
}

// Apply gives the element further options, such as [Override] or [PreventDestroy].
func (n Node) Apply(options ...Option) {
	n.el.scope.app.locked(func() {
		n.el.scope.app.changes++
		if s := n.el.stack(); n.el.overridden && !n.el.joined {
			n.el.joined = true
			s.elements = append(s.elements, n.el)
		}
		for _, option := range options {
			option.applyTo(n.el)
		}
	})
}

// visit runs the visitors on each element that they have not seen.
func (a *App) visit(ps *problems) {
	const mostRounds = 20
	for round := 0; ; round++ {
		type visit struct {
			el       *element
			visitors []func(Node)
		}
		var pending []visit
		a.locked(func() {
			var all []*element
			for _, s := range a.stacks {
				if a.hasVisitors(s) {
					all = append(all, s.finalElements()...)
				}
			}
			for _, el := range all {
				var visitors []func(Node)
				for g := el.scope; g != nil && !el.visited && el.kind != kindAsset; g = g.parent {
					if len(g.visitors) > 0 {
						visitors = slices.Concat(g.visitors, visitors)
					}
				}
				el.visited = true
				if len(visitors) > 0 {
					pending = append(pending, visit{el, visitors})
				}
			}
		})
		if len(pending) == 0 {
			return
		}
		slices.SortStableFunc(pending, func(a, b visit) int {
			return cmp.Or(strings.Compare(a.el.stack().name, b.el.stack().name), byAddress(a.el, b.el))
		})
		if round == mostRounds {
			ps.errorf(pending[0].el.at, "a visitor keeps making elements for the elements that it made")
			return
		}
		for _, p := range pending {
			for _, visitor := range p.visitors {
				visitor(Node{p.el})
			}
		}
	}
}

func (a *App) hasVisitors(s *Stack) bool {
	has := func(g *group) bool { return len(g.visitors) > 0 }
	return has(a.root) || has(s.group) || slices.ContainsFunc(s.groups, has)
}

// visitStacks shows each finished stack to its visitors.
func (a *App) visitStacks(ps *problems) {
	for _, visitor := range a.stackVisitors {
		for _, s := range a.stacks {
			if visitor.only != nil && visitor.only != s {
				continue
			}
			var nodes []Node
			for _, el := range slices.SortedStableFunc(slices.Values(s.finalElements()), byAddress) {
				if el.kind != kindAsset {
					nodes = append(nodes, Node{el})
				}
			}
			before := a.changes
			visitor.visit(s, nodes)
			if a.changes != before {
				const message = "a function for VisitStack changes the app, which other rules have judged by then; do that in tf.Visit"
				ps.errorf(visitor.at, message)
			}
		}
	}
}
