package resolve

import (
	"slices"

	"github.com/tfsynth/tfsynth/pinning"
)

// Subject is a provider or a module, wherever it is used.
type Subject struct{ Kind, Source string }

// The kinds of Subject.
const (
	KindProvider = "provider"
	KindModule   = "module"
)

// Subject returns its provider.
func (n Need) Subject() Subject {
	return Subject{Kind: KindProvider, Source: n.Provider.Short().String()}
}

// Subject returns its module.
func (n ModuleNeed) Subject() Subject { return Subject{Kind: KindModule, Source: n.Module.Origin()} }

// Limits say how far an upgrade may take some subjects. One with no version stays. So does one with any, if it has no releases
// or is being promoted. A limit moves nothing down, and gives way to a constraint that allows nothing within it.
type Limits map[Subject]pinning.Version

func (l Limits) has(s Subject) bool {
	_, has := l[s]
	return has
}

// ceiling returns no constraint for a subject without a limit.
func (l Limits) ceiling(s Subject, previous pinning.Version) (c pinning.Constraint) {
	if l.has(s) {
		highest := slices.MaxFunc([]pinning.Version{l[s], previous}, pinning.Version.Compare)
		c, _ = pinning.Parse(pinning.Provider, "<= "+highest.String()) // none for a new one that is to stay
	}
	return c
}

// within returns those of some releases that are within a subject's limit.
func (l Limits) within(s Subject, releases []pinning.Version) []pinning.Version {
	return slices.DeleteFunc(slices.Clone(releases), func(v pinning.Version) bool { return l.has(s) && v.Compare(l[s]) > 0 })
}
