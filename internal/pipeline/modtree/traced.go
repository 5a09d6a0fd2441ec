package modtree

import (
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Traced returns called modules for following values through them. Each is read once in a run.
func (t *Tree) Traced(called map[string]Module) map[string]*trace.Module {
	t.tracing.Lock()
	defer t.tracing.Unlock()
	return t.traceAll(called)
}

func (t *Tree) traceAll(called map[string]Module) map[string]*trace.Module {
	all := map[string]*trace.Module{}
	for name, m := range called {
		if len(m.Files) == 0 {
			continue
		}
		if t.traced[m.identity] == nil {
			traced := &trace.Module{
				Dir:    fsutil.Resolved(t.originalOf(filepath.Dir(m.Files[0].Path))),
				Blocks: config.NewReader(t.engine.Tofu, nil).Outline(m.Files),
			}
			t.traced[m.identity] = traced
			traced.Calls = t.traceAll(m.Called)
		}
		all[name] = t.traced[m.identity]
	}
	return all
}

// originalOf returns the folder of the user's that a module's is a copy of, or else the module's own.
func (t *Tree) originalOf(dir string) string {
	for copied, original := range t.originals {
		if fsutil.Contains(copied, dir) {
			return fsutil.Abs(original, fsutil.Show(copied, dir))
		}
	}
	return dir
}

// Traced returns a stack's root module, with the user's own files and the modules that Reach has found.
func (c Children) Traced(l Located, reached Reached) *trace.Module {
	root := l.Traced()
	root.Blocks = append(root.Blocks, config.NewReader(c.tree.engine.Tofu, nil).Outline(l.User.Files)...)
	root.Calls = c.tree.Traced(reached.Called)
	return root
}
