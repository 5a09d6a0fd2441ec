package export

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/config"
	"github.com/tfsynth/tfsynth/internal/grammar"
)

// fromTheTop orders the blocks of the main file so that each comes after what it refers to, and otherwise by kind and name.
// The local values that need no other block come first.
func fromTheTop(blocks []*config.Block) []*config.Block {
	o := ordering{byAddress: map[string]*config.Block{}, placed: map[*config.Block]bool{}}
	var locals []*config.Block
	for _, b := range config.OfType(blocks, grammar.Locals) {
		for _, a := range b.Arguments {
			locals = append(locals, &config.Block{Position: a.Position, Type: grammar.Locals, Arguments: []config.Argument{a}})
			o.byAddress[config.LocalAddress(a.Name)] = locals[len(locals)-1]
		}
	}
	var named []*config.Block
	for _, kind := range []string{grammar.Data, grammar.Ephemeral, grammar.Resource, grammar.Module, grammar.Action} {
		for _, b := range config.OfType(blocks, kind) {
			named = append(named, b)
			o.byAddress[b.Address()] = b
		}
	}
	standsAlone := map[*config.Block]bool{}
	for _, local := range locals {
		if o.needsOnlyLocals(local, standsAlone) {
			o.place(local)
		}
	}
	for _, b := range slices.Concat(named, locals) {
		o.place(b)
	}
	for _, kind := range []string{grammar.Check, grammar.Import, grammar.Moved, grammar.Removed} {
		o.ordered = append(o.ordered, config.OfType(blocks, kind)...)
	}
	return o.ordered
}

type ordering struct {
	byAddress map[string]*config.Block
	placed    map[*config.Block]bool
	ordered   []*config.Block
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

func (o *ordering) needsOnlyLocals(b *config.Block, known map[*config.Block]bool) bool {
	if _, seen := known[b]; !seen {
		known[b] = false // until it is known, which ends a cycle
		known[b] = b.Type == grammar.Locals && !slices.ContainsFunc(o.needs(b), func(other *config.Block) bool {
			return !o.needsOnlyLocals(other, known)
		})
	}
	return known[b]
}

func (o *ordering) place(b *config.Block) {
	if o.placed[b] {
		return
	}
	o.placed[b] = true
	for _, needed := range o.needs(b) {
		o.place(needed)
	}
	if last := len(o.ordered) - 1; b.Type == grammar.Locals && last >= 0 && o.ordered[last].Type == grammar.Locals {
		o.ordered[last].Arguments = append(o.ordered[last].Arguments, b.Arguments...)
	} else {
		o.ordered = append(o.ordered, b)
	}
}
