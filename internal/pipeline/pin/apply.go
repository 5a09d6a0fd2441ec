package pin

import (
	"maps"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
)

// Apply returns a stack with the versions that were decided.
func (d Decision) Apply(s *stack.Stack) *stack.Stack {
	s = s.Editable(grammar.Terraform, grammar.Provider, grammar.Module, grammar.Language)
	for _, p := range d.Providers {
		setVersion(s.Required().Get(p.Name), "version", p.Written)
		for _, block := range s.Doc.Get(grammar.Provider, p.Name).List() {
			block.Delete("version") // it is part of the entry's now
		}
	}
	calls := maps.Collect(s.Doc.Get(grammar.Module).Members())
	for _, m := range d.Modules {
		setVersion(calls[m.Name], "version", m.Written)
	}
	if d.Engine != nil {
		setVersion(s.Doc.Get(grammar.Terraform), grammar.RequiredVersion, *d.Engine)
	}
	compatibilities := s.Compatibilities()
	for i, text := range d.Language {
		setVersion(compatibilities[i], grammar.OpenTofu, text)
	}
	return s
}

func setVersion(block *jsondoc.Node, key, text string) {
	if text == "" {
		block.Delete(key)
	} else {
		block.Set(key, jsondoc.NewString(text))
	}
}
