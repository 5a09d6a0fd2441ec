package gocode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/bindings/golang/goname"
	"github.com/tfsynth/tfsynth/internal/bindings/golang/model"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/schema"
)

// part is an argument, or all the nested blocks of one type.
type part struct {
	config.Position
	name   string
	value  *expr.Node
	blocks []*config.Block
}

// partsOf lists those of a body in the order of the source.
func partsOf(b *config.Block) (parts []part) {
	for _, a := range b.Arguments {
		parts = append(parts, part{Position: a.Position, name: a.Name, value: a.Value})
	}
	for _, nested := range b.Blocks {
		i := slices.IndexFunc(parts, func(p part) bool { return p.name == nested.Makes() && p.value == nil })
		if i < 0 {
			i = len(parts)
			parts = append(parts, part{Position: nested.Position, name: nested.Makes()})
		}
		parts[i].blocks = append(parts[i].blocks, nested)
	}
	slices.SortStableFunc(parts, func(a, b part) int { return a.Line - b.Line })
	return parts
}

func contentOf(b *config.Block) *config.Block {
	if b.IsDynamic() {
		return cmp.Or(b.Nested(grammar.Content), &config.Block{})
	}
	return b
}

// canHold reports whether the struct of an object has a field for a part.
func (b *binding) canHold(o *model.Object, p part) bool {
	m, _ := b.memberOf(o, p.name)
	switch {
	case m == nil:
		return false
	case p.value != nil:
		return !m.Block && canSet(p.value, m.Value)
	case m.Value.Kind == schema.Map || cmp.Or(m.Value.Element, m.Value).Kind != schema.Object:
		return false
	}
	for _, nested := range p.blocks {
		if slices.ContainsFunc(partsOf(contentOf(nested)), func(inner part) bool { return !b.canHold(m.Value.Innermost().Object, inner) }) {
			return false
		}
	}
	return true
}

// typedBody writes a struct of the bindings, which must be able to hold the parts.
func typedBody(b *binding, typeName string, o *model.Object, parts []part, s *scope) string {
	fields := make([]*field, len(parts))
	for i, p := range parts {
		m, goName := b.memberOf(o, p.name)
		fields[i] = &field{comment: s.comments.at(p.Position), name: goName, typeName: b.fieldType(m.Value)}
		if p.value != nil {
			fields[i].code = writeArgument(b, p.value, m.Value, b.isModule || m.Nested, s)
			continue
		}
		if m.Single {
			fields[i].typeName = b.fieldType(m.Value.Element)
		}
		fields[i].code = typedBlocks(b, m, p.blocks, s)
	}
	return structLiteral(typeName, fields, s)
}

func typedBlocks(b *binding, m *model.Member, blocks []*config.Block, s *scope) string {
	o := m.Value.Innermost().Object
	name := b.structOf(o)
	isOne := m.Single || m.Value.Element == nil
	typeName, literal := name, name
	if isOne {
		typeName = "*" + name
		literal = "&" + name
	}
	// Where the provider has a list of objects, only real blocks can leave it unset.
	needsJoining := isOne && len(blocks) > 1 || !m.Block && slices.ContainsFunc(blocks, (*config.Block).IsDynamic)
	items := make([]string, len(blocks))
	for i, nested := range blocks {
		comment := s.comments.at(nested.Position)
		items[i] = nestedBlock(nested, typeName, s, func(content *config.Block, inner *scope) string {
			return typedBody(b, literal, o, partsOf(content), inner)
		})
		if !isOne && !needsJoining {
			items[i] = strings.TrimPrefix(items[i], name)
		}
		items[i] = comment + items[i]
	}
	if needsJoining {
		items = []string{call("tf.Blocks", items...)}
	}
	if isOne {
		return items[0]
	}
	if len(items) == 1 && strings.HasPrefix(items[0], "{") {
		return "[]" + name + "{" + items[0] + "}"
	}
	return composite("[]"+name, items)
}

