package target

import (
	"maps"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// modules reads each child module once for all stacks.
type modules struct {
	tofu bool

	mu       sync.Mutex
	byFolder map[string]*summary.Module
}

func newModules(tofu bool) *modules {
	return &modules{tofu: tofu, byFolder: map[string]*summary.Module{}}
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

// localBelow adds to found the modules that caller calls from local folders.
func (m *modules) localBelow(caller *summary.Module, dir string, found []*summary.Module) []*summary.Module {
	for _, name := range slices.Sorted(maps.Keys(caller.Calls)) {
		call := require.Call{Source: addr.Module{Source: caller.Calls[name].Source}}
		childDir := modtree.TargetOf(call, dir, "").Dir
		if childDir == "" {
			continue
		}
		if child := m.in(childDir); !slices.Contains(found, child) {
			found = m.localBelow(child, childDir, append(found, child))
		}
	}
	return found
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

// Unaccounted returns those of some resources that the stack neither declares, nor names in a moved or removed block.
func (s *Stack) Unaccounted(resources []string) []string {
	if len(resources) == 0 {
		return nil
	}
	configs := s.Installed(func(m engine.Module) bool {
		return slices.ContainsFunc(resources, func(address string) bool { return addr.Within(address, m.Address) })
	})
	configs[""] = s.Config
	undeclared := slices.DeleteFunc(slices.Clone(resources), func(address string) bool {
		r := addr.ResourceAt(address)
		home := configs[r.Home().String()]
		return home != nil && home.Resources[r.InHome().String()]
	})
	if len(undeclared) == 0 {
		return nil
	}
	return refactor.Unaccounted(undeclared, s.Document())
}

// Read is a terraform_remote_state of a stack, or of a module that it calls.
type Read struct {
	state.Read
	Name string
	// Outputs lists those that are referred to.
	Outputs func() []string
	// IsRedirectable says that it stands in the stack itself, and does not say where named workspaces are.
	IsRedirectable bool
}

// Reads returns the stack's, as they are with this run's workspace and variables. Those of remote modules show once init has run.
func (s *Stack) Reads() (reads []Read) {
	configs := slices.Concat([]*summary.Module{s.Config}, s.Children)
	for _, installed := range s.Data.Modules(s.Folder) {
		isDownloaded := fsutil.Contains(string(s.Data), installed.Dir)
		if isDownloaded && s.modules.mention(installed.Dir, grammar.RemoteState) {
			configs = append(configs, s.modules.in(installed.Dir))
		}
	}
	for _, m := range configs {
		scope := s.scope
		if m != s.Config && len(m.RemoteStates) > 0 {
			// Its variables are its caller's to give.
			scope = variables.Set{}.Scope(&summary.Module{Locals: m.Locals}, s.Folder, s.Workspace)
		}
		outputs := sync.OnceValue(m.OutputsRead)
		for _, name := range slices.Sorted(maps.Keys(m.RemoteStates)) {
			reads = append(reads, Read{
				Read:           state.ReadOf(scope.Resolve(m.RemoteStates[name]), s.Around),
				Name:           name,
				Outputs:        func() []string { return outputs()[name] },
				IsRedirectable: m == s.Config && m.RemoteStates[name].Get("config", state.WorkspaceDir) == nil,
			})
		}
	}
	return reads
}
