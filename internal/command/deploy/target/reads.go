package target

import (
	"maps"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Read is a terraform_remote_state of a stack, or of a module that it calls.
type Read struct {
	state.Read
	Name string
	// In is the module that has it.
	In *summary.Module
	// IsGuess says that it only may mean the stack that the graph has it for.
	IsGuess bool
	// Outputs lists those that are referred to.
	Outputs func() []string
	// IsRedirectable says that it stands in the stack itself, and does not say where named workspaces are.
	IsRedirectable bool
}

// Reads returns the stack's, as they are with this run's workspace and variables.
func (s *Stack) Reads() (reads []Read) {
	for _, m := range slices.Concat([]*summary.Module{s.Config}, s.Children, s.downloaded()) {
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
				In:             m,
				Outputs:        func() []string { return outputs()[name] },
				IsRedirectable: m == s.Config && m.RemoteStates[name].Get("config", state.WorkspaceDir) == nil,
			})
		}
	}
	return reads
}

// downloaded returns the remote modules that may read a state. Until init has run, synth's own copies stand in for them.
func (s *Stack) downloaded() (configs []*summary.Module) {
	var dirs []string
	isInstalled := map[string]bool{}
	for _, installed := range s.Data.Modules(s.Folder) {
		isInstalled[installed.Address] = true
		if fsutil.Contains(string(s.Data), installed.Dir) {
			dirs = append(dirs, installed.Dir)
		}
	}
	for _, dir := range sorted.Set(dirs, s.modules.notInstalled(s.Config, s.Folder, "", isInstalled, nil)) {
		if s.modules.mention(dir, grammar.RemoteState) && !slices.Contains(s.Children, s.modules.in(dir)) {
			configs = append(configs, s.modules.in(dir))
		}
	}
	return configs
}

// notInstalled returns the folders of the modules below a caller whose addresses init does not know. Above are those that have led there.
func (m *modules) notInstalled(caller *summary.Module, dir, address string, isInstalled map[string]bool, above []string) (dirs []string) {
	for _, name := range slices.Sorted(maps.Keys(caller.Calls)) {
		call := caller.Calls[name]
		inner := address + grammar.AddressOf(grammar.Module, name)
		childDir := fsutil.Abs(dir, call.Source)
		if !addr.IsLocal(call.Source) {
			childDir = m.cache.Cached(engine.ModuleRef{Source: call.Source, Version: call.Version})
		}
		if childDir == "" || slices.Contains(above, childDir) || isInstalled[inner] && !addr.IsLocal(call.Source) {
			continue
		}
		if !addr.IsLocal(call.Source) || !isInstalled[inner] {
			dirs = append(dirs, childDir)
		}
		dirs = append(dirs, m.notInstalled(m.in(childDir), childDir, inner+".", isInstalled, append(slices.Clip(above), childDir))...)
	}
	return dirs
}
