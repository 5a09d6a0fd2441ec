package validate

import (
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/evaluate"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/schema"
)

// tree is a root and every module below it, each once and as one document. The root comes first.
type tree []*module

type module struct {
	*evaluate.Module
	// checked is the same for a schema to check.
	checked  schema.Configuration
	document config.Document
	// stack is the one whose document the root has, or nil.
	stack *stack.Stack
	sets  []*require.Set
}

func newModule(s *stack.Stack, files *summary.Module, sets ...*require.Set) *module {
	m := &module{Module: &evaluate.Module{Calls: map[string]*evaluate.Module{}}, stack: s, sets: sets}
	m.checked.Calls = map[string]*schema.Configuration{}
	if s != nil && len(files.Files) == 0 {
		m.Doc = s.Doc
		return m
	}
	blocks := files.Skim()
	if s != nil {
		blocks = append(config.SkimJSON(s.Doc), blocks...)
	}
	m.document = config.DocumentOf(config.Merged(blocks))
	m.Doc = m.document.Node
	return m
}

func (s Subject) tree() tree {
	return treeOf(newModule(s.Stack, s.User, s.Set, s.Set.Beside), s.Children.Called)
}

func (h HandWritten) tree() tree {
	return treeOf(newModule(nil, h.Module.Module, h.Set), h.Children.Called)
}

// treeOf leaves out a call that leads back to a caller, which the engine refuses.
func treeOf(root *module, called map[string]modtree.Module) (all tree) {
	made := map[*summary.Module]*module{}
	finished := map[*summary.Module]bool{}
	var add func(m *module, called map[string]modtree.Module)
	add = func(m *module, called map[string]modtree.Module) {
		all = append(all, m)
		for _, name := range slices.Sorted(maps.Keys(called)) {
			child := called[name]
			if made[child.Module] == nil {
				made[child.Module] = newModule(nil, child.Module, child.Set)
				add(made[child.Module], child.Called)
				finished[child.Module] = true
			}
			if finished[child.Module] {
				m.Calls[name] = made[child.Module].Module
				m.checked.Calls[name] = &made[child.Module].checked
			}
		}
	}
	add(root, called)
	return all
}

// namesOf returns what a module calls a provider.
func (m *module) namesOf(p addr.Provider) (names []string) {
	for _, set := range m.sets {
		for _, entry := range set.EntriesOf(p) {
			names = append(names, entry.Name)
		}
	}
	return names
}

// positionOf says where the user has set what is at some keys.
func (m *module) positionOf(keys []string) string {
	at := m.document.PositionOf(keys)
	if at.File == "" && m.stack != nil {
		return m.stack.CauseOf(keys)
	}
	return at.String()
}
