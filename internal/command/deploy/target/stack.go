// Package target reads the synthesized stacks as one run sees them: with its workspace, its variables and its backend settings.
// It writes nothing there, and starts the engine only for a remote module that the cache lacks.
package target

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/project/inventory"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Stack is one in the output folder. Nothing changes it: a stage that learns more returns a copy.
type Stack struct {
	Name, Folder     string
	Chosen, IsModule bool
	// StandsBy says that it is not chosen, but becomes so if the plan of a stack that it reads affects it.
	StandsBy bool
	// Dependencies are those that the app has declared.
	Dependencies []string

	Config *summary.Module
	// Unreadable says why Config may lack something.
	Unreadable error
	// Children are the modules that it calls from local folders, at any depth.
	Children []*summary.Module
	Document func() *jsondoc.Node

	// Selected is the folder's own workspace, or "", and Workspace the one of this run.
	Selected, Workspace string
	Variables           variables.Set
	Around              state.Surroundings
	Data                engine.Data
	Backend

	// Declared is where its backend leads before this run's flags, if that is known.
	Declared state.Location
	// LastInit and History are what earlier runs have left.
	LastInit LastInit
	History  outdir.History
	// Listed is its record in the inventory, which runs in any clone have left. Unclaimed is what belongs to no environment.
	Listed, Unclaimed inventory.Record

	// output is the folder of all stacks, and label how messages call this one's.
	output, label string
	scope         *variables.Scope
	modules       *modules
}

// Values is one object of those that its variables are given, from every source.
func (s *Stack) Values() (*jsondoc.Node, error) {
	return s.Variables.InFolder(s.Folder).WithEnvironment(s.Config.Variables)
}

// MayRun reports whether it is chosen, or stands by.
func (s *Stack) MayRun() bool { return s.Chosen || s.StandsBy }

// Location is where the state of this run's workspace is.
func (s *Stack) Location() state.Location { return s.Place.In(s.Workspace) }

// Group is that of this run's workspace.
func (s *Stack) Group() state.Group { return s.Place.GroupOf(s.Workspace) }

// HasStateInOutput reports whether deleting the output folder would lose the state.
func (s *Stack) HasStateInOutput() bool {
	file := s.Location().File()
	return file != "" && fsutil.Contains(s.output, fsutil.Abs(s.Around.Project, file))
}

// Where is how a diagnostic names the stack.
func (s *Stack) Where() string { return "stack " + s.Name }

// Stacks are several, as a rule all of a run's, by name.
type Stacks []*Stack

// Named returns nil if there is no such stack. They must be in the order of their names.
func (all Stacks) Named(name string) *Stack {
	if i, found := slices.BinarySearchFunc(all, name, func(s *Stack, name string) int { return strings.Compare(s.Name, name) }); found {
		return all[i]
	}
	return nil
}

// Names lists them.
func (all Stacks) Names() []string {
	names := make([]string, len(all))
	for i, s := range all {
		names[i] = s.Name
	}
	return names
}

// Chosen returns those that the run is for.
func (all Stacks) Chosen() Stacks {
	return slices.DeleteFunc(slices.Clone(all), func(s *Stack) bool { return !s.Chosen })
}

// Choosing returns all of them with just some chosen, and some standing by.
func (all Stacks) Choosing(chosen, standingBy map[string]bool) Stacks {
	changed := make(Stacks, len(all))
	for i, s := range all {
		changed[i] = new(*s)
		changed[i].Chosen = chosen[s.Name]
		changed[i].StandsBy = standingBy[s.Name] && !s.IsModule && !chosen[s.Name]
	}
	return changed
}

// Variables lists the names that they declare.
func (all Stacks) Variables() (names []string) {
	for _, s := range all {
		names = slices.AppendSeq(names, maps.Keys(s.Config.Variables))
	}
	return names
}

// Roots returns all of them with no module chosen, since those have no state, and the modules that were.
func (all Stacks) Roots() (roots, modules Stacks) {
	roots = slices.Clone(all)
	for i, s := range all {
		if s.Chosen && s.IsModule {
			modules = append(modules, s)
			roots[i] = new(*s)
			roots[i].Chosen = false
		}
	}
	return roots, modules
}

// Gone is a stack that the app no longer has, while its state may hold resources.
type Gone struct {
	Name  string
	Place state.Place
	// Location is where the resources are. Snapshot is empty if that could not be read.
	Location state.Location
	Snapshot state.Snapshot
	// IsListed says that the inventory has it, and WasRunHere that this output folder does.
	IsListed, WasRunHere bool
	// OrphanedIn names its file in the inventory, if that belongs to no declared environment.
	OrphanedIn string
	// Heir names the stack that now uses its place, if any.
	Heir string
}
