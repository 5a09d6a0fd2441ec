package stack

import (
	"cmp"
	"strings"

	"github.com/tfsynth/tfsynth/internal/addr"
	"github.com/tfsynth/tfsynth/internal/config"
	"github.com/tfsynth/tfsynth/internal/expr"
	"github.com/tfsynth/tfsynth/internal/grammar"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
)

// Required returns the required_providers object, or nil.
func (s *Stack) Required() *jsondoc.Node { return s.Doc.Get("terraform", "required_providers") }

// providerName is the local name of the provider that a block uses.
func (b Block) providerName() string {
	return grammar.ProviderOf(b.Type, b.Body.Get("provider").Str())
}

// CompleteProviders gives every provider that the stack uses a required_providers entry with a source.
// SourceOf returns the source that something else gives a local name, or "".
func (s *Stack) CompleteProviders(sourceOf func(name string) string) {
	require := func(name string) {
		if name != "" && name != addr.BuiltIn.Type && s.Required().Get(name) == nil {
			s.Doc.Ensure("terraform", "required_providers", name)
		}
	}
	for name := range s.Doc.Get("provider").Members() {
		require(name)
	}
	for block := range s.Resources() {
		require(block.providerName())
	}
	if actions := s.Doc.Get(grammar.Action); actions != nil { // which are not normalized
		for _, action := range config.SkimJSON(jsondoc.NewObject().Add(grammar.Action, actions)) {
			require(action.ProviderName())
		}
	}
	for _, block := range s.importsWithoutResource() {
		require(block.providerName())
	}
	s.Doc.EachString(func(n *jsondoc.Node) {
		// A function's provider must be declared: nothing is implied.
		for _, name := range functionProviders(n.Text) {
			if sourceOf(name) != "" {
				require(name)
			}
		}
	})
	for name, entry := range s.Required().Members() {
		if entry.Get("source") == nil {
			entry.Set("source", jsondoc.NewString(cmp.Or(sourceOf(name), addr.Implied(name).String())))
		}
	}
}

// importsWithoutResource lists the import blocks whose resource the engine is to generate.
func (s *Stack) importsWithoutResource() (blocks []Block) {
	for _, body := range s.Doc.Get(grammar.Import).List() {
		resourceType, _, _ := strings.Cut(strings.TrimSpace(body.Get("to").Str()), ".")
		isInRoot := resourceType != "" && resourceType != grammar.Module
		if isInRoot && !grammar.HasTemplate(resourceType) && s.Doc.Get(grammar.Resource, resourceType) == nil {
			blocks = append(blocks, Block{Kind: grammar.Import, Type: resourceType, Body: body})
		}
	}
	return blocks
}

// Compatibilities lists the compatible_with blocks of OpenTofu's language blocks.
func (s *Stack) Compatibilities() (blocks []*jsondoc.Node) {
	for _, language := range s.Doc.Get(grammar.Language).List() {
		blocks = append(blocks, language.Get(grammar.CompatibleWith).List()...)
	}
	return blocks
}

// TakeRequirements removes required_providers and required_version, and returns a document with just those, or nil.
func (s *Stack) TakeRequirements() *jsondoc.Node {
	taken := jsondoc.NewObject()
	for _, key := range []string{"required_providers", "required_version"} {
		if value := s.Doc.Get("terraform").Delete(key); value != nil {
			taken.Ensure("terraform").Set(key, value)
		}
	}
	dropIfEmpty(s.Doc, "terraform")
	if len(taken.Fields) == 0 {
		return nil
	}
	return taken
}

// functionProviders returns the local names of the providers whose functions a template calls.
func functionProviders(template string) (names []string) {
	if !strings.Contains(template, "provider::") {
		return nil // which spares parsing nearly every string
	}
	for _, call := range expr.CallsIn(template) {
		if name, _, ok := grammar.ProviderOfFunction(call.Text); ok {
			names = append(names, name)
		}
	}
	return names
}
