package target

import (
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/modulecache"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// modules reads each child module once for all stacks.
type modules struct {
	tofu     bool
	locked   lock.Modules
	packages *modulecache.Cache

	reaching sync.Mutex
	tree     *modtree.Tree

	outlines sync.Map

	mu       sync.Mutex
	byFolder map[string]*summary.Module
}

func newModules(co *checkout.Checkout) *modules {
	return &modules{
		tofu:     co.Engine.Tofu,
		locked:   co.Modules,
		packages: co.Packages,
		tree:     modtree.New(co.Engine, co.Packages, co.Project.Dir),
		byFolder: map[string]*summary.Module{},
	}
}

func (m *modules) in(dir string) *summary.Module {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byFolder[dir] == nil {
		m.byFolder[dir], _ = summary.Load(summary.Files(dir, "", m.tofu)) // the engine will say what is wrong
	}
	return m.byFolder[dir]
}

func (m *modules) mention(dir, word string) bool {
	return summary.Mention(summary.Files(dir, "", m.tofu), word)
}

// localCalls yields the name of each call of a local folder, with that folder.
func localCalls(caller *summary.Module, dir string) iter.Seq2[string, string] {
	return func(yield func(name, childDir string) bool) {
		for _, name := range slices.Sorted(maps.Keys(caller.Calls)) {
			call := require.Call{Source: addr.Module{Source: caller.Calls[name].Source}}
			if childDir := modtree.TargetOf(call, dir, "").Dir; childDir != "" && !yield(name, childDir) {
				return
			}
		}
	}
}

// localBelow adds to found the modules that caller calls from local folders.
func (m *modules) localBelow(caller *summary.Module, dir string, found []*summary.Module) []*summary.Module {
	for _, childDir := range localCalls(caller, dir) {
		if child := m.in(childDir); !slices.Contains(found, child) {
			found = m.localBelow(child, childDir, append(found, child))
		}
	}
	return found
}

// protectedBelow returns addresses that start in caller. Above are the folders that have led there.
func (m *modules) protectedBelow(caller *summary.Module, dir string, above []string) []string {
	if slices.Contains(above, dir) {
		return nil
	}
	all := slices.Clone(caller.Protected)
	for name, childDir := range localCalls(caller, dir) {
		for _, address := range m.protectedBelow(m.in(childDir), childDir, append(above, dir)) {
			all = append(all, grammar.AddressOf(grammar.Module, name)+"."+address)
		}
	}
	return all
}

// Installed returns the configuration of each module call that passes a filter, by its address without keys.
// The folder must be initialised.
func (s *Stack) Installed(wanted func(engine.Module) bool) map[string]*summary.Module {
	installed := map[string]*summary.Module{}
	for _, module := range s.Data.Modules(s.Folder) {
		if s.Config.Declares(addr.TopOf(module.Address)) && wanted(module) {
			installed[module.Address] = s.modules.in(module.Dir)
		}
	}
	return installed
}

// Protected lists what has prevent_destroy, and what had it when it was last declared.
func (s *Stack) Protected() []string {
	all := slices.Concat(s.Config.Protected, s.Unaccounted(s.History.Protected))
	mayProtect := func(m engine.Module) bool { return s.modules.mention(m.Dir, "prevent_destroy") }
	for call, config := range s.Installed(mayProtect) {
		for _, address := range config.Protected {
			all = append(all, call+"."+address)
		}
	}
	return sorted.Set(all)
}

// Unaccounted returns those of some resources that the stack neither declares, nor removes, nor moves to what it declares.
func (s *Stack) Unaccounted(resources []string) []string {
	if len(resources) == 0 {
		return nil
	}
	configs := s.Installed(func(m engine.Module) bool {
		return slices.ContainsFunc(resources, func(address string) bool { return addr.Within(address, m.Address) })
	})
	configs[""] = s.Config
	return slices.DeleteFunc(slices.Clone(resources), func(address string) bool {
		r := addr.ResourceAt(address)
		home := configs[r.Home().String()]
		top := addr.TopOf(address)
		isHandedOn := s.Config.Moves.Leave(top) && s.Config.AccountsFor(s.Config.AfterMoves(top))
		return isHandedOn || home != nil && home.Resources[r.InHome().String()]
	})
}

// ProtectedAsWritten lists what has prevent_destroy in the stack and in its local modules. That takes no init.
func (s *Stack) ProtectedAsWritten() []string {
	if !slices.ContainsFunc(s.Children, func(m *summary.Module) bool { return len(m.Protected) > 0 }) {
		return s.Config.Protected
	}
	return s.modules.protectedBelow(s.Config, s.Folder, nil)
}
