package config

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// asBlocks returns the blocks that mean what an argument does, or nil.
// There must be some: none would not mean an empty list, but an unset one.
func asBlocks(a Argument, shape Shape) (blocks []*Block) {
	element, may := shape.AsBlocks(a.Name)
	if !may {
		return nil
	}
	pieces := []*expr.Node{a.Value}
	if a.Value.Calls("concat") && !a.Value.Flag {
		pieces = a.Value.Items
	}
	for _, piece := range pieces {
		switch {
		case piece.Kind == expr.Tuple:
			for _, item := range piece.Items {
				blocks = append(blocks, a.block(a.Name, item, element))
			}
		case isPlainLoop(piece) && hasMembers(piece.Items[0]) && !piece.Items[1].Mentions(a.Name):
			iterator := expr.Of(expr.Name, a.Name)
			key := expr.Of(expr.Attribute, "key", iterator)
			value := expr.Of(expr.Attribute, "value", iterator)
			item := piece.Items[1].With(piece.Value, value).With(piece.Key, key)
			content := a.block(grammar.Content, item, element)
			if content == nil {
				return nil
			}
			over := Argument{Position: a.at(piece), Name: grammar.ForEach, Value: piece.Items[0]}
			blocks = append(blocks, &Block{
				Position:  over.Position,
				Type:      grammar.Dynamic,
				Labels:    []string{a.Name},
				Arguments: []Argument{over},
				Blocks:    []*Block{content},
			})
		default:
			return nil
		}
	}
	if slices.Contains(blocks, nil) {
		return nil
	}
	return blocks
}

// isPlainLoop reports whether n is a for expression that gives one item for each.
func isPlainLoop(n *expr.Node) bool {
	return n.Kind == expr.For && n.Items[2] == nil && n.Items[3] == nil
}

// hasMembers reports whether a collection is written out, and not empty.
func hasMembers(n *expr.Node) bool {
	return n.IsCollection() && len(n.Items) > 0
}

// block returns one with the members of an object in the argument's value, or nil.
func (a Argument) block(blockType string, object *expr.Node, shape Shape) *Block {
	keys, fixed := object.FixedKeys()
	if !fixed || slices.ContainsFunc(keys, func(key string) bool { return shape.attribute(key) == nil }) {
		return nil
	}
	b := &Block{Position: a.at(object), Type: blockType}
	for key, value := range object.Pairs() {
		b.Arguments = append(b.Arguments, Argument{Position: a.at(key), Name: key.Text, Value: value})
	}
	return b
}

// at is the position of a part of the argument's value.
func (a Argument) at(n *expr.Node) Position { return Position{a.File, max(a.Line, int(n.Line))} }

// simplifyLoop makes a dynamic block that always gives one block a fixed one, and drops an iterator that need not be named.
func (b *Block) simplifyLoop() {
	content := b.Nested(grammar.Content)
	over := b.Get(grammar.ForEach)
	name := b.Iterator()
	if content == nil || len(b.Blocks) > 1 || b.Get("labels") != nil {
		return
	}
	isSwitch := over.IsChoice() && isOneConstant(over.Items[1]) && over.Items[2].Source() == "[]"
	if isSwitch && !content.Mentions(name) {
		once := expr.Of(expr.Tuple, "", expr.Of(expr.Number, "1"))
		b.Set(grammar.ForEach, expr.Of(expr.Operator, expr.Choice, over.Items[0], once, over.Items[2]))
	}
	switch {
	case isOneConstant(over) && !content.Mentions(name):
		b.Type = b.Labels[0]
		b.Labels = nil
		b.Arguments = content.Arguments
		b.Blocks = content.Blocks
	case name == b.Labels[0]:
		b.Set(grammar.Iterator, nil)
	case !content.Mentions(b.Labels[0]) && !content.binds(name) && expr.IsIdentifier(b.Labels[0]):
		content.EachArgument(func(a *Argument) { a.Value = a.Value.With(name, expr.Of(expr.Name, b.Labels[0])) })
		b.Set(grammar.Iterator, nil)
	}
}

func isOneConstant(n *expr.Node) bool {
	return n.Is(expr.Tuple) && len(n.Items) == 1 && n.Items[0].IsScalar()
}

// Mentions reports whether a name stands anywhere in b, or is bound there.
func (b *Block) Mentions(name string) (found bool) {
	b.EachArgument(func(a *Argument) { found = found || a.Value.Mentions(name) })
	return found || b.binds(name)
}

func (b *Block) binds(name string) bool {
	return slices.ContainsFunc(b.Blocks, func(nested *Block) bool {
		return nested.IsDynamic() && nested.Iterator() == name || nested.binds(name)
	})
}
