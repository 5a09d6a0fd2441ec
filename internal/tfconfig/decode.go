package tfconfig

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsynth/tfsynth/internal/expr"
	"github.com/tfsynth/tfsynth/internal/grammar"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
)

// decoder adds one file to a module. It ignores whatever it does not need: judging that is the engine's job.
type decoder struct {
	module   *Module
	from     File
	text     []byte
	override bool
	// mayProtect spares most files a look into each resource.
	mayProtect bool
	problems   hcl.Diagnostics
}

const preventDestroy = "prevent_destroy"

func (d *decoder) blocks(body hcl.Body, types ...string) hcl.Blocks {
	var schema hcl.BodySchema
	for _, name := range types {
		schema.Blocks = append(schema.Blocks, hcl.BlockHeaderSchema{Type: name, LabelNames: []string{"first", "second"}[:grammar.LabelsOf(name)]})
	}
	content, _, problems := body.PartialContent(&schema)
	d.problems = append(d.problems, problems...)
	return content.Blocks
}

func attribute(body hcl.Body, name string) hcl.Expression {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
	if found := content.Attributes[name]; found != nil {
		return found.Expr
	}
	return nil
}

// literal returns a constant string or number as text, and "" for anything else.
func literal(e hcl.Expression) string {
	if e == nil {
		return ""
	}
	value, err := expr.Value(e, nil)
	switch {
	case err != nil || !value.IsKnown() || value.IsNull():
		return ""
	case value.Type() == cty.Number:
		return value.AsBigFloat().Text('f', -1)
	case value.Type() == cty.String:
		return value.AsString()
	}
	return ""
}

func isTrue(expr hcl.Expression) bool {
	if expr == nil {
		return false
	}
	value, _ := expr.Value(nil)
	return value.RawEquals(cty.True) || value.IsKnown() && !value.IsNull() && value.Type() == cty.String && grammar.IsTrue(value.AsString())
}

// reference reads NAME or NAME.ALIAS, bare or quoted, or the start of a resource's address.
func reference(expr hcl.Expression) (name, alias string) {
	if expr == nil {
		return "", ""
	}
	if text := literal(expr); text != "" {
		name, alias, _ = strings.Cut(text, ".")
		return name, alias
	}
	traversals := expr.Variables()
	if len(traversals) == 0 {
		return "", ""
	}
	step, _ := append(traversals[0], nil)[1].(hcl.TraverseAttr)
	return traversals[0].RootName(), step.Name
}

func (d *decoder) file(body hcl.Body) {
	kinds := []string{grammar.Terraform, grammar.Provider, grammar.Check, grammar.Module, grammar.Variable, grammar.Output, grammar.Locals, grammar.Action, grammar.Import}
	for _, typed := range grammar.Typed {
		kinds = append(kinds, typed.Name)
	}
	for _, block := range d.blocks(body, kinds...) {
		d.block(block)
	}
}

func (d *decoder) block(block *hcl.Block) {
	m := d.module
	text := func(name string) string { return literal(attribute(block.Body, name)) }
	switch block.Type {
	case grammar.Terraform:
		d.settings(block.Body)
	case grammar.Provider:
		m.ConfiguresProviders = true
		m.imply(block.Labels[0], block)
		if text("version") != "" {
			m.blockVersions[[2]string{block.Labels[0], text("alias")}] = d.literalAt(attribute(block.Body, "version"))
		}
	case grammar.Import:
		m.imports = append(m.imports, block)
	case grammar.Check:
		for _, data := range d.blocks(block.Body, grammar.Data) {
			d.block(data)
		}
	case grammar.Module:
		call := entry(m.Calls, block.Labels[0])
		computed := slices.ContainsFunc([]string{"source", "version"}, func(name string) bool {
			return attribute(block.Body, name) != nil && (text(name) == "" || strings.Contains(text(name), "${"))
		})
		*call = Call{cmp.Or(text("source"), call.Source), cmp.Or(text("version"), call.Version), where(block.DefRange), computed}
	case grammar.Variable:
		v := entry(m.Variables, block.Labels[0])
		*v = Variable{
			Type:        cmp.Or(attribute(block.Body, "type"), v.Type),
			Description: cmp.Or(text("description"), v.Description), Deprecated: text("deprecated"),
			Required:  attribute(block.Body, "default") == nil && (v.Required || !d.override),
			Default:   cmp.Or(attribute(block.Body, "default"), v.Default),
			Sensitive: v.Sensitive || isTrue(attribute(block.Body, "sensitive")) || isTrue(attribute(block.Body, "ephemeral")),
		}
	case grammar.Output:
		o := entry(m.Outputs, block.Labels[0])
		*o = Output{cmp.Or(attribute(block.Body, "value"), o.Value), attribute(block.Body, "type"), cmp.Or(text("description"), o.Description)}
	case grammar.Locals:
		locals, _ := block.Body.JustAttributes()
		for name, local := range locals {
			m.Locals[name] = local.Expr
		}
	default:
		d.typed(block)
	}
}

