package stack

import (
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// ToModule removes what only a root module may have. Versions are the pinning step's concern.
func (s *Stack) ToModule(projectDir string, report func(*diag.Diagnostic)) error {
	var errs []error
	if imports := s.Doc.Get(grammar.Import); len(imports.List()) > 0 {
		const message = "a module cannot have an import block: OpenTofu refuses it, and Terraform ignores it and creates a duplicate"
		errs = append(errs, diag.Errorf(s.Where(imports), message).
			WithFix("move the import to the root module that calls this one"))
	}
	for _, name := range slices.Sorted(slices.Values(s.Doc.Get(grammar.Data, grammar.RemoteState).Keys())) {
		if producer, ok := strings.CutPrefix(name, protocol.RemoteStatePrefix); ok {
			errs = append(errs, s.ReadsStackError(producer))
		}
	}
	for _, backend := range Backends(s.Doc) {
		if !s.IsImplicit(backend, projectDir) {
			report(diag.Warningf(s.Where(backend.Config), "module mode drops the %s backend: state belongs to the caller", backend.Type))
		}
		s.DropBackend(backend.Type)
	}
	s.Doc.Get("//", "metadata").Delete("backend")
	s.providersToAliases(report)
	return errors.Join(append(errs, s.anchorAssets())...)
}

// ReadsStackError refuses a module that reads another stack's state.
func (s *Stack) ReadsStackError(producer string) error {
	return diag.Errorf(s.Where(nil), "a module cannot refer to stack %s: it would ship the location of that stack's state", producer).
		WithFix("take the value as a variable")
}

func (s *Stack) providersToAliases(report func(*diag.Diagnostic)) {
	for name, blocks := range s.Doc.Delete(grammar.Provider).Members() {
		entry := s.Required().Get(name)
		aliases := entry.Get(grammar.ProviderAliases).Strings()
		for _, block := range blocks.List() {
			label := name
			if alias := block.Get(grammar.Alias).Str(); alias != "" {
				label += "." + alias
				aliases = append(aliases, label)
			}
			isNoSetting := func(key string) bool { return key == grammar.Alias || key == grammar.Comment }
			if settings := slices.DeleteFunc(block.Keys(), isNoSetting); len(settings) > 0 {
				report(diag.Warningf(s.Where(block), "module mode drops the settings of provider %s (%s): the caller configures providers",
					label, strings.Join(settings, ", ")))
			}
		}
		if len(aliases) > 0 && entry != nil {
			entry.Set(grammar.ProviderAliases, jsondoc.NewStrings(sorted.Set(aliases)))
		}
	}
}
