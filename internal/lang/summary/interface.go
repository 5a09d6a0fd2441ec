package summary

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/schema"
)

// Interface returns the module's inputs and outputs. Few outputs declare a type, so it is worked out from
// their expressions where that is certain. Resource returns the schema of a resource type, or nil.
func (m *Module) Interface(resource func(kind, typeName string) *schema.Block) *schema.Module {
	s := &schema.Module{
		Inputs:  schema.Block{Attributes: map[string]*schema.Attribute{}},
		Outputs: schema.Block{Attributes: map[string]*schema.Attribute{}},
	}
	for name, v := range m.Variables {
		s.Inputs.Attributes[name] = &schema.Attribute{
			Type:        declaredType(v.Type),
			Description: v.Description + " " + v.Deprecated,
			Deprecated:  v.Deprecated != "",
			Required:    v.Required,
			Optional:    true,
		}
	}
	for name, o := range m.Outputs {
		t := declaredType(o.declared.Syntax())
		if o.declared == nil {
			t = (&inference{module: m, resource: resource}).typeOf(o.value)
		}
		s.Outputs.Attributes[name] = &schema.Attribute{Type: t, Description: o.Description, Computed: true}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Requirements)) {
		for _, alias := range m.Requirements[name].Aliases {
			s.Providers = append(s.Providers, name+"."+alias)
		}
	}
	return s
}

var unknown = schema.Type{Kind: schema.Dynamic}

func declaredType(constraint hcl.Expression) schema.Type {
	t, _ := expr.Type(constraint)
	return fromCty(t)
}

func fromCty(t cty.Type) schema.Type {
	collection := func(kind schema.Kind) schema.Type {
		return schema.Type{Kind: kind, Element: new(fromCty(t.ElementType()))}
	}
	switch {
	case t.IsPrimitiveType():
		return schema.Type{Kind: schema.Kind(t.FriendlyName())}
	case t.IsListType():
		return collection(schema.List)
	case t.IsSetType():
		return collection(schema.Set)
	case t.IsMapType():
		return collection(schema.Map)
	case !t.IsObjectType():
		return unknown
	}
	object := schema.Type{Kind: schema.Object, Attributes: map[string]*schema.Attribute{}}
	for name, member := range t.AttributeTypes() {
		object.Attributes[name] = &schema.Attribute{Type: fromCty(member), Required: !t.AttributeOptional(name), Optional: true}
	}
	return object
}

type inference struct {
	module   *Module
	resource func(kind, typeName string) *schema.Block
	steps    int // bounds locals that refer to each other
}

// instances is the kind of a resource before it is known whether it has a count: an index leaves it an object.
const instances schema.Kind = "instances"

func (in *inference) typeOf(value *config.Written) schema.Type {
	t := in.written(value)
	for inner := &t; inner != nil; inner = inner.Element {
		if inner.Kind == instances {
			return unknown
		}
	}
	return t
}

// resultKinds has those of functions, and of operators with two operands.
var resultKinds = map[schema.Kind][]string{
	schema.String: {"format", "join", "jsonencode", "yamlencode", "lower", "upper", "replace", "trimspace", "base64encode", "tostring"},
	schema.Number: {"length", "tonumber", "+", "-", "*", "/", "%"},
	schema.Bool:   {"contains", "can", "tobool", "&&", "||", "==", "!=", "<", "<=", ">", ">="},
}

func (in *inference) written(value *config.Written) schema.Type {
	if inJSON := value.JSON(); inJSON != nil && !inJSON.Is(jsondoc.String) {
		literal, _ := value.Syntax().Value(nil)
		return fromCty(literal.Type())
	}
	return in.infer(value.Node(), unknown)
}

// infer takes the type of the item, within a splat. Generated code has the types that it gives, so it must not learn new ones.
func (in *inference) infer(n *expr.Node, item schema.Type) schema.Type {
	in.steps++
	if n == nil || in.steps > 1000 {
		return unknown
	}
	if names := n.Dotted(); names != nil {
		return in.reference(grammar.ReferenceOf(names))
	}
	switch {
	case n.IsString():
		return schema.Type{Kind: schema.String}
	case n.Is(expr.Bool):
		return schema.Type{Kind: schema.Bool}
	case n.Is(expr.Number) && n.Text[0] != '-':
		return schema.Type{Kind: schema.Number}
	case n.Is(expr.Item):
		return item
	case n.Is(expr.Attribute):
		return member(in.infer(n.Items[0], item), n.Text)
	case n.Is(expr.Index):
		return element(in.infer(n.Items[0], item))
	case n.Is(expr.Splat) && !n.Items[1].Is(expr.Item) && isFixedPath(n.Items[1]):
		each := in.infer(n.Items[1], element(in.infer(n.Items[0], item)))
		return schema.Type{Kind: schema.List, Element: &each}
	case n.IsChoice():
		if t := in.infer(n.Items[1], item); t.Kind != schema.Dynamic {
			return t
		}
		return in.infer(n.Items[2], item)
	case n.Is(expr.Operator) && len(n.Items) == 2, n.Is(expr.Call):
		return in.result(n)
	}
	return unknown
}

// isFixedPath reports whether only names and literal keys lead from a splat's item to n.
func isFixedPath(n *expr.Node) bool {
	return n.Is(expr.Item) || (n.Is(expr.Attribute) || n.Is(expr.Index) && n.Items[1].IsScalar()) && isFixedPath(n.Items[0])
}

func (in *inference) result(n *expr.Node) schema.Type {
	for kind, names := range resultKinds {
		if slices.Contains(names, n.Text) {
			return schema.Type{Kind: kind}
		}
	}
	if len(n.Items) == 0 || n.Flag {
		return unknown
	}
	switch n.Text {
	case "try", "coalesce", "concat", "compact", "distinct", "sensitive", "nonsensitive":
		return in.infer(n.Items[0], unknown)
	case "one", "element":
		return element(in.infer(n.Items[0], unknown))
	}
	return unknown
}

func (in *inference) reference(r grammar.Reference) schema.Type {
	t := unknown
	switch {
	case r.Head[0] == "path" || r.Head[0] == grammar.Terraform:
		return schema.Type{Kind: schema.String}
	case r.Kind == grammar.Variable && in.module.Variables[r.Name] != nil:
		t = declaredType(in.module.Variables[r.Name].Type)
	case r.Kind == grammar.Locals:
		t = in.written(in.module.Locals[r.Name])
	case r.Kind == grammar.Resource || r.Kind == grammar.Data:
		if block := in.resource(r.Kind, r.Type); block != nil {
			t = schema.Type{Kind: instances, Attributes: block.Value().Attributes}
		}
	}
	for _, name := range r.Rest {
		t = member(t, name)
	}
	return t
}

func member(t schema.Type, name string) schema.Type {
	switch {
	case t.Attributes[name] != nil:
		return t.Attributes[name].Type
	case t.Kind == schema.Map:
		return element(t)
	}
	return unknown
}

func element(t schema.Type) schema.Type {
	switch {
	case t.Element != nil:
		return *t.Element
	case t.Kind == instances:
		return schema.Type{Kind: schema.Object, Attributes: t.Attributes}
	}
	return unknown
}
