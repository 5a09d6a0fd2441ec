package refactor

import (
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// A key that goes while another comes may be one object or two, and nothing tells which. So that is said, and never recorded.

// rekeyedIn finds the resources and module calls that lose some instances and gain others.
func rekeyedIn(stack string, c changes) (found []Ambiguity) {
	inUse := map[string]bool{}
	for _, old := range slices.Concat(c.kept, c.destroyed) {
		for _, module := range old.modules() {
			inUse[module] = true
		}
	}
	gone, come := map[string][]string{}, map[string][]string{}
	// file puts an instance under its resource, or the outermost module that comes or goes with it under its call.
	file := func(into map[string][]string, instance change) {
		a := addr.ResourceAt(instance.address)
		owner, address := instance.resource, instance.address
		if i := slices.IndexFunc(a.Modules(), func(module string) bool { return !inUse[module] }); i >= 0 {
			owner = a.Calls()[i]
			address = a.Modules()[i]
		}
		into[owner] = append(into[owner], address)
	}
	for _, instance := range c.unkeyed {
		file(gone, instance)
	}
	for _, instance := range c.created {
		file(come, instance)
	}
	for _, owner := range slices.Sorted(maps.Keys(gone)) {
		if len(come[owner]) > 0 {
			found = append(found, Ambiguity{Stack: stack, From: sorted.Set(gone[owner]), To: sorted.Set(come[owner])})
		}
	}
	return found
}

// renamedAndRekeyed finds, among resources that fit nothing, those that would fit but for their keys.
func renamedAndRekeyed(old, fresh []*unit) (found []Ambiguity) {
	for _, pair := range match(samplesOf(old), samplesOf(fresh), nil, noGraphs).pairs {
		from, to := pair.old.whole, pair.fresh.whole
		if !slices.ContainsFunc(to.parts, func(part string) bool { return from.values[part] != "" }) {
			found = append(found, Ambiguity{Stack: from.stack, From: from.instanceAddresses(), To: to.instanceAddresses()})
		}
	}
	return found
}

// rekeyedAsWritten compares two versions of one block.
func rekeyedAsWritten(stack, address string, before, after *jsondoc.Node) []Ambiguity {
	if before.Get(grammar.ForEach) == nil && after.Get(grammar.ForEach) == nil {
		return nil // the engine itself follows a count that is added or dropped
	}
	old, fresh := keysAsWritten(address, before), keysAsWritten(address, after)
	gone, come := without(old, fresh), without(fresh, old)
	if len(gone) == 0 || len(come) == 0 {
		return nil
	}
	return []Ambiguity{{Stack: stack, From: gone, To: come}}
}

func keysAsWritten(address string, body *jsondoc.Node) (instances []string) {
	switch each := body.Get(grammar.ForEach); {
	case each.Is(jsondoc.Object):
		for _, key := range each.Keys() {
			instances = append(instances, address+"["+expr.String(key).Source()+"]")
		}
		return instances
	case each != nil:
		return []string{address + `["KEY"]`}
	case body.Get(grammar.Count) != nil:
		return []string{address + firstKey}
	}
	return []string{address}
}

func without(all, others []string) []string {
	excluded := sorted.Set(others)
	return slices.DeleteFunc(sorted.Set(all), func(text string) bool {
		_, found := slices.BinarySearch(excluded, text)
		return found
	})
}
