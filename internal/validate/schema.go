package validate

import (
	"github.com/tfsynth/tfsynth/internal/addr"
	"github.com/tfsynth/tfsynth/internal/evaluate"
	"github.com/tfsynth/tfsynth/schema"
)

// Finding is a schema.Finding with the user's position.
type Finding struct {
	schema.Finding
	Where string
}

// CheckSchema compares the stack, its child modules and the user's files in it with one release of a provider.
func (s Subject) CheckSchema(p addr.Provider, release schema.Provider) ([]Finding, error) {
	return s.tree().checkSchema(p, release)
}

// CheckSchema is as a Subject's.
func (h HandWritten) CheckSchema(p addr.Provider, release schema.Provider) ([]Finding, error) {
	return h.tree().checkSchema(p, release)
}

func (t tree) checkSchema(p addr.Provider, release schema.Provider) (findings []Finding, err error) {
	configurations := map[*evaluate.Module]*schema.Configuration{}
	for _, m := range t {
		configurations[m.Module] = &schema.Configuration{
			Document: m.Doc.Compact(), Providers: map[string]schema.Provider{}, Calls: map[string]*schema.Configuration{},
		}
	}
	for _, m := range t {
		for _, name := range m.namesOf(p) {
			configurations[m.Module].Providers[name] = release
		}
		for name, child := range m.Calls {
			configurations[m.Module].Calls[name] = configurations[child]
		}
	}
	found, err := configurations[t[0].Module].Check()
	for _, m := range t {
		for _, f := range found[configurations[m.Module]] {
			findings = append(findings, Finding{f, m.positionOf(f.Path)})
		}
	}
	return findings, err
}
