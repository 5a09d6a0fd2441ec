// Package bounds finds out which of a provider's releases accept some stacks, or a hand-written folder.
package bounds

import (
	"context"
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/registry"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
	"github.com/tfsynth/tfsynth/schema"
)

// Configuration is what a release is tried on.
type Configuration interface {
	CheckSchema(p addr.Provider, release schema.Provider) ([]validate.Finding, error)
	Verdict(ctx context.Context, e *engine.Engine, releases validate.Releases) ([]validate.Problem, error)
	CheckValues(ctx context.Context, e *engine.Engine, release validate.Release) (validate.ValueVerdict, error)
}

// Subject is a stack or a folder, with the releases that it starts from.
type Subject struct {
	Configuration
	// Name is how messages call it.
	Name    string
	Set     *require.Set
	Answers resolve.Answers
}

// with returns the subject as it would start from another release.
func (s Subject) with(p addr.Provider, v pinning.Version) Subject {
	s.Answers.Providers = slices.Clone(s.Answers.Providers)
	for i, a := range s.Answers.Providers {
		if a.Provider == p && a.Chosen.Version != v {
			s.Answers.Providers[i].Chosen = lock.Entry{Version: v}
		}
	}
	return s
}

// Question is one provider, and the subjects that use it.
type Question struct {
	Provider addr.Provider
	Name     string
	// Declaration is its entry in the project file, or nil.
	Declaration *project.Provider
	Subjects    []Subject
}

// Questions returns one for each selected provider that the subjects use, and all that could have been selected.
func Questions(subjects []Subject, p *project.Project, selector resolve.Selector) ([]Question, []resolve.Candidate) {
	byProvider := map[addr.Provider]Question{}
	var candidates []resolve.Candidate
	for _, s := range subjects {
		for _, answer := range s.Answers.Providers {
			q := Question{
				Provider:    answer.Provider,
				Name:        answer.Provider.Type,
				Declaration: p.ProviderFor("", answer.Provider, pinning.Version{}),
			}
			var names []string
			for _, entry := range s.Set.EntriesOf(answer.Provider) {
				q.Name = entry.Name
				names = append(names, entry.Name)
			}
			if q.Declaration != nil {
				q.Name = q.Declaration.Name
			}
			candidate := resolve.ProviderCandidate(answer.Provider, append(names, q.Name)...)
			candidates = append(candidates, candidate)
			if !selector.Matches(candidate) {
				continue
			}
			if first, asked := byProvider[q.Provider]; asked {
				q = first
			}
			q.Subjects = append(q.Subjects, s)
			byProvider[q.Provider] = q
		}
	}
	return slices.SortedFunc(maps.Values(byProvider), func(a, b Question) int { return a.Provider.Compare(b.Provider) }), candidates
}

// Declared is the constraint in the project file, or in a folder's own files.
func (q Question) Declared() (declared pinning.Constraint) {
	if q.Declaration != nil {
		return q.Declaration.Constraint
	}
	if s := q.Subjects[0]; s.Set.Stack == "" {
		declared = q.termsOf(s).From(require.UserFile).Constraint()
	}
	return declared
}

func (q Question) startOf(s Subject) pinning.Version {
	return s.Answers.Provider(q.Provider).Chosen.Version
}

func (q Question) termsOf(s Subject) require.Terms { return s.Answers.Provider(q.Provider).Terms }

// admitted is what a caller of the stack could select, whatever its bindings were made from.
func (q Question) admitted(s Subject) pinning.Constraint {
	return q.termsOf(s).Without(require.Bindings).Constraint()
}

// Verdict is what trying a release showed.
type Verdict string

// The verdicts. A skipped release could not be tried, and counts as neither of the others.
const (
	Accepted Verdict = "accepted"
	Refused  Verdict = "refused"
	Skipped  Verdict = "skipped"
)

// Complaint is something that a release refuses or deprecates. Message goes on from its version.
type Complaint struct {
	Where, Message string
	Deprecated     bool
	// OfEngine says that validate made it, so the provider may not be its cause.
	OfEngine bool

	engineSaid string
}

// Trial is what one release said. Reason goes on from its version.
type Trial struct {
	Version    pinning.Version
	Verdict    Verdict
	Reason     string
	Complaints []Complaint
}

// Depth is how far a trial goes.
type Depth int

// The depths.
const (
	SchemaOnly   Depth = iota
	UntilRefused       // the schema, and then validate if that passes
	Everything
)

// Judge tries releases, whatever the constraints say.
type Judge interface {
	// Releases lists a provider's, in ascending order.
	Releases(ctx context.Context, p addr.Provider) ([]registry.ProviderVersion, error)
	Try(ctx context.Context, p addr.Provider, release registry.ProviderVersion, subjects []Subject, depth Depth) (Trial, error)
}

// Bound is the answer to a question.
type Bound struct {
	Version pinning.Version
	// Holds says that the release accepts the subjects.
	Holds bool
	// Available counts the releases that came into question, and Trials are those that were tried, in ascending order.
	Available int
	Trials    []Trial

	listing listing
}

// listing is the releases that could be seen, in ascending order.
type listing struct {
	releases []pinning.Version
	// isComplete says that a registry has given them. A mirror may lack any.
	isComplete bool
}

// admitsBelow reports whether a constraint's floor lets in a release that is older than v, or may do so.
func (l listing) admitsBelow(c pinning.Constraint, v pinning.Version) bool {
	switch floor := c.Floor(); {
	case floor.Compare(v) >= 0:
		return false
	case floor.IsZero() || !l.isComplete:
		return true
	}
	return slices.ContainsFunc(l.releases, func(r pinning.Version) bool { return r.Compare(v) < 0 && withoutCeiling(c).Allows(r) })
}
