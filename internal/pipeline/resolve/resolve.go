// Package resolve chooses versions. A locked version stays while it is allowed, so the engine and the
// registries are asked only about what is new.
package resolve

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfsynth/tfsynth/internal/engine/registry"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
	"github.com/tfsynth/tfsynth/pinning"
)

// Engine installs providers. It reports a command that ended badly as an *engine.Failure.
type Engine interface {
	Name() string
	// Host is the registry that a source without a host means.
	Host() string
	// InDevelopment reports whether the user has the engine run a build of their own instead of a release.
	InDevelopment(p addr.Provider) bool
	// Missing returns why the engine cannot run, or nil.
	Missing() error
	// Select runs one init, and returns what it chose for each constraint.
	Select(ctx context.Context, constraints map[addr.Provider]string, locked lock.Entries) (lock.Entries, error)
	// LockPlatforms returns entry with the hashes of further platforms.
	LockPlatforms(ctx context.Context, p addr.Provider, entry lock.Entry, platforms []string) (lock.Entry, error)
	// Step announces long work.
	Step(format string, args ...any) (done func())
}

// Registry lists what is published, in ascending order.
type Registry interface {
	ModuleVersions(ctx context.Context, m addr.Module) ([]pinning.Version, error)
	ProviderVersions(ctx context.Context, p addr.Provider, platform string) ([]registry.ProviderVersion, error)
}

// Packages downloads modules.
type Packages interface {
	// Fetch completes a revision, or with none says what the source gives now. Unless it is to take the content anew,
	// it reports one that has another hash as a modulecache.DiffersError.
	Fetch(ctx context.Context, m addr.Module, wanted lock.Revision, anew bool) (lock.Revision, error)
}

// Children follows the stacks' calls as far as their revisions are known.
type Children interface {
	// Needs returns, for each stack, the providers of the modules that it has reached, and the calls at which it has stopped.
	Needs(ctx context.Context, revisions require.Revisions) ([][]require.Provider, []require.Remote, error)
}

// Installed is what the engine has left in the stacks' folders, which is adopted where nothing is locked.
type Installed interface {
	Stacks() []string
	Lock(stack string) (lock.Providers, error)
	// InstalledModule takes a call's path, or none for any call of the module.
	InstalledModule(ctx context.Context, stack, call string, m addr.Module) lock.Revision
}

// Sources are whom a resolver asks. The registry is opened only if it is needed.
type Sources struct {
	Engine    Engine
	Registry  func() (Registry, error)
	Packages  Packages
	Installed Installed
}

// Resolver serves one pass through the pipeline. It remembers what it has learned, so that it asks nothing twice.
type Resolver struct {
	engine    Engine
	registry  func() (Registry, error)
	packages  Packages
	installed Installed
	project   *project.Project
	old       lock.State
	others    []lock.State
	// onlyCompares is for a run that may not write the locks.
	onlyCompares bool

	selected  map[addr.Provider][]lock.Entry
	published map[string][]pinning.Version
}

// New makes a resolver that starts from the old locks.
func New(s Sources, p *project.Project, old lock.State) *Resolver {
	return &Resolver{
		engine:    s.Engine,
		registry:  s.Registry,
		packages:  s.Packages,
		installed: s.Installed,
		project:   p,
		old:       old,
		selected:  map[addr.Provider][]lock.Entry{},
		published: map[string][]pinning.Version{},
	}
}

// Need is what one stack, or the bindings, asks of one provider.
type Need struct {
	Stack    string // empty for the bindings
	Provider addr.Provider
	Names    []string // by which an upgrade may name it
	Terms    require.Terms
	// Outranked holds declared terms that an override has displaced. They still guide a new choice where they can.
	Outranked require.Terms
	// Indirect holds those of Terms that come from child modules, and from the user's files alone.
	Indirect require.Terms
	// Forced holds the terms that overrides have brought about.
	Forced require.Terms
	// stageRange is what an app and its child modules ask for, which another stage may not. An override leaves none.
	stageRange pinning.Constraint
	// stageKey is where its version is locked apart from the stack's in other stages, or "".
	stageKey string
}

// ownKey is where an entry of its own goes.
func (n Need) ownKey() string { return cmp.Or(n.stageKey, n.Stack) }

// overrideKey is where a version is locked that an override has a say in, and "" for any other.
func (n Need) overrideKey() string {
	if len(n.Forced) == 0 {
		return ""
	}
	return lock.OverrideKey(n.Stack, n.Forced.Constraint())
}

