package export

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/cycle"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// fromTheTop orders the blocks of the main file so that each comes after what it refers to, and otherwise by kind and name.
// The local values that need no other block come first.
func fromTheTop(blocks []*config.Block) []*config.Block {
	locals := config.Apart(config.OfType(blocks, grammar.Locals)...)
	named := append(byKind(blocks, grammar.Data, grammar.Ephemeral, grammar.Resource, grammar.Module, grammar.Action), locals...)
	o := ordering{byAddress: map[string]*config.Block{}, leadsToOthers: map[*config.Block]bool{}}
	for _, b := range named {
		o.byAddress[b.Address()] = b
	}
	first := slices.DeleteFunc(locals, o.needsOthers)
	ordered := joinLocals(sorted.AfterNeeds(append(first, named...), o.needs))
	return append(ordered, byKind(blocks, grammar.Check, grammar.Import, grammar.Moved, grammar.Removed)...)
}

// byKind picks blocks, kind by kind.
func byKind(blocks []*config.Block, kinds ...string) (picked []*config.Block) {
	for _, kind := range kinds {
		picked = append(picked, config.OfType(blocks, kind)...)
	}
	return picked
}

type ordering struct {
	byAddress     map[string]*config.Block
	leadsToOthers map[*config.Block]bool
}

func (o *ordering) needs(b *config.Block) (needed []*config.Block) {
	b.EachArgument(func(a *config.Argument) {
		a.Value.References(func(reference grammar.Reference) {
			if other := o.byAddress[reference.Address()]; other != nil {
				needed = append(needed, other)
			}
		})
	})
	return needed
}

// needsOthers reports whether a block is anything but a local value, or leads to one that is.
func (o *ordering) needsOthers(b *config.Block) bool {
	return cycle.Once(o.leadsToOthers, b, true, func() bool {
		return b.Type != grammar.Locals || slices.ContainsFunc(o.needs(b), o.needsOthers)
	})
}

// joinLocals makes one block of the local values that follow each other.
func joinLocals(blocks []*config.Block) (joined []*config.Block) {
	for i, b := range blocks {
		if b.Type == grammar.Locals {
			b.Labels = nil
		}
		if i > 0 && b.Type == grammar.Locals && blocks[i-1].Type == grammar.Locals {
			last := joined[len(joined)-1]
			last.Arguments = append(last.Arguments, b.Arguments...)
		} else {
			joined = append(joined, b)
		}
	}
	return joined
}
