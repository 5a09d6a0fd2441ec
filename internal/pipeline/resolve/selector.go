package resolve

import (
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
)

// Selector is the NAME arguments of a command. The zero value selects nothing.
type Selector struct {
	names []string
	all   bool
}

// Select returns the selector for some names, or for everything if there are none.
func Select(names ...string) Selector { return Selector{names, len(names) == 0} }

// Candidate is a provider or module that a name may mean.
type Candidate struct {
	kind  string
	names []string
	// spellings match too, but are not worth suggesting.
	spellings []string
}

// ProviderCandidate is a provider that goes by some names.
func ProviderCandidate(p addr.Provider, names ...string) Candidate {
	return Candidate{kind: KindProvider, names: append(slices.Clip(names), p.Type), spellings: []string{p.Short().String(), p.String()}}
}

// EngineCandidate is both engines, for a command that asks about them as it does about providers.
var EngineCandidate = Candidate{kind: KindProvider, names: []string{"terraform", "opentofu"}, spellings: []string{"tofu"}}

func moduleCandidate(names ...string) Candidate { return Candidate{kind: KindModule, names: names} }

func (c Candidate) isMeantBy(name string) bool {
	name = strings.TrimPrefix(name, c.kind+":")
	for _, host := range []string{addr.TerraformHost, addr.TofuHost} {
		name = strings.TrimPrefix(name, host+"/")
	}
	return slices.ContainsFunc(slices.Concat(c.names, c.spellings), func(own string) bool { return strings.EqualFold(own, name) })
}

// Matches reports whether a candidate is selected.
func (s Selector) Matches(c Candidate) bool {
	return s.all || slices.ContainsFunc(s.names, c.isMeantBy)
}

// Check refuses a name that means both a provider and a module, or nothing. For that, unknown is the message's format.
func (s Selector) Check(candidates []Candidate, unknown string) error {
	var errs []error
	for _, name := range s.names {
		kinds := map[string]bool{}
		known := []string{}
		for _, c := range candidates {
			known = append(known, c.names...)
			if c.isMeantBy(name) {
				kinds[c.kind] = true
			}
		}
		switch len(kinds) {
		case 0:
			errs = append(errs, diag.Errorf("", unknown, name).WithFix("%s", diag.Choices(name, known)))
		case 2:
			errs = append(errs, diag.Errorf("", "%q is both a provider and a module", name).
				WithFix("write provider:%s or module:%[1]s", name))
		}
	}
	return errors.Join(errs...)
}
