// Package compare says whether two configurations mean the same, whichever syntax each was read from.
// It never takes two things for equal that an engine could tell apart, and may fail to see that two are.
package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/config"
	"github.com/tfsynth/tfsynth/internal/expr"
	"github.com/tfsynth/tfsynth/internal/grammar"
)

// Difference is one place at which they do not. It holds no value, since any may be a secret.
type Difference struct {
	// Position is in the original, unless that lacks the whole block.
	config.Position
	// Place is an address, and the path from there.
	Place, Message string
}

// The messages for what only one side has.
const (
	Missing = "is missing"
	Added   = "is not in the original"
)

// Result is what a comparison found.
type Result struct {
	// Equal counts the original's blocks that are the same. Each local value counts as one.
	Equal       int
	Differences []Difference
}

// Configurations compares a copy with its original.
func Configurations(original, copied []*config.Block) (r Result) {
	others := map[string][]*config.Block{}
	for _, u := range units(copied) {
		others[u.address] = append(others[u.address], u.block)
	}
	for _, u := range units(original) {
		candidates := others[u.address]
		if len(candidates) == 0 {
			r.Differences = append(r.Differences, Difference{Position: u.block.Position, Place: u.address, Message: Missing})
			continue
		}
		c := &comparison{}
		if u.block != candidates[0] {
			c.body(u.address, u.block, candidates[0], scope{})
		}
		others[u.address] = candidates[1:]
		r.Differences = append(r.Differences, c.differences...)
		if len(c.differences) == 0 {
			r.Equal++
		}
	}
	maps.DeleteFunc(others, func(_ string, left []*config.Block) bool { return len(left) == 0 })
	for _, address := range slices.Sorted(maps.Keys(others)) {
		r.Differences = append(r.Differences, Difference{Position: others[address][0].Position, Place: address, Message: Added})
	}
	return r
}

// unit is what stands for itself, in whichever file and order.
type unit struct {
	address string
	block   *config.Block
}

func units(blocks []*config.Block) (all []unit) {
	each := func(b *config.Block, address func(name string) string) {
		for _, a := range b.Arguments {
			all = append(all, unit{
				address(a.Name),
				&config.Block{Position: a.Position, Arguments: []config.Argument{{Position: a.Position, Value: a.Value}}},
			})
		}
	}
	for _, b := range blocks {
		switch b.Type {
		case grammar.Locals:
			each(b, config.LocalAddress)
		case grammar.Terraform:
			each(b, func(name string) string { return "terraform." + name })
			for _, nested := range b.Blocks {
				if address := "terraform." + nested.Address(); nested.Type == grammar.RequiredProviders {
					each(nested, func(name string) string { return address + "." + name })
				} else {
					all = append(all, unit{address, nested})
				}
			}
		case grammar.Moved, grammar.Removed, grammar.Import:
			// The start of the target tells them apart. Its indexes may be expressions, which are compared as such.
			target, _, _ := strings.Cut(cmp.Or(b.Get("from"), b.OrNull("to")).Source(), "[each.")
			all = append(all, unit{b.Type + " " + target, b})
		default:
			all = append(all, unit{b.Address(), b})
		}
	}
	return all
}

type comparison struct{ differences []Difference }

func (c *comparison) differs(at config.Position, place, format string, args ...any) {
	c.differences = append(c.differences, Difference{
		Position: at,
		Place:    strings.TrimSuffix(place, "."),
		Message:  fmt.Sprintf(format, args...),
	})
}

func (c *comparison) body(place string, a, b *config.Block, bound scope) {
	for _, argument := range a.Arguments {
		c.argument(place, argument, b.Get(argument.Name), bound)
	}
	for _, argument := range b.Arguments {
		if a.Get(argument.Name) == nil {
			c.differs(a.Position, place+"."+argument.Name, Added)
		}
	}
	if len(a.Blocks)+len(b.Blocks) == 0 {
		return
	}
	// Order matters among the blocks of one type only.
	ours, theirs := byType(a), byType(b)
	types := slices.AppendSeq(slices.Collect(maps.Keys(ours)), maps.Keys(theirs))
	for _, blockType := range slices.Compact(slices.Sorted(slices.Values(types))) {
		if len(ours[blockType]) != len(theirs[blockType]) {
			at := a.Position
			if len(ours[blockType]) > 0 {
				at = ours[blockType][0].Position
			}
			c.differs(at, place+"."+blockType, "has %d blocks, not %d", len(theirs[blockType]), len(ours[blockType]))
			continue
		}
		for i, nested := range ours[blockType] {
			c.nested(fmt.Sprintf("%s.%s[%d]", place, blockType, i), nested, theirs[blockType][i], bound)
		}
	}
}

func (c *comparison) argument(place string, a config.Argument, other *expr.Node, bound scope) {
	if other == nil {
		c.differs(a.Position, place+"."+a.Name, Missing)
	} else if m := bound.mismatch(a.Value, other); m != nil {
		c.differs(config.Position{File: a.File, Line: max(a.Line, m.line)}, place+"."+a.Name, "%s", m.message)
	}
}

func byType(b *config.Block) map[string][]*config.Block {
	blocks := map[string][]*config.Block{}
	for _, nested := range b.Blocks {
		blocks[nested.Makes()] = append(blocks[nested.Makes()], nested)
	}
	return blocks
}

func (c *comparison) nested(place string, a, b *config.Block, bound scope) {
	switch {
	case a.IsDynamic() != b.IsDynamic():
		c.differs(a.Position, place, "is dynamic on one side only")
	case !slices.Equal(a.Labels, b.Labels):
		c.differs(a.Position, place, "has other labels")
	case a.IsDynamic():
		c.argument(place, config.Argument{
			Position: a.Position,
			Name:     grammar.ForEach,
			Value:    a.OrNull(grammar.ForEach),
		}, b.Get(grammar.ForEach), bound)
		c.body(place, withoutLoop(a), withoutLoop(b), bound.with(a.Iterator(), b.Iterator()))
	default:
		c.body(place, a, b, bound)
	}
}

func withoutLoop(b *config.Block) *config.Block {
	rest := *b
	rest.Arguments = slices.DeleteFunc(slices.Clone(b.Arguments), func(a config.Argument) bool {
		return a.Name == grammar.ForEach || a.Name == grammar.Iterator
	})
	return &rest
}
