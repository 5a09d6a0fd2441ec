package stack

import (
	"cmp"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// Required returns the required_providers object, or nil.
func (s *Stack) Required() *jsondoc.Node {
	return s.Doc.Get(grammar.Terraform, grammar.RequiredProviders)
}

// CompleteProviders gives every provider that the stack uses a required_providers entry with a source.
// SourceOf returns the source that something else gives a local name, or "".
func (s *Stack) CompleteProviders(sourceOf func(name string) string) {
	require := func(name string) {
		if name != "" && name != addr.BuiltIn.Type && s.Required().Get(name) == nil {
			s.Doc.Ensure(grammar.Terraform, grammar.RequiredProviders, name)
		}
	}
	requireFor := func(_, resourceType string, body *jsondoc.Node) {
		require(grammar.ProviderOf(resourceType, body.Get(grammar.Provider).Str()))
	}
	for name := range s.Doc.Get(grammar.Provider).Members() {
		require(name)
	}
	s.EachResource(requireFor)
	if actions := s.Doc.Get(grammar.Action); actions != nil { // which are not normalized
		for _, action := range config.SkimJSON(jsondoc.NewObject().Add(grammar.Action, actions)) {
			require(action.ProviderName())
		}
	}
	for _, body := range s.Doc.Get(grammar.Import).List() {
		resourceType, _, _ := strings.Cut(strings.TrimSpace(body.Get("to").Str()), ".")
		isInRoot := resourceType != "" && resourceType != grammar.Module
		if isInRoot && !grammar.HasTemplate(resourceType) && s.Doc.Get(grammar.Resource, resourceType) == nil {
			requireFor(grammar.Resource, resourceType, body) // the engine is to generate its resource
		}
	}
	s.Doc.EachString(func(n *jsondoc.Node) {
		if !strings.Contains(n.Text, "provider::") {
			return // which spares parsing nearly every string
		}
		// A function's provider must be declared: nothing is implied.
		for _, call := range expr.CallsIn(n.Text) {
			if name, _, ok := grammar.ProviderOfFunction(call.Text); ok && sourceOf(name) != "" {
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
	for _, key := range []string{grammar.RequiredProviders, grammar.RequiredVersion} {
		if value := s.Doc.Get(grammar.Terraform).Delete(key); value != nil {
			taken.Ensure(grammar.Terraform).Set(key, value)
		}
	}
	dropIfEmpty(s.Doc, grammar.Terraform)
	if len(taken.Fields) == 0 {
		return nil
	}
	return taken
}
