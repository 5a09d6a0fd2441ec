package validate

import (
	"github.com/tfsynth/tfsynth/internal/lang/addr"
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
	for _, m := range t {
		m.checked.Document = m.Doc.Compact()
		m.checked.Providers = map[string]schema.Provider{}
		for _, name := range m.namesOf(p) {
			m.checked.Providers[name] = release
		}
	}
	found, err := t[0].checked.Check()
	for _, m := range t {
		for _, f := range found[&m.checked] {
			findings = append(findings, Finding{f, m.positionOf(f.Path)})
		}
	}
	return findings, err
}
