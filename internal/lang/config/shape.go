package config

import (
	"fmt"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/schema"
)

// Reader reads the files of one module. It is safe for concurrent use.
type Reader struct {
	// ConvertsLiterals gives each literal in a provider's argument the type that the engine would convert it to.
	ConvertsLiterals bool

	top       grammar.Body
	tofu      bool
	providers func(localName string) (schema.Provider, error)
	skims     bool
	provided  sync.Map // of func() (Shape, error), by kind, type and provider
}

// NewReader takes the schema of each provider by its local name.
// Where that or the function is nil, what a schema would decide is left as it stands.
func NewReader(tofu bool, providers func(localName string) (schema.Provider, error)) *Reader {
	return &Reader{top: grammar.File(tofu), tofu: tofu, providers: providers}
}

// Shape says what a body may hold.
type Shape struct {
	grammar.Body
	// Schema is the provider's part, or nil.
	Schema *schema.Block
	// listsAreBlocks says that an argument which is a list of objects may be written as blocks.
	listsAreBlocks bool
	// deferred is the shape of an action's config block.
	deferred *Shape
}

// within is the shape of a block in a body of the shape s. Provider is its provider argument, or "".
func (r *Reader) within(s Shape, b *Block, provider string) (Shape, error) {
	switch own := s.Blocks[b.Type]; {
	case !r.skims && own.Labels > 0 && len(b.Labels) == own.Labels && (own.Provided || b.Type == grammar.Action):
		return r.withSchema(own, b, provider)
	case b.IsDynamic():
		return s.Of(b).dynamic(), nil
	}
	return s.Of(b), nil
}

// withSchema adds the provider's part to the body of a top-level block, or of a data source in a check.
func (r *Reader) withSchema(own grammar.Body, b *Block, provider string) (Shape, error) {
	typeName := b.Labels[0]
	configuration, _, _ := strings.Cut(provider, "[")
	local := grammar.ProviderOf(typeName, configuration)
	if b.Type == grammar.Provider {
		local = typeName
		typeName = ""
	}
	key := [3]string{b.Type, typeName, local}
	load, known := r.provided.Load(key)
	if !known {
		load, _ = r.provided.LoadOrStore(key, sync.OnceValues(func() (Shape, error) { return r.load(b.Type, typeName, local) }))
	}
	provided, err := load.(func() (Shape, error))()
	if b.Type == grammar.Action {
		return Shape{Body: own, deferred: &provided}, err
	}
	provided.Body = own
	return provided, err
}

func (r *Reader) load(kind, typeName, local string) (Shape, error) {
	if local == grammar.Terraform {
		return provided(&schema.Block{}), nil // the built-in provider has no nested blocks
	}
	if r.providers == nil {
		return Shape{}, nil
	}
	release, err := r.providers(local)
	if release == nil || err != nil {
		return Shape{}, err
	}
	block, err := release.Block(kind, typeName)
	switch {
	case err != nil:
		return Shape{}, err
	case block == nil && kind != grammar.Provider:
		return Shape{}, fmt.Errorf("the locked version of provider %s has no %s of the type %s", local, kind, typeName)
	case block == nil:
		block = &schema.Block{}
	}
	return provided(block), nil
}

func provided(block *schema.Block) Shape {
	return Shape{Schema: block, listsAreBlocks: couldBeFromOldSDK(block)}
}

// couldBeFromOldSDK is how the engines decide whether lists of objects may be written as blocks.
func couldBeFromOldSDK(block *schema.Block) bool {
	for _, a := range block.Attributes {
		element := a.Type.Element
		switch {
		case a.Nested || a.Type.Kind == schema.Object || a.Type.Kind == schema.Tuple:
			return false
		case element == nil:
		case a.Type.Kind == schema.Map && element.Kind == schema.Object:
			return false
		case element.Element != nil && !isPrimitive(element.Element.Kind):
			return false
		}
	}
	for _, nested := range block.Blocks {
		if !couldBeFromOldSDK(&nested.Block) {
			return false
		}
	}
	return true
}

func isPrimitive(kind schema.Kind) bool {
	return kind == schema.String || kind == schema.Number || kind == schema.Bool
}

// Nested returns the shape of a block within the body, and false if a block of that type has no place there.
func (s Shape) Nested(blockType string) (Shape, bool) {
	if own, ok := s.Blocks[blockType]; ok && own.Provided && s.deferred != nil {
		return *s.deferred, true
	} else if ok {
		return Shape{Body: own}, true
	}
	if s.Schema == nil || s.Schema.Blocks[blockType] == nil {
		return Shape{}, false
	}
	nested := Shape{Schema: &s.Schema.Blocks[blockType].Block, listsAreBlocks: s.listsAreBlocks}
	if s.Schema.Blocks[blockType].Nesting == string(schema.Map) {
		nested.Labels = 1
	}
	return nested, true
}

// AsBlocks returns the shape of the blocks that may stand for an argument, and false if none may.
func (s Shape) AsBlocks(argument string) (Shape, bool) {
	if !s.listsAreBlocks || s.Schema.Attributes[argument] == nil {
		return Shape{}, false
	}
	t := s.Schema.Attributes[argument].Type
	if t.Kind != schema.List && t.Kind != schema.Set || t.Element.Kind != schema.Object {
		return Shape{}, false
	}
	return provided(&schema.Block{Attributes: t.Element.Attributes}), true
}

// Of returns the shape of a block that stands in the body, or of its content if it is dynamic.
func (s Shape) Of(b *Block) Shape {
	nested, ok := s.Nested(b.Makes())
	if !ok {
		nested, _ = s.AsBlocks(b.Makes())
	}
	if b.Type == grammar.Backend && len(b.Labels) == 1 {
		nested.Blocks = map[string]grammar.Body{grammar.BackendBlock[b.Labels[0]]: nested.Blocks["workspaces"]}
	}
	return nested
}

// dynamic is the shape of a dynamic block whose content has the shape s.
func (s Shape) dynamic() Shape {
	body := grammar.DynamicBody
	body.Blocks = map[string]grammar.Body{grammar.Content: {Provided: true}}
	s.Labels = 0
	return Shape{Body: body, deferred: &s}
}
