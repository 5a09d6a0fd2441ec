package lock

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/pinning"
)

// Revision says which content a module's source stands for. A registry's has a version, a repository's a commit,
// and any other only its hash. One that has yet to be downloaded has no hash.
type Revision struct {
	Version pinning.Version `json:"version,omitzero"`
	Commit  string          `json:"commit,omitempty"`
	// Date is the commit's, in UTC.
	Date string `json:"date,omitempty"`
	Hash string `json:"hash,omitempty"`
}

// IsZero reports whether it says nothing.
func (r Revision) IsZero() bool { return r == Revision{} }

// Is reports whether two are the same, as far as both are known.
func (r Revision) Is(other Revision) bool {
	hashesAgree := r.Hash == other.Hash || r.Hash == "" || other.Hash == ""
	return r.IsZero() == other.IsZero() && r.Version == other.Version && r.Commit == other.Commit && hashesAgree
}

// Compare puts the older first. Two archives have no order.
func (r Revision) Compare(other Revision) int {
	return cmp.Or(r.Version.Compare(other.Version), cmp.Compare(r.Date, other.Date))
}

// Meets reports whether it will do for a call with some constraint.
func (r Revision) Meets(c pinning.Constraint) bool {
	return !r.IsZero() && (r.Version.IsZero() || c.Allows(r.Version))
}

func (r Revision) String() string {
	return cmp.Or(r.Version.String(), abridged(r.Commit), abridged(r.Hash))
}

// Beside is String, with the hash where only that tells it from another.
func (r Revision) Beside(other Revision) string {
	if !r.Is(other) && r.String() == other.String() {
		return r.String() + " (" + abridged(r.Hash) + ")"
	}
	return r.String()
}

func abridged(digest string) string { return digest[:min(len(digest), 12)] }

// Module is a locked call of a remote module.
type Module struct {
	Constraint string `json:"constraint,omitempty"`
	// Source is an addr.Module's Origin.
	Source string `json:"source"`
	Revision
	// Inner has the remote calls below it at any depth, by their Path from it.
	Inner Modules `json:"modules,omitempty"`
}

// HasSameContent reports whether two entries lead to the same files, at every depth.
func (m Module) HasSameContent(other Module) bool {
	return m.Revision == other.Revision && maps.EqualFunc(m.Inner, other.Inner, Module.HasSameContent)
}

// Modules are entries by their keys.
type Modules map[string]Module

// Flat returns them with the inner ones beside them, each under its whole path.
func (all Modules) Flat() Modules {
	flat := Modules{}
	for key, m := range all {
		flat[key] = m
		owner := Owner(key)
		for path, inner := range m.Inner {
			flat[owner+"."+path+key[len(owner):]] = inner
		}
	}
	return flat
}

// Of returns the entries of a stack's calls.
func (all Modules) Of(stack string) Modules {
	own := maps.Clone(all)
	maps.DeleteFunc(own, func(key string, _ Module) bool { return !strings.HasPrefix(key, stack+"/") })
	return own
}

// Behind returns the entry that has led to a call as the output has it, or none. Written may be a policy's form of the constraint.
func (all Modules) Behind(key, source string, written pinning.Constraint) Module {
	var keys []string
	for candidate, m := range all {
		if Owner(candidate) == key && m.Source == source && m.Meets(written) {
			keys = append(keys, candidate)
		}
	}
	slices.Sort(keys)
	isAsTyped := func(key string) bool { return all[key].Constraint == written.String() }
	isFloor := func(key string) bool { return all[key].Version == written.Floor() }
	for _, fits := range []func(string) bool{isAsTyped, isFloor} {
		if i := slices.IndexFunc(keys, fits); i >= 0 {
			return all[keys[i]]
		}
	}
	if len(keys) == 0 {
		return Module{}
	}
	return all[keys[0]]
}

var (
	validCommit     = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	validModuleHash = regexp.MustCompile(`^h1:[A-Za-z0-9+/]{43}=$`)
)

func (all Modules) check() error {
	for key, m := range all.Flat() {
		if err := m.check(); err != nil {
			return fmt.Errorf("module %q %w", key, err)
		}
	}
	return nil
}

func (m Module) check() error {
	switch {
	case m.Source == "" || m.String() == "":
		return errors.New("needs a source, and a version, a commit or a hash")
	case m.Commit != "" && !validCommit.MatchString(m.Commit):
		return fmt.Errorf("has %.80q, which is not a whole commit", m.Commit)
	case m.Hash != "" && !validModuleHash.MatchString(m.Hash):
		return fmt.Errorf("has %.80q, which is not an h1: hash", m.Hash)
	}
	return nil
}
