package schema

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsynth/tfsynth/internal/base/cycle"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// checker is a module as one call sees it.
type checker struct {
	*module
	// caller is nil for the root, and callName is that of the block there.
	caller   *checker
	callName string
	children map[string]*checker
	known    map[[2]string]*known
}

func newChecker(m *module, caller *checker, callName string) *checker {
	return &checker{module: m, caller: caller, callName: callName, children: map[string]*checker{}, known: map[[2]string]*known{}}
}

// child returns nil for a call whose module is not given, or leads back to a caller.
func (c *checker) child(name string) *checker {
	called := c.calls[name]
	for above := c; above != nil; above = above.caller {
		if above.module == called {
			return nil
		}
	}
	if c.children[name] == nil && called != nil {
		c.children[name] = newChecker(called, c, name)
	}
	return c.children[name]
}

// checkCalls checks a module once, and again for each call that hands it something of a provider's.
func (c *checker) checkCalls() {
	for name := range c.doc.Get(grammar.Module).Members() {
		child := c.child(name)
		if child == nil {
			continue
		}
		handsOver := false
		for variable := range child.doc.Get(grammar.Variable).Members() {
			handsOver = child.input(variable, c.readerAt(grammar.Module, name, variable)) != nil || handsOver
		}
		if handsOver || !child.checked {
			child.check()
		}
	}
}

// named works out a local value, a variable, a call or an output, once.
func (c *checker) named(kind, name string) *known {
	return cycle.Once(c.known, [2]string{kind, name}, nil, func() *known {
		switch kind {
		case grammar.Locals:
			return c.readerAt().valueIn(c.locals[name])
		case grammar.Variable:
			return c.input(name, reader{checker: c.caller, quiet: true})
		case grammar.Output:
			return c.readerAt().valueIn(c.doc.Get(grammar.Output, name, "value"))
		case grammar.Module:
			if child := c.child(name); child != nil {
				outputs := &known{member: func(output string) *known { return child.named(grammar.Output, output) }}
				return repeated(c.doc.Get(grammar.Module, name), outputs)
			}
		}
		return nil
	})
}

// input returns what the caller gives a variable.
func (c *checker) input(name string, caller reader) *known {
	if c.caller == nil {
		return nil
	}
	call := caller.doc.Get(grammar.Module, c.callName)
	value := caller.withEach(call).valueIn(call.Get(name))
	if value == nil {
		return nil
	}
	t, _ := expr.Type(expr.Syntax(c.doc.Get(grammar.Variable, name, "type").Str()))
	return caller.converted(value, t)
}

// converted returns what a type leaves of a value. An object type reads each attribute that it does not call optional.
func (r reader) converted(value *known, t cty.Type) *known {
	switch {
	case value == nil || t == cty.DynamicPseudoType:
		return value
	case t.IsCollectionType():
		return listOf(r.converted(value.element(), t.ElementType()))
	case !t.IsObjectType():
		return nil
	}
	names := slices.Sorted(maps.Keys(t.AttributeTypes()))
	members := make([]*known, len(names))
	for i, name := range names {
		each := r
		each.quiet = r.quiet || t.AttributeOptional(name)
		members[i] = each.converted(each.attribute(value, name), t.AttributeType(name))
	}
	return objectOf(names, members)
}