func (d *decoder) typed(block *hcl.Block) {
	m := d.module
	m.Resources[strings.TrimPrefix(block.Type+"."+strings.Join(block.Labels, "."), "resource.")] = true
	if block.Type == grammar.Resource && d.mayProtect {
		d.protection(strings.Join(block.Labels, "."), block.Body)
	}
	if block.Type == grammar.Data && block.Labels[0] == grammar.RemoteState {
		arguments := entry(m.RemoteStates, block.Labels[1])
		arguments.Kind = jsondoc.Object
		for name, value := range asJSON(block.Body, d.text).Members() {
			arguments.Set(name, value)
		}
	}
	if name, _ := reference(attribute(block.Body, "provider")); name != "" || !d.override {
		m.imply(grammar.ProviderOf(block.Labels[0], name), block)
	}
}

func (d *decoder) protection(address string, body hcl.Body) {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: grammar.Lifecycle}}})
	for _, lifecycle := range content.Blocks {
		if isTrue(attribute(lifecycle.Body, preventDestroy)) {
			d.module.Protected = append(d.module.Protected, address)
		}
	}
}

func entry[T any](entries map[string]*T, name string) *T {
	if entries[name] == nil {
		entries[name] = new(T)
	}
	return entries[name]
}

func (m *Module) imply(name string, block *hcl.Block) {
	if m.Requirements[name] == nil {
		m.Requirements[name] = &Requirement{Implied: true, Where: where(block.DefRange)}
	}
}

// finish adds what depends on all the files, in whatever order they came.
func (m *Module) finish() {
	for _, key := range slices.SortedFunc(maps.Keys(m.blockVersions), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		m.Requirements[key[0]].constrain(m.blockVersions[key])
	}
	// An import needs a provider of its own only where the engine is to generate the resource.
	for _, block := range m.imports {
		typeName, name := reference(attribute(block.Body, "to"))
		if grammar.ImportedType(typeName) != "" && !m.Resources[typeName+"."+strings.Split(name, "[")[0]] {
			provider, _ := reference(attribute(block.Body, "provider"))
			m.imply(grammar.ProviderOf(typeName, provider), block)
			m.ImportsUndeclared = true
		}
	}
}

func (d *decoder) settings(body hcl.Body) {
	for _, block := range d.blocks(body, "required_providers", "backend", "cloud") {
		if block.Type != "required_providers" {
			kind := append(block.Labels, block.Type)[0]
			d.module.Backend = &Backend{kind, asJSON(block.Body, d.text), where(block.DefRange), d.override}
			continue
		}
		if !d.override {
			d.module.RequiredAt, d.module.RequiredIn = where(block.DefRange), d.from.Path
		}
		entries, problems := block.Body.JustAttributes()
		d.problems = append(d.problems, problems...)
		for name, entry := range entries {
			d.module.Requirements[name] = d.requirement(entry)
		}
	}
}

func (d *decoder) literalAt(expr hcl.Expression) Literal {
	at := expr.Range()
	return Literal{literal(expr), where(at), d.from, at.Start.Byte, at.End.Byte}
}

func (r *Requirement) constrain(l Literal) {
	if l.Text != "" {
		r.Version, r.Constraints = strings.TrimPrefix(r.Version+", "+l.Text, ", "), append(r.Constraints, l)
	}
}

func (d *decoder) requirement(entry *hcl.Attribute) *Requirement {
	r := &Requirement{Where: where(entry.Range)}
	r.constrain(d.literalAt(entry.Expr))
	pairs, _ := hcl.ExprMap(entry.Expr)
	for _, pair := range pairs {
		switch literal(pair.Key) {
		case "source":
			r.Source, r.SourceAt = literal(pair.Value), d.literalAt(pair.Value)
		case "version":
			r.constrain(d.literalAt(pair.Value))
		case "configuration_aliases":
			references, _ := hcl.ExprList(pair.Value)
			for _, item := range references {
				if _, alias := reference(item); alias != "" {
					r.Aliases = append(r.Aliases, alias)
				}
			}
		}
	}
	return r
}
