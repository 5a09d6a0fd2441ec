package validate

import (
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/addr"
	"github.com/tfsynth/tfsynth/internal/evaluate"
	"github.com/tfsynth/tfsynth/internal/grammar"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/modtree"
	"github.com/tfsynth/tfsynth/internal/require"
	"github.com/tfsynth/tfsynth/internal/stack"
	"github.com/tfsynth/tfsynth/internal/tfconfig"
)

// tree is a root and every module below it, each once and as one document. The root comes first.
type tree []*module

type module struct {
	*evaluate.Module
	files documents
	sets  []*require.Set
}

func (s Subject) tree() tree {
	files := append(documents{s.Stack}, documentsOf(s.User)...)
	return treeOf(files, s.Children.Called, s.Set, s.Set.Beside)
}

func (h HandWritten) tree() tree {
	return treeOf(documentsOf(h.Module.Module), h.Children.Called, h.Set)
}

// treeOf leaves out a call that leads back to a caller, which the engine refuses.
func treeOf(files documents, called map[string]modtree.Module, sets ...*require.Set) (all tree) {
	made, finished := map[*tfconfig.Module]*module{}, map[*tfconfig.Module]bool{}
	var add func(m *module, called map[string]modtree.Module)
	add = func(m *module, called map[string]modtree.Module) {
		m.Module = &evaluate.Module{Doc: m.files.merged(), Calls: map[string]*evaluate.Module{}}
		all = append(all, m)
		for _, name := range slices.Sorted(maps.Keys(called)) {
			child := called[name]
			if made[child.Module] == nil {
				made[child.Module] = &module{files: documentsOf(child.Module), sets: []*require.Set{child.Set}}
				add(made[child.Module], child.Called)
				finished[child.Module] = true
			}
			if finished[child.Module] {
				m.Calls[name] = made[child.Module].Module
			}
		}
	}
	add(&module{files: files, sets: sets}, called)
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

// documents are the files of one module, with its override files last.
type documents []*stack.Stack

func documentsOf(m *tfconfig.Module) (all documents) {
	for _, overriding := range []bool{false, true} {
		for _, file := range m.Files {
			if file.IsOverride() != overriding {
				continue
			}
			if plain := (&stack.Stack{Kind: stack.Plain, Label: file.Name, Doc: file.Document()}); plain.Doc != nil && plain.Normalize() == nil {
				all = append(all, plain)
			}
		}
	}
	return all
}

// merged lets the check follow a reference from one file to another. Only an override file repeats a block that may not repeat.
func (all documents) merged() *jsondoc.Node {
	if len(all) == 0 {
		return jsondoc.NewObject()
	}
	doc := all[0].Doc.Clone()
	for _, file := range all[1:] {
		for name, blocks := range file.Doc.Members() {
			kind := grammar.Of(name)
			merge(doc, name, blocks, kind.Labels+1, kind.Repeats && name != grammar.Locals)
		}
	}
	return doc
}

// merge goes down some levels of objects. Below those, a value replaces an earlier one, or follows it if it repeats.
func merge(into *jsondoc.Node, key string, value *jsondoc.Node, levels int, repeats bool) {
	switch earlier := into.Get(key); {
	case repeats && levels <= 1:
		into.Set(key, jsondoc.NewArray(slices.Concat(earlier.List(), value.List())...))
	case levels > 0 && value.Is(jsondoc.Object) && (earlier == nil || earlier.Is(jsondoc.Object)):
		inner := into.Ensure(key)
		for name, member := range value.Members() {
			merge(inner, name, member, levels-1, repeats)
		}
	default:
		into.Set(key, value)
	}
}

// positionOf asks the last file that has the most of the keys.
func (all documents) positionOf(keys []string) string {
	for n := len(keys); n > 0; n-- {
		for _, file := range slices.Backward(all) {
			if file.Doc.Follow(keys[:n]) != nil {
				return file.CauseOf(keys, "")
			}
		}
	}
	return ""
}
