package variables

import (
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
)

// Scope is what is known of a stack before it is planned, which is usually enough to tell which state it means.
type Scope struct {
	context *hcl.EvalContext
	pending map[string]*config.Written // the locals that nothing has asked for yet
	locals  map[string]cty.Value
}

// functions are those that the engines take unchanged from cty, and that people build names with.
var functions = map[string]function.Function{
	"format": stdlib.FormatFunc, "join": stdlib.JoinFunc, "lower": stdlib.LowerFunc, "upper": stdlib.UpperFunc, "split": stdlib.SplitFunc,
	"merge": stdlib.MergeFunc, "trimspace": stdlib.TrimSpaceFunc, "trimprefix": stdlib.TrimPrefixFunc, "trimsuffix": stdlib.TrimSuffixFunc,
}

// Scope is that of the stack in folder. It passes over a value that cannot be read, on which the stack's own run fails.
func (s Set) Scope(m *summary.Module, folder, workspace string) *Scope {
	values := map[string]cty.Value{}
	for name, v := range m.Variables {
		if v.Default != nil {
			values[name], _ = expr.Value(v.Default, nil)
		}
	}
	assigned, _ := s.InFolder(folder).WithEnvironment(m.Variables)
	for name, value := range assigned.Members() {
		var simple ctyjson.SimpleJSONValue
		if simple.UnmarshalJSON(value.Compact()) == nil {
			values[name] = simple.Value
		}
	}
	here := cty.StringVal(folder)
	current := cty.ObjectVal(map[string]cty.Value{"workspace": cty.StringVal(workspace)})
	scope := &Scope{pending: maps.Clone(m.Locals), locals: map[string]cty.Value{}}
	scope.context = &hcl.EvalContext{Functions: functions, Variables: map[string]cty.Value{
		"var": cty.ObjectVal(values), "terraform": current, "tofu": current,
		"path": cty.ObjectVal(map[string]cty.Value{"module": cty.StringVal("."), "root": cty.StringVal("."), "cwd": here}),
	}}
	return scope
}

// Resolve returns a copy of Terraform JSON in which the templates that can be worked out are replaced by their values.
// It is still Terraform JSON, so a value that looks like a template is escaped.
func (s *Scope) Resolve(n *jsondoc.Node) *jsondoc.Node {
	resolved := n.Clone()
	var templates []*jsondoc.Node
	resolved.EachString(func(n *jsondoc.Node) {
		if grammar.HasTemplate(n.Text) {
			templates = append(templates, n)
		}
	})
	for _, template := range templates {
		parsed := expr.TemplateSyntax(template.Text)
		if parsed == nil {
			continue
		}
		if value, err := expr.Evaluate(parsed, s.contextFor(parsed)); err == nil {
			value.EachString(func(n *jsondoc.Node) { n.Text = grammar.Escape(n.Text) })
			*template = *value
		}
	}
	return resolved
}

// contextFor holds the locals that e refers to, and no others. Each is worked out once, which also ends a cycle.
func (s *Scope) contextFor(e hcl.Expression) *hcl.EvalContext {
	needed := map[string]cty.Value{}
	for _, reference := range expr.Needs(e) {
		if reference.Kind != grammar.Locals {
			continue
		}
		if local := s.pending[reference.Name]; local != nil {
			delete(s.pending, reference.Name)
			syntax := local.Syntax()
			if value, err := expr.Value(syntax, s.contextFor(syntax)); err == nil {
				s.locals[reference.Name] = value
			}
		}
		if value, isKnown := s.locals[reference.Name]; isKnown {
			needed[reference.Name] = value
		}
	}
	context := s.context.NewChild()
	context.Variables = map[string]cty.Value{"local": cty.ObjectVal(needed)}
	return context
}
