package bindings

import (
	"context"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/engine/schemacache"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/schema"
)

// Nulls corrects the null members of objects, for a release that the bindings were not made from.
// The engines want every member of an object type, so bindings write null for each one of their release that the app leaves out.
// A stack has another release while its environment is behind, and during an upgrade.
type Nulls struct {
	// releases are by the provider's local name, and blocks by that, the kind and the type.
	releases map[string]func() (schema.Provider, error)
	blocks   map[[3]string]*schema.Block
}

// NullsOf returns those of some versions, which are as Follow takes them.
func (f *Folder) NullsOf(ctx context.Context, versions resolve.Answers) Nulls {
	n := Nulls{releases: map[string]func() (schema.Provider, error){}, blocks: map[[3]string]*schema.Block{}}
	if f == nil {
		return n
	}
	for i, p := range f.providers {
		wanted := versions.Providers[i]
		if made := p.answer.Chosen.Version; !made.IsZero() && made != wanted.Chosen.Version {
			n.releases[p.Name] = sync.OnceValues(func() (schema.Provider, error) {
				return schemacache.Load(ctx, f.Engine, wanted.Provider, wanted.Chosen)
			})
		}
	}
	return n
}

// Into returns the stack as bindings of those versions would have written it.
func (n Nulls) Into(s *stack.Stack) *stack.Stack {
	if len(n.releases) == 0 || s.Kind == stack.Plain {
		return s
	}
	s = s.Editable(s.Doc.Keys()...)
	for name, bodies := range s.Doc.Get(grammar.Provider).Members() {
		for _, body := range bodies.List() {
			fitBody(body, n.block(name, grammar.Provider, ""))
		}
	}
	s.EachResource(func(kind, typeName string, body *jsondoc.Node) {
		name := grammar.ProviderOf(typeName, body.Get(grammar.Provider).Str())
		fitBody(body, n.block(name, kind, typeName))
	})
	return s
}

// block is nil where nothing is to change. The check against a release reports a schema that cannot be read.
func (n Nulls) block(name, kind, typeName string) *schema.Block {
	key := [3]string{name, kind, typeName}
	if _, isKnown := n.blocks[key]; !isKnown && n.releases[name] != nil {
		if release, err := n.releases[name](); err == nil {
			n.blocks[key], _ = release.Block(kind, typeName)
		}
	}
	return n.blocks[key]
}

func fitBody(body *jsondoc.Node, block *schema.Block) {
	if block == nil {
		return
	}
	for key, value := range body.Members() {
		if attribute := block.Attributes[key]; attribute != nil {
			fitValue(value, attribute.Type, attribute.Nested)
		}
	}
	for name, nested := range block.Blocks {
		for _, inner := range bodiesOf(body, name, nested) {
			dropUnknownNulls(inner, nested.Block.Attributes)
			fitBody(inner, &nested.Block)
		}
	}
}

// bodiesOf returns those of one kind of block in another, and the contents of its dynamic ones.
func bodiesOf(outer *jsondoc.Node, name string, nested *schema.NestedBlock) (bodies []*jsondoc.Node) {
	if schema.Kind(nested.Nesting) == schema.Map {
		bodies = valuesOf(outer.Get(name))
	} else {
		bodies = append(bodies, outer.Get(name).List()...)
	}
	for _, generator := range outer.Get(grammar.Dynamic, name).List() {
		bodies = append(bodies, generator.Get(grammar.Content).List()...)
	}
	return bodies
}

// fitValue adds no null to nested attributes, which may be left out.
func fitValue(value *jsondoc.Node, t schema.Type, isNested bool) {
	switch {
	case t.Element != nil:
		for _, element := range valuesOf(value) {
			fitValue(element, *t.Element, isNested)
		}
	case t.Kind == schema.Object && value.Is(jsondoc.Object):
		dropUnknownNulls(value, t.Attributes)
		for name, member := range t.Attributes {
			if given := value.Get(name); given != nil {
				fitValue(given, member.Type, member.Nested)
			} else if !isNested {
				value.Add(name, &jsondoc.Node{Kind: jsondoc.Null})
			}
		}
	}
}

// valuesOf returns an array's items, or an object's members.
func valuesOf(n *jsondoc.Node) (values []*jsondoc.Node) {
	if n.Is(jsondoc.Array) {
		return n.Items
	}
	for _, member := range n.Members() {
		values = append(values, member)
	}
	return values
}

func dropUnknownNulls(object *jsondoc.Node, known map[string]*schema.Attribute) {
	for _, key := range object.Keys() {
		if known[key] == nil && object.Get(key).Is(jsondoc.Null) {
			object.Delete(key)
		}
	}
}
