package stack

import (
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// Backends lists the backend and cloud blocks of a document. The engines accept at most one.
func Backends(doc *jsondoc.Node) []state.Backend {
	var backends []state.Backend
	for kind, config := range doc.Get(grammar.Terraform, grammar.Backend).Members() {
		backends = append(backends, state.Backend{Type: kind, Config: config})
	}
	if cloud := doc.Get(grammar.Terraform, state.Cloud); cloud != nil {
		backends = append(backends, state.Backend{Type: state.Cloud, Config: cloud})
	}
	return backends
}

// RemoteStates returns, by name, the states that a document reads.
func RemoteStates(doc *jsondoc.Node, around state.Surroundings) map[string]state.Read {
	reads := map[string]state.Read{}
	for name, body := range doc.Get(grammar.Data, grammar.RemoteState).Members() {
		reads[name] = state.ReadOf(body, around)
	}
	return reads
}

// AddImplicitBackend keeps state where CDKTF does, beside the project file.
func (s *Stack) AddImplicitBackend(projectDir string) {
	s.Doc.Ensure(grammar.Terraform, grammar.Backend).Set(state.Local, state.Implicit(projectDir, s.Name).Config)
}

// IsImplicit reports whether b is the backend that the stack gets when it asks for none.
func (s *Stack) IsImplicit(b state.Backend, projectDir string) bool {
	return b.Type == state.Local && len(b.Config.Keys()) == 1 &&
		filepath.Clean(b.Config.Get("path").Str()) == state.Implicit(projectDir, s.Name).Config.Get("path").Str()
}

// DropBackend removes the backend or cloud block of a type.
func (s *Stack) DropBackend(kind string) {
	settings := s.Doc.Get(grammar.Terraform)
	if kind == state.Cloud {
		settings.Delete(kind)
	}
	settings.Get(grammar.Backend).Delete(kind)
	dropIfEmpty(settings, grammar.Backend)
	dropIfEmpty(s.Doc, grammar.Terraform)
}
