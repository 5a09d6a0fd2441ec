package evaluate

import (
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfsynth/tfsynth/internal/base/cycle"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

type value struct {
	cty.Value
	origin Origin
}

var unknown = value{Value: cty.DynamicVal}

// names holds what count, each and the iterators of dynamic blocks stand for.
type names map[string]value

func (bound names) with(name string, v value) names {
	inner := names{}
	maps.Copy(inner, bound)
	inner[name] = v
	return inner
}

// scope is one instance of a module.
type scope struct {
	walk   *walk
	module *Module
	// input returns what the caller gives a variable, if anything.
	input func(name string) (value, bool)
	known map[[2]string]value
}

func (w *walk) newScope(m *Module, input func(string) (value, bool)) *scope {
	w.modules++
	return &scope{walk: w, module: m, input: input, known: map[[2]string]value{}}
}

func (s *scope) called(child *Module, call *jsondoc.Node, bound names) *scope {
	return s.walk.newScope(child, func(name string) (value, bool) {
		return s.node(call.Get(name), bound), call.Get(name) != nil
	})
}

func (s *scope) inputsAsText() string {
	var text strings.Builder
	for name := range s.module.Doc.Get(grammar.Variable).Members() {
		v := s.named(grammar.Variable, name)
		fmt.Fprintln(&text, v.origin, string(asJSON(v.Value).Compact()))
	}
	return text.String()
}

// node evaluates Terraform JSON as an expression.
func (s *scope) node(n *jsondoc.Node, bound names) (result value) {
	switch {
	case n.Is(jsondoc.String):
		return s.template(n.Text, bound)
	case n.Is(jsondoc.Array):
		var items []cty.Value
		for _, item := range n.Items {
			v := s.node(item, bound)
			items = append(items, v.Value)
			result.origin |= v.origin
		}
		return value{cty.TupleVal(items), result.origin}
	case n.Is(jsondoc.Object):
		members := map[string]cty.Value{}
		for text, member := range n.Members() {
			key := s.template(text, bound)
			v := s.node(member, bound)
			if !key.IsKnown() || key.IsNull() || key.Type() != cty.String {
				return unknown
			}
			members[key.AsString()] = v.Value
			result.origin |= key.origin | v.origin
		}
		return value{cty.ObjectVal(members), result.origin}
	}
	return value{Value: literal(n)}
}

func (s *scope) template(text string, bound names) value {
	if !grammar.HasTemplate(text) {
		return value{Value: cty.StringVal(text)}
	}
	parsed := expr.TemplateSyntax(text)
	if parsed == nil {
		return unknown
	}
	roots, origin := s.referredTo(parsed, bound)
	called, hasAll := functionsIn(parsed)
	result, problems := parsed.Value(&hcl.EvalContext{Variables: roots, Functions: called})
	if problems.HasErrors() {
		return value{cty.DynamicVal, beyondUs}
	}
	if !hasAll && !result.IsWhollyKnown() {
		origin |= beyondUs
	}
	return value{result, origin}
}

// referredTo returns the values that an expression needs, by the first name of each reference.
func (s *scope) referredTo(e hcl.Expression, bound names) (roots map[string]cty.Value, origin Origin) {
	roots = map[string]cty.Value{}
	members := map[string]map[string]cty.Value{}
	for _, reference := range expr.Needs(e) {
		root := reference.Head[0]
		v, isBound := bound[root]
		switch {
		case isBound:
			roots[root] = v.Value
		case reference.Kind != "" && reference.Type == "":
			v = s.named(reference.Kind, reference.Name)
			if members[root] == nil {
				members[root] = map[string]cty.Value{}
			}
			members[root][reference.Name] = v.Value
		default:
			roots[root] = cty.DynamicVal
		}
		origin |= v.origin
	}
	for root, named := range members {
		if _, isUnknown := roots[root]; !isUnknown {
			roots[root] = cty.ObjectVal(named)
		}
	}
	return roots, origin
}

// named works out a variable, a local value or a module's outputs, once.
func (s *scope) named(kind, name string) value {
	return cycle.Once(s.known, [2]string{kind, name}, unknown, func() value {
		switch kind {
		case grammar.Variable:
			return s.variable(name)
		case grammar.Locals:
			return s.node(s.module.Doc.Get(grammar.Locals, name), nil)
		case grammar.Module:
			return s.outputs(name)
		}
		return unknown
	})
}

func (s *scope) variable(name string) value {
	declared := s.module.Doc.Get(grammar.Variable, name)
	v, isGiven := s.input(name)
	if !isGiven || v.IsNull() && s.node(declared.Get("nullable"), nil).RawEquals(cty.False) {
		v = value{Value: literal(declared.Get("default"))}
	}
	v.origin |= FromVariable
	for _, mark := range []string{"sensitive", "ephemeral"} {
		if declared.Get(mark) != nil && !s.node(declared.Get(mark), nil).RawEquals(cty.False) {
			v.origin |= FromSensitive
		}
	}
	t, defaults := expr.Type(expr.Syntax(declared.Get("type").Str()))
	if defaults != nil && !v.IsNull() {
		v.Value = defaults.Apply(v.Value)
	}
	converted, err := convert.Convert(v.Value, t)
	if err != nil {
		return unknown
	}
	return value{converted, v.origin}
}

// outputs are those of a call that is not repeated.
func (s *scope) outputs(name string) (result value) {
	child := s.module.Calls[name]
	call := s.module.Doc.Get(grammar.Module, name)
	if child == nil || call.Get(grammar.Count) != nil || call.Get(grammar.ForEach) != nil || s.walk.modules > mostModules {
		return unknown
	}
	inside := s.called(child, call, nil)
	outputs := map[string]cty.Value{}
	for name, output := range child.Doc.Get(grammar.Output).Members() {
		v := inside.node(output.Get("value"), nil)
		if mark := output.Get("sensitive"); mark != nil && !inside.node(mark, nil).RawEquals(cty.False) {
			v.origin |= FromSensitive
		}
		outputs[name] = v.Value
		result.origin |= v.origin
	}
	return value{cty.ObjectVal(outputs), result.origin}
}