// nestedBlock writes one, with its loop if it is dynamic.
func nestedBlock(b *config.Block, typeName string, s *scope, write func(*config.Block, *scope) string) string {
	if !b.IsDynamic() {
		return write(b, s)
	}
	content := contentOf(b)
	name := b.Iterator()
	each := b.OrNull(grammar.ForEach)
	if condition := conditionOf(each, "[1]", "[]"); condition != nil && !content.Mentions(name) {
		return call("tf.BlockIf", writeAs(condition, boolType, s), write(content, s))
	}
	over := s.collectionType(each, false)
	collection := writeAs(each, over, s)
	inner := s.bind(name, "key", name+"_key", over.key()).bind(name, "value", name, over.element)
	return call("tf.Dynamic", collection, closure([]*scope{inner.outer, inner}, typeName, write(content, inner)))
}

// conditionOf returns the condition of an expression that chooses between two given ones, or nil.
func conditionOf(n *expr.Node, then, otherwise string) *expr.Node {
	if n.IsChoice() && n.Items[1].Source() == then && n.Items[2].Source() == otherwise {
		return n.Items[0]
	}
	return nil
}

// untypedBody writes parts by their Terraform names. The shape says which of them are keywords.
func untypedBody(parts []part, shape grammar.Body, s *scope) string {
	entries := make([]string, len(parts))
	for i, p := range parts {
		entries[i] = s.comments.at(p.Position) + quote(p.name) + ": " + untypedPart(p, shape, s)
	}
	return composite("tf.Body", entries)
}

func untypedPart(p part, shape grammar.Body, s *scope) string {
	switch {
	case p.value != nil && shape.TextOf(p.name) == grammar.Bare:
		return writeLoose(quoted(p.value), s)
	case p.value != nil:
		return writeLoose(p.value, s)
	}
	items := make([]string, len(p.blocks))
	for i, nested := range p.blocks {
		items[i] = nestedBlock(nested, "tf.Body", s, func(content *config.Block, inner *scope) string {
			code := untypedBody(partsOf(content), shape.Blocks[p.name], inner)
			for _, label := range slices.Backward(content.Labels) {
				code = composite("tf.Body", []string{quote(label) + ": " + code})
			}
			return code
		})
	}
	if len(items) == 1 {
		return items[0]
	}
	return composite("[]tf.Body", items)
}

// quoted turns references and keywords into the strings that stand for them in JSON.
func quoted(n *expr.Node) *expr.Node {
	if !n.IsCollection() {
		return expr.String(n.Source())
	}
	return n.WithItems(func(i int, item *expr.Node) *expr.Node {
		if n.Kind == expr.Object && i%2 == 0 {
			return expr.String(item.Text)
		}
		return quoted(item)
	})
}

// field is one of a struct literal.
type field struct{ comment, name, typeName, code string }

// structLiteral moves the tallest fields into functions of their own, until the rest is short enough to read.
func structLiteral(typeName string, fields []*field, s *scope) string {
	const worthMoving = 8
	total := 0
	for _, f := range fields {
		total += height(f.code)
	}
	for total > tallest {
		tall := slices.MaxFunc(fields, func(a, b *field) int { return height(a.code) - height(b.code) })
		if height(tall.code) < worthMoving {
			break
		}
		total -= height(tall.code) - 1
		tall.code = addHelper(tall, s)
	}
	entries := make([]string, len(fields))
	for i, f := range fields {
		entries[i] = f.comment + f.name + ": " + f.code
	}
	if len(entries) > 2 {
		return typeName + "{" + lines(entries) + "}"
	}
	return composite(typeName, entries)
}

// addHelper adds a function that returns a field's value, and returns its call.
func addHelper(f *field, s *scope) string {
	name := s.symbols.names.claim(s.unit.word + goname.Exported(f.name))
	used := identifiers(f.code)
	var declared, passed []string
	for _, p := range s.parameters() {
		if used[p.code] {
			declared = append(declared, p.code+" "+p.typ.String())
			passed = append(passed, p.code)
		}
	}
	for _, symbol := range s.symbols.usedIn(f.code) {
		declared = append(declared, symbol.name+" "+symbol.typ.String())
		passed = append(passed, symbol.code())
	}
	body := spelt(f.code, nil)
	s.unit.helpers = append(s.unit.helpers, "func "+call(name, declared...)+" "+f.typeName+" {\nreturn "+body+"\n}\n")
	return call(name, passed...)
}
