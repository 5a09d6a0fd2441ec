package target

import (
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Traced returns the stack with its modules, for following values through them. Those that are downloaded count only if asked for.
func (s *Stack) Traced(withDownloaded bool) *trace.Instance {
	var folders map[string]string
	if withDownloaded {
		folders = s.moduleFolders()
	}
	root := s.modules.traced(s.Folder, "", folders, nil)
	root.Dir = ""
	return trace.Root(root, trace.Inputs{Given: s.Variables.Possible(s.Folder, [][]string{nil}), TakesAbsolute: true})
}

// traced takes the folders of installed modules by address. Above are the folders that have led to dir.
func (m *modules) traced(dir, address string, installed map[string]string, above []string) *trace.Module {
	traced := &trace.Module{Dir: dir, Blocks: m.outline(dir, address == ""), Calls: map[string]*trace.Module{}}
	for _, call := range config.OfType(traced.Blocks, grammar.Module) {
		childDir := installed[address+call.Address()]
		if source := call.Get("source").Str(); addr.IsLocal(source) {
			childDir = fsutil.Abs(dir, source)
		}
		if childDir != "" && !slices.Contains(above, childDir) {
			traced.Calls[call.Labels[0]] = m.traced(childDir, address+call.Address()+".", installed, append(slices.Clip(above), dir))
		}
	}
	return traced
}

// outline keeps that of a module, which many stacks may call.
func (m *modules) outline(dir string, isRoot bool) []*config.Block {
	read := sync.OnceValue(func() []*config.Block { return config.NewReader(m.tofu, nil).Outline(summary.Files(dir, "", m.tofu)) })
	if isRoot {
		return read()
	}
	known, _ := m.outlines.LoadOrStore(dir, read)
	return known.(func() []*config.Block)()
}
