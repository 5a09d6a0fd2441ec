// Package require says what a configuration asks for: providers, modules, an engine and a backend, each with its origin.
// It reads a stack or a folder into the same Set, and changes neither.
package require

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/pinning"
)

// Set is what one configuration asks for.
type Set struct {
	Stack     string     // empty for a folder
	Providers []Provider // by name, without the built-in one
	Calls     []Call     // by name
	Backends  []Backend  // the engines accept at most one
	// FromApp says that a program made the stack, which in another stage may ask for something else under the same name.
	FromApp bool
	// Engine is a stack's required_version.
	Engine Term
	// Language is what each compatible_with block of a stack asks of OpenTofu.
	Language Terms
	// Beside is what the user's own files in a stack's folder ask for. It is nil for a folder.
	Beside *Set
}

// Provider is an entry of required_providers, or a provider that is only implied.
type Provider struct {
	Name    string
	Address addr.Provider
	Aliases []string // a folder's configuration_aliases
	Implied bool
	// Declaration is its entry in the project file, or nil.
	Declaration *project.Provider
	// Declared is the range that a policy starts from.
	Declared Terms
	// Bindings is the one version that the app's bindings were made for, if it has any that do not follow the lock.
	Bindings Term
	Forced   *Forced
	// Narrowed holds those of Declared that the override file has put into provider blocks.
	Narrowed Terms
}

// Names lists what users may call it.
func (p Provider) Names() []string {
	names := []string{p.Name, p.Address.Short().String()}
	if p.Declaration != nil {
		names = append(names, p.Declaration.Name)
	}
	return names
}

// Call is a module block.
type Call struct {
	Name, Where string
	Source      addr.Module
	Version     string // as typed
	// Computed says that only the engine can work out its source or version.
	Computed bool
	// Declaration is its entry in the project file, or nil.
	Declaration *project.Module
	Declared    Terms
	Forced      *Forced
	Swap        *Swap
	// Redirected says that the override file has given it its source or version.
	Redirected bool
}

// Names lists what users may call it: its name in terraformModules, its block's name, and its address.
func (c Call) Names() []string {
	if c.Declaration != nil {
		return []string{c.Declaration.Name, c.Name, c.Source.Address()}
	}
	return []string{c.Name, c.Source.Address()}
}

// Terms are what a registry module's version must meet.
func (c Call) Terms() Terms {
	if c.Forced != nil {
		return Terms{c.Forced.Term}
	}
	return c.Declared
}

// Remote is a call, at any depth, of a module that has to be downloaded.
type Remote struct {
	Call
	// Path is its name, after those of the calls that lead to it from the stack, as in app.vpc.
	Stack, Path string
	// Outer is the first remote call on that way, or nil.
	Outer *Remote
	// IsWritten says that it stands in the stack's own document.
	IsWritten bool
}

// Revisions returns the one that a call gets, or none while that is open.
type Revisions = func(Remote) lock.Revision

// Forced is a version that someone set or deleted by hand, which no policy changes.
type Forced struct {
	Term
	Text string // as typed
}

// Backend is a backend or cloud block.
type Backend struct {
	state.Backend
	Origin Origin
	// Replaces says that it stands in an override file, whose job is to replace another.
	Replaces bool
}

// Named returns the provider of a local name.
func (s *Set) Named(name string) (Provider, bool) {
	for _, p := range s.Providers {
		if p.Name == name {
			return p, true
		}
	}
	return Provider{}, false
}

// EntriesOf returns the entries for a provider, which may have several local names.
func (s *Set) EntriesOf(address addr.Provider) []Provider {
	return slices.DeleteFunc(slices.Clone(s.Providers), func(p Provider) bool { return p.Address != address })
}

// Indirect returns what the user's files ask for beyond what the stack's own entries have taken in.
func (s *Set) Indirect() []Provider {
	if s.Beside == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Beside.Providers), func(theirs Provider) bool {
		_, shared := s.Named(theirs.Name)
		return shared && (!theirs.Implied || theirs.Declared.Constraint().IsZero())
	})
}

// OriginKind says who asked for something.
type OriginKind uint8

// The kinds of origin.
const (
	ProjectFile  OriginKind = iota + 1
	InStack                 // the stack's own document, or a construct
	Bindings                // the version that the app's bindings were generated from
	CodeOverride            // an override in the app
	FileOverride            // an entry of the override file
	UserFile                // a Terraform file of the user's
	ChildModule
	Lock
)

// Origin is who asked for something, and where.
type Origin struct {
	Kind  OriginKind
	Where string
}

func (o Origin) String() string {
	switch o.Kind {
	case CodeOverride:
		return "an override in code, " + o.Where
	case FileOverride:
		return "the override at " + o.Where
	}
	return o.Where
}

// Term is one part of a constraint, and where it came from.
type Term struct {
	Constraint pinning.Constraint
	Origin     Origin
}

// Declared is the term of an entry in the project file.
func Declared(c pinning.Constraint, where string) Terms {
	return Terms{{c, Origin{ProjectFile, where}}}
}

// Terms all hold at once.
type Terms []Term

// Constraint joins the terms.
func (terms Terms) Constraint() pinning.Constraint {
	var all pinning.Constraint
	for _, t := range terms {
		all = all.And(t.Constraint)
	}
	return all
}

// From returns the terms of one kind of origin.
func (terms Terms) From(kind OriginKind) Terms {
	return slices.DeleteFunc(slices.Clone(terms), func(t Term) bool { return t.Origin.Kind != kind })
}

// Without returns the terms of every other kind.
func (terms Terms) Without(kind OriginKind) Terms {
	return slices.DeleteFunc(slices.Clone(terms), func(t Term) bool { return t.Origin.Kind == kind })
}

// String lists each term with its origin, a line each.
func (terms Terms) String() string {
	var lines []string
	for _, t := range terms {
		if line := fmt.Sprintf("%q from %s", t.Constraint, t.Origin); !t.Constraint.IsZero() && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// Engine is what differs between the engines in reading requirements.
type Engine struct{ Tofu bool }

// Host is the registry that a source without a host means.
func (e Engine) Host() string { return addr.DefaultHost(e.Tofu) }

// ModuleDialect is how the engine reads a module's constraint.
func (e Engine) ModuleDialect() pinning.Dialect {
	if e.Tofu {
		return pinning.TofuModule
	}
	return pinning.Module
}