func (n Need) candidate() Candidate { return ProviderCandidate(n.Provider, n.Names...) }

// Answer is the release that a Need gets.
type Answer struct {
	Need
	// Previous is what was in use so far: the entry in the locks, or else the one in a stack's folder.
	// Chosen has no version for a provider that is in development and not locked.
	Previous, Chosen lock.Entry
	// Upgraded says that it was asked to move.
	Upgraded bool
	// promoted is the release that it moves to, if that comes from another environment.
	promoted lock.Entry
	// limit is the ceiling that Limits put on an upgrade.
	limit pinning.Constraint
	// wanted is what is asked of the engine, where no known release will do.
	wanted require.Terms
}

// ModuleNeed is what one call, or the bindings, asks of a remote module.
type ModuleNeed struct {
	// Call is a require.Remote's Path. The bindings have no stack, and the name of their package.
	Stack, Call string
	Module      addr.Module
	Names       []string
	Terms       require.Terms
	Where       string
	// Overridden says that an override gave the terms, and IsSwapped that a flag did.
	Overridden, IsSwapped bool
	// isIndirect says that the call is not the stack's document's.
	isIndirect bool
	// isRange says that the policy or an override writes more than the locked version into the stack.
	isRange bool
	// fromApp says that another stage may have the same call with another constraint.
	fromApp bool
	// outer is the answer whose entry holds this one's, or nil.
	outer *ModuleAnswer
}

// ModuleAnswer is the revision that a ModuleNeed gets.
type ModuleAnswer struct {
	ModuleNeed
	// Previous is what was locked, or else installed in the stack's folder, which Adopted then says.
	Previous, Chosen  lock.Revision
	Adopted, Upgraded bool
	// kept is the version that the lock and the output go on to have, if that is not the chosen one.
	kept pinning.Version
	// inner is what the calls below it have had so far.
	inner lock.Modules
}

// Answers are the versions for one stack, or for the bindings.
type Answers struct {
	Providers []Answer // a stack's are sorted by address
	Modules   []ModuleAnswer
}

// Provider returns the answer for a provider, which has no version if there is none.
func (a Answers) Provider(p addr.Provider) Answer {
	if i := slices.IndexFunc(a.Providers, func(answer Answer) bool { return answer.Provider == p }); i >= 0 {
		return a.Providers[i]
	}
	return Answer{}
}

// Module returns the revision that a call gets, and none if its module is in a folder.
func (a Answers) Module(path string) lock.Revision { return a.module(path).Chosen }

// Pinned returns the version that a call's is written from.
func (a Answers) Pinned(path string) pinning.Version { return a.module(path).pinned() }

func (a Answers) module(path string) ModuleAnswer {
	if i := slices.IndexFunc(a.Modules, func(answer ModuleAnswer) bool { return answer.Call == path }); i >= 0 {
		return a.Modules[i]
	}
	return ModuleAnswer{}
}

// New names what stacks use without having had any version of it.
func (a Answers) New() (names []string) {
	for _, p := range a.Providers {
		if p.Stack != "" && p.Previous.Version.IsZero() && !p.Chosen.Version.IsZero() {
			names = append(names, p.Provider.Short().String())
		}
	}
	for _, m := range a.Modules {
		if m.Stack != "" && m.Previous.IsZero() {
			names = append(names, m.Module.Origin())
		}
	}
	return sorted.Set(names)
}

// Lock is the entries for a stack's own lock file.
func (a Answers) Lock() lock.Entries {
	entries := lock.Entries{}
	for _, answer := range a.Providers {
		if !answer.Chosen.Version.IsZero() {
			entries[answer.Provider] = answer.Chosen
		}
	}
	return entries
}

// Solution is every version of a project.
type Solution struct {
	// All holds each answer that the locks were made from.
	All    Answers
	Stacks map[string]Answers
	// Bindings are the versions that the bindings should follow.
	Bindings Answers
	Locks    lock.State
	// Modules are those of Locks, with the Unlocked ones: what a run that only compares has left out of a lock without hashes.
	Modules  lock.Modules
	Unlocked []ModuleAnswer
	// Unused are the entries that stay in the locks although this run has no use for them, and Pruned those that have left.
	Unused, Pruned []Unused
	// Candidates are all that an upgrade could name.
	Candidates []Candidate
}

// Revision returns that of a stack's call.
func (s Solution) Revision(call require.Remote) lock.Revision {
	return s.Stacks[call.Stack].Module(call.Path)
}
