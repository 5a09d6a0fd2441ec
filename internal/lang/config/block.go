// Package config is a Terraform configuration as blocks and expressions, whichever syntax it was written in.
// What the engines treat alike is read alike: see simplify.
package config

import (
	"cmp"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// Position is a place in a file. A stack from an app has no lines.
type Position struct {
	File string
	Line int
}

func (p Position) String() string { return diag.At(p.File, p.Line) }

// Block is a block at any level.
type Block struct {
	Position
	Type      string
	Labels    []string
	Arguments []Argument
	Blocks    []*Block
	// Comment is the text under "//" in JSON.
	Comment string
	// InOverride says that it stands in an override file.
	InOverride bool
	// Written is set for a skimmed block, until another is merged into it.
	Written *Written

	overriddenAt Position
}

// LastSetAt is the position of the last block that was merged into b, or else its own.
func (b *Block) LastSetAt() Position { return cmp.Or(b.overriddenAt, b.Position) }

// Argument is a name with its value.
type Argument struct {
	Position
	Name string
	// In a skimmed block Value is nil, and Written is set.
	Value   *expr.Node
	Written *Written
}

// index returns that of an argument, or -1.
func (b *Block) index(name string) int {
	for i := 0; b != nil && i < len(b.Arguments); i++ {
		if b.Arguments[i].Name == name {
			return i
		}
	}
	return -1
}

// Get returns an argument's value, or nil. In a skimmed block it reads it anew each time.
func (b *Block) Get(name string) *expr.Node {
	switch i := b.index(name); {
	case i < 0:
		return nil
	case b.Arguments[i].Written != nil:
		return b.Arguments[i].Written.Node()
	default:
		return b.Arguments[i].Value
	}
}

var null = &expr.Node{}

// OrNull is Get, with null for an argument that is not there.
func (b *Block) OrNull(name string) *expr.Node { return cmp.Or(b.Get(name), null) }

// IsMarked reports whether a mark such as sensitive is set, as the engines take it.
func (b *Block) IsMarked(name string) bool { return grammar.IsTrue(b.OrNull(name).Text) }

// AsWritten returns an argument of a skimmed block, or nil.
func (b *Block) AsWritten(name string) *Written {
	if i := b.index(name); i >= 0 {
		return b.Arguments[i].Written
	}
	return nil
}

// Set gives an argument a value, or with nil removes it.
func (b *Block) Set(name string, value *expr.Node) {
	switch i := b.index(name); {
	case i >= 0 && value == nil:
		b.Arguments = slices.Delete(b.Arguments, i, i+1)
	case i >= 0:
		b.Arguments[i].Value = value
	case value != nil:
		b.Arguments = append(b.Arguments, Argument{Position: b.Position, Name: name, Value: value})
	}
}

// OfType picks blocks.
func OfType(blocks []*Block, types ...string) (picked []*Block) {
	for _, b := range blocks {
		if slices.Contains(types, b.Type) {
			picked = append(picked, b)
		}
	}
	return picked
}

// Nested returns the first block of a type in b, or nil.
func (b *Block) Nested(blockType string) *Block {
	for i := 0; b != nil && i < len(b.Blocks); i++ {
		if b.Blocks[i].Type == blockType {
			return b.Blocks[i]
		}
	}
	return nil
}

// Makes is the type of the blocks that a nested one stands for, whether it is dynamic or not.
func (b *Block) Makes() string {
	if b.IsDynamic() {
		return b.Labels[0]
	}
	return b.Type
}

// IsDynamic reports whether a nested block is.
func (b *Block) IsDynamic() bool { return b.Type == grammar.Dynamic && len(b.Labels) == 1 }

// Iterator is the name that a dynamic block binds.
func (b *Block) Iterator() string {
	if name := b.Get(grammar.Iterator); name.Is(expr.Name) || name.Is(expr.Text) {
		return name.Text
	}
	return b.Labels[0]
}

// Address is how expressions and messages name a top-level block, as in var.region or aws_vpc.main.
func (b *Block) Address() string {
	address := grammar.AddressOf(b.Type, b.Labels...)
	if b.Type == grammar.Provider && b.Get(grammar.Alias).Str() != "" {
		return address + "." + b.Get(grammar.Alias).Str()
	}
	return address
}

// LocalAddress is that of a local value.
func LocalAddress(name string) string { return grammar.AddressOf(grammar.Locals, name) }

// Apart returns blocks with each local value as one of its own, which has its name as a label too.
func Apart(blocks ...*Block) (all []*Block) {
	for _, b := range blocks {
		if b.Type != grammar.Locals {
			all = append(all, b)
			continue
		}
		for _, a := range b.Arguments {
			all = append(all, &Block{Position: a.Position, Type: b.Type, Labels: []string{a.Name}, Arguments: []Argument{a}})
		}
	}
	return all
}

// WithScoped lists blocks with the data sources in their checks.
func WithScoped(blocks ...*Block) []*Block {
	all := slices.Clone(blocks)
	for _, check := range OfType(blocks, grammar.Check) {
		all = append(all, OfType(check.Blocks, grammar.Data)...)
	}
	return all
}

// EachArgument visits those of b and of every block in it.
func (b *Block) EachArgument(visit func(*Argument)) {
	for i := range b.Arguments {
		visit(&b.Arguments[i])
	}
	for _, nested := range b.Blocks {
		nested.EachArgument(visit)
	}
}

// ProviderName returns the local name of the provider that a top-level block belongs to, or "".
func (b *Block) ProviderName() string {
	switch {
	case b.Type == grammar.Provider:
		return b.Labels[0]
	case len(b.Labels) != 2 || b.Type != grammar.Action && grammar.Of(b.Type).Noun == "":
		return ""
	}
	return grammar.ProviderOf(b.Labels[0], b.chosenProvider())
}

// chosenProvider returns the first name in its provider argument, all of that if it is in quotes, or "".
func (b *Block) chosenProvider() string {
	chosen := b.OrNull(grammar.Provider)
	for len(chosen.Items) > 0 {
		chosen = chosen.Items[0]
	}
	return chosen.Text
}
