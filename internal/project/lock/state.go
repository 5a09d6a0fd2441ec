package lock

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
	"github.com/tfsynth/tfsynth/pinning"
)

// State is everything that a project locks.
type State struct {
	// Shared is the content of .terraform.lock.hcl.
	Shared Entries `json:"-"`
	// Providers holds, by stack or by its OverrideKey or ConstraintKey, the entries that stand in for the shared ones.
	Providers map[string]Entries `json:"providers,omitempty"`
	// Modules is keyed by STACK/PATH, or by a bare terraformModules name for its bindings, or by one of the keys below.
	// A path is a call's name, after those of the local modules that lead to it, as in app.vpc.
	Modules Modules `json:"modules,omitempty"`
	// Platforms says which platforms the hashes of a version cover, which hashes do not show.
	Platforms map[addr.Provider]map[pinning.Version][]string `json:"platforms,omitempty"`
	// Ceilings holds, by a provider's short address and by stack, the ranges with a ceiling that an app has given in any stage.
	Ceilings map[addr.Provider]map[string][]string `json:"ceilings,omitempty"`
	// Copies holds, by a local module's folder or by CDKTFModules, where its copy is in a stack's folder.
	Copies map[string]string `json:"copies,omitempty"`
}

// CDKTFModules stands for the one folder into which a CDKTF app copies all the local modules that the project declares.
const CDKTFModules = "terraformModules"

// BindingsKey stands for a stack's name where the bindings have another version than the shared one.
const BindingsKey = "generated bindings"

// A key may have a remark in brackets. No stack's or call's name holds a space, so none is mistaken for one.
const (
	overrideRemark   = " (override: "
	constraintRemark = " (constraint: "
)

// OverrideKey is where a version goes that holds only while an override asks for a constraint.
func OverrideKey(key string, c pinning.Constraint) string {
	return key + overrideRemark + cmp.Or(c.String(), "any") + ")"
}

// ConstraintKey is where a version goes that holds only while the app itself asks for a constraint, as it may in one stage alone.
func ConstraintKey(key, constraint string) string {
	return key + constraintRemark + cmp.Or(constraint, "any") + ")"
}

// SourceKey is where a call's entry waits while the call has another source.
func SourceKey(key, source string) string { return key + " (source: " + source + ")" }

// IsOverrideKey reports whether OverrideKey made a key.
func IsOverrideKey(key string) bool { return strings.Contains(key, overrideRemark) }

// Owner is a key without its remarks.
func Owner(key string) string {
	owner, _, _ := strings.Cut(key, " (")
	return owner
}

// Clone returns a state whose maps all exist, and may be changed.
func (s State) Clone() State {
	c := State{
		Shared:    Entries{},
		Providers: cloneEach(s.Providers),
		Modules:   Modules{},
		Platforms: cloneEach(s.Platforms),
		Ceilings:  cloneEach(s.Ceilings),
		Copies:    maps.Clone(s.Copies),
	}
	maps.Copy(c.Shared, s.Shared)
	maps.Copy(c.Modules, s.Modules)
	return c
}

func cloneEach[M ~map[J]V, K, J comparable, V any](outer map[K]M) map[K]M {
	cloned := map[K]M{}
	for key, inner := range outer {
		cloned[key] = maps.Clone(inner)
	}
	return cloned
}

// AddCeiling notes a range of a stack's, in a state from Clone.
func (s State) AddCeiling(p addr.Provider, stack string, c pinning.Constraint) {
	p = p.Short()
	if s.Ceilings[p] == nil {
		s.Ceilings[p] = map[string][]string{}
	}
	s.Ceilings[p][stack] = sorted.Set(s.Ceilings[p][stack], []string{c.String()})
}

// For returns the entry that a stack uses where no override has a say. It has no version if the provider is not locked.
func (s State) For(stack string, p addr.Provider) Entry {
	if own := s.Providers[stack].Find(p); !own.Version.IsZero() {
		return own
	}
	return s.Shared.Find(p)
}

// Overridden returns the entries that overrides have given a stack, the newest first.
func (s State) Overridden(stack string, p addr.Provider) []Entry {
	return s.remarked(stack+overrideRemark, p)
}

// Constrained returns the entries that a stack has under some constraint of its own, the newest first.
func (s State) Constrained(stack string, p addr.Provider) []Entry {
	return s.remarked(stack+constraintRemark, p)
}

func (s State) remarked(prefix string, p addr.Provider) []Entry {
	entries := s.entriesOf(p, func(key string) bool { return strings.HasPrefix(key, prefix) })
	slices.SortStableFunc(entries, func(a, b Entry) int { return b.Version.Compare(a.Version) })
	return entries
}

// Ordinary returns the entries of a provider that no override has forced, the shared one first.
func (s State) Ordinary(p addr.Provider) []Entry {
	own := s.entriesOf(p, func(key string) bool { return !IsOverrideKey(key) })
	if shared := s.Shared.Find(p); !shared.Version.IsZero() {
		return append([]Entry{shared}, own...)
	}
	return own
}

// All returns every entry of a provider, the ordinary ones first.
func (s State) All(p addr.Provider) []Entry {
	return append(s.Ordinary(p), s.entriesOf(p, IsOverrideKey)...)
}

func (s State) entriesOf(p addr.Provider, wanted func(key string) bool) (entries []Entry) {
	var keys []string
	for key := range s.Providers {
		if wanted(key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		if entry := s.Providers[key].Find(p); !entry.Version.IsZero() {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Tables returns the shared entries, and those under each key.
func (s State) Tables() []Entries {
	return slices.AppendSeq([]Entries{s.Shared}, maps.Values(s.Providers))
}

// WrittenByTofu reports whether OpenTofu resolved the providers.
func (s State) WrittenByTofu() bool {
	for _, entries := range s.Tables() {
		for p := range entries {
			if p.Host == addr.TofuHost {
				return true
			}
		}
	}
	return false
}
