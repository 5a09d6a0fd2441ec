package stack

import (
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
)

// Traced returns the document for following values through it, without the modules that it calls. Parsing is what costs,
// so a block that shows no sign of a path is read only when something refers to it.
func (s *Stack) Traced() *trace.Module {
	reader := config.NewReader(false, nil)
	m := &trace.Module{}
	EachBlock(s.Doc, func(keys []string, body *jsondoc.Node) {
		if keys[0] == grammar.Module || mayNameFile(keys[len(keys)-1], body) {
			m.Blocks = append(m.Blocks, s.readBlock(reader, keys, body)...)
		}
	})
	type unread struct {
		keys []string
		body *jsondoc.Node
	}
	byAddress := sync.OnceValue(func() map[string]unread {
		all := map[string]unread{}
		EachBlock(s.Doc, func(keys []string, body *jsondoc.Node) {
			all[grammar.AddressOf(keys[0], keys[1:]...)] = unread{slices.Clone(keys), body}
		})
		return all
	})
	m.Rest = func(address string) []*config.Block {
		if b, exists := byAddress()[address]; exists {
			return s.readBlock(reader, b.keys, b.body)
		}
		return nil
	}
	return m
}

// EachBlock visits the top-level blocks, and each local value as one. The keys are valid only during the visit.
func EachBlock(doc *jsondoc.Node, visit func(keys []string, body *jsondoc.Node)) {
	var descend func(keys []string, n *jsondoc.Node, levels int)
	descend = func(keys []string, n *jsondoc.Node, levels int) {
		if levels == 0 {
			visit(keys, n)
			return
		}
		for label, inner := range n.Members() {
			descend(append(keys, label), inner, levels-1)
		}
	}
	for kind, blocks := range doc.Members() {
		keys := append(make([]string, 0, 3), kind)
		switch kind {
		case grammar.Comment, grammar.Terraform:
		case grammar.Locals:
			descend(keys, blocks, 1)
		default:
			descend(keys, blocks, grammar.Of(kind).Labels)
		}
	}
}

func (s *Stack) readBlock(reader *config.Reader, keys []string, body *jsondoc.Node) []*config.Block {
	doc := jsondoc.NewObject()
	doc.Ensure(keys[:len(keys)-1]...).Add(keys[len(keys)-1], body)
	blocks := reader.OutlineJSON(s.Label, doc)
	if s.Kind != Plain {
		at := config.Position{File: s.positionAlong(doc, keys)}
		for _, b := range blocks {
			b.EachArgument(func(a *config.Argument) { a.Position = at })
		}
	}
	return blocks
}

// mayNameFile reports whether a key or a value shows any sign of a path.
func mayNameFile(key string, n *jsondoc.Node) bool {
	if key == grammar.Comment {
		return false
	}
	if may, _ := fileref.TakesPath(key); may || hasPathWord(key) || hasPathWord(n.Str()) {
		return true
	}
	for key, member := range n.Members() {
		if mayNameFile(key, member) {
			return true
		}
	}
	return slices.ContainsFunc(n.Items, func(item *jsondoc.Node) bool { return mayNameFile("", item) })
}

func hasPathWord(text string) bool {
	if !grammar.HasTemplate(text) {
		return false
	}
	isAppended := strings.Contains(text, "}/") || strings.Contains(text, "format(") || strings.Contains(text, "join(")
	return strings.Contains(text, "file") || strings.Contains(text, "path.") || isAppended && strings.Contains(text, "local.")
}
