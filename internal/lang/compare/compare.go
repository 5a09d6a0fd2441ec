// Package compare says whether two configurations mean the same, whichever syntax each was read from.
// It never takes two things for equal that an engine could tell apart, and may fail to see that two are.
package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// Difference is one place at which they do not. It holds no value, since any may be a secret.
type Difference struct {
	// Position is in the original, unless that lacks the whole block.
	config.Position
	// Place is an address, and the path from there.
	Place, Message string
	Kind           Kind
}

// Kind says which sides have a place. It is the sign that a list of changes gives it.
type Kind string

// The kinds.
const (
	Missing Kind = "-"
	Added   Kind = "+"
	Changed Kind = "~"
)

// The messages for what only one side has.
const (
	isMissing = "is missing"
	isAdded   = "is not in the original"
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
			r.note(Missing, u.block.Position, u.address, isMissing)
			continue
		}
		before := len(r.Differences)
		if u.block != candidates[0] {
			r.body(u.address, u.block, candidates[0], scope{})
		}
		others[u.address] = candidates[1:]
		if len(r.Differences) == before {
			r.Equal++
		}
	}
	for _, address := range slices.Sorted(maps.Keys(others)) {
		if left := others[address]; len(left) > 0 {
			r.note(Added, left[0].Position, address, isAdded)
		}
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

func (r *Result) note(kind Kind, at config.Position, place, message string) {
	r.Differences = append(r.Differences, Difference{Position: at, Place: strings.TrimSuffix(place, "."), Message: message, Kind: kind})
}

func (r *Result) body(place string, a, b *config.Block, bound scope) {
	for _, argument := range a.Arguments {
		r.argument(place, argument, b.Get(argument.Name), bound)
	}
	for _, argument := range b.Arguments {
		if a.Get(argument.Name) == nil {
			r.note(Added, a.Position, place+"."+argument.Name, isAdded)
		}
	}
	if len(a.Blocks)+len(b.Blocks) == 0 {
		return
	}
	// Order matters among the blocks of one type only.
	ours, theirs := byType(a), byType(b)
	both := maps.Clone(ours)
	maps.Copy(both, theirs)
	for _, blockType := range slices.Sorted(maps.Keys(both)) {
		if len(ours[blockType]) != len(theirs[blockType]) {
			at := a.Position
			if len(ours[blockType]) > 0 {
				at = ours[blockType][0].Position
			}
			r.note(Changed, at, place+"."+blockType, fmt.Sprintf("has %d blocks, not %d", len(theirs[blockType]), len(ours[blockType])))
			continue
		}
		for i, nested := range ours[blockType] {
			r.nested(fmt.Sprintf("%s.%s[%d]", place, blockType, i), nested, theirs[blockType][i], bound)
		}
	}
}

func (r *Result) argument(place string, a config.Argument, other *expr.Node, bound scope) {
	if other == nil {
		r.note(Missing, a.Position, place+"."+a.Name, isMissing)
	} else if m := bound.mismatch(a.Value, other); m != nil {
		r.note(Changed, config.Position{File: a.File, Line: max(a.Line, m.line)}, place+"."+a.Name, m.message)
	}
}

func byType(b *config.Block) map[string][]*config.Block {
	blocks := map[string][]*config.Block{}
	for _, nested := range b.Blocks {
		blocks[nested.Makes()] = append(blocks[nested.Makes()], nested)
	}
	return blocks
}

func (r *Result) nested(place string, a, b *config.Block, bound scope) {
	switch {
	case a.IsDynamic() != b.IsDynamic():
		r.note(Changed, a.Position, place, "is dynamic on one side only")
	case !slices.Equal(a.Labels, b.Labels):
		r.note(Changed, a.Position, place, "has other labels")
	case a.IsDynamic():
		r.argument(place, config.Argument{
			Position: a.Position,
			Name:     grammar.ForEach,
			Value:    a.OrNull(grammar.ForEach),
		}, b.Get(grammar.ForEach), bound)
		r.body(place, withoutLoop(a), withoutLoop(b), bound.with(a.Iterator(), b.Iterator()))
	default:
		r.body(place, a, b, bound)
	}
}

func withoutLoop(b *config.Block) *config.Block {
	rest := *b
	rest.Arguments = slices.DeleteFunc(slices.Clone(b.Arguments), func(a config.Argument) bool {
		return a.Name == grammar.ForEach || a.Name == grammar.Iterator
	})
	return &rest
}
