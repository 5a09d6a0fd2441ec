package target

import (
	"maps"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/engine"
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

// downloaded returns the remote modules that may read a state.
func (s *Stack) downloaded() (configs []*summary.Module) {
	for _, dir := range sorted.Set(slices.Collect(maps.Values(s.moduleFolders()))) {
		if s.modules.mention(dir, grammar.RemoteState) && !slices.Contains(s.Children, s.modules.in(dir)) {
			configs = append(configs, s.modules.in(dir))
		}
	}
	return configs
}

// moduleFolders returns those of the downloaded modules, by address. Until init has run, the cache's stand in for them.
func (s *Stack) moduleFolders() map[string]string {
	folders := map[string]string{}
	cached, _ := s.atHand()
	for _, call := range cached {
		folders[engine.AddressOf(call.Key)] = call.Dir
	}
	for _, installed := range s.Data.Modules(s.Folder) {
		if fsutil.Contains(string(s.Data), installed.Dir) {
			folders[installed.Address] = installed.Dir
		}
	}
	return folders
}
