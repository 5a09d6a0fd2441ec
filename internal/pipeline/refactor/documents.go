package refactor

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// Between compares two versions of a stack that has no state to compare it with.
func Between(name string, before, after *jsondoc.Node) (f Findings) {
	old, fresh := DeclaredIn(before), DeclaredIn(after)
	left := endsOf(after, "from", grammar.Moved, grammar.Removed)
	reached := endsOf(after, "to", grammar.Moved)
	for _, address := range slices.Sorted(maps.Keys(old)) {
		if fresh[address] == nil {
			continue
		}
		if !left[address] {
			f.Rekeyed = append(f.Rekeyed, rekeyedAsWritten(name, address, old[address], fresh[address])...)
		}
		delete(old, address)
		delete(fresh, address)
	}
	if len(old) == 0 || len(fresh) == 0 {
		return f
	}
	maps.DeleteFunc(old, func(address string, _ *jsondoc.Node) bool { return left[address] })
	maps.DeleteFunc(fresh, func(address string, _ *jsondoc.Node) bool { return reached[address] })
	both := graphs{graphOf(before, grammar.Output), graphOf(after, grammar.Output)}
	stays := func(address string) bool {
		return strings.HasPrefix(address, "var.") || both.before.neededBy[address] != nil && both.after.neededBy[address] != nil
	}
	f.add(match(unitsAsWritten(name, old, stays), unitsAsWritten(name, fresh, stays), nil, func() graphs { return both }))
	return f
}

// unitsAsWritten blanks the references that do not stay, which are told apart by the graph instead.
func unitsAsWritten(stack string, bodies map[string]*jsondoc.Node, stays func(address string) bool) (units []*unit) {
	for _, address := range slices.Sorted(maps.Keys(bodies)) {
		u := newUnit(stack, address)
		body := bodies[address].Clone()
		part := firstKey
		for _, key := range []string{grammar.Comment, grammar.DependsOn, grammar.Lifecycle} {
			body.Delete(key)
		}
		body.EachString(func(n *jsondoc.Node) {
			for _, other := range slices.Backward(referencesIn(n)) {
				if !stays(other) {
					n.Text = strings.ReplaceAll(n.Text, other, "?")
				}
			}
		})
		if body.Get(grammar.ForEach) != nil {
			part = grammar.ForEach
		}
		u.keyless = body.Get(grammar.ForEach) == nil && body.Get(grammar.Count) == nil
		u.addInstance(part, instance{address: address, provider: providerAsWritten(body), values: body})
		u.values[part] = strings.Join(append(slices.Sorted(slices.Values(body.Keys())), "there"), " ")
		units = append(units, u)
	}
	return units
}
