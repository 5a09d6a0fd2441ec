package refactor

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// prevent_destroy goes with a resource's block, so the engine forgets it in a rename. Here it is enough that either end has it.

// Protection is the resources that have prevent_destroy, or had it when they were last declared.
type Protection struct {
	resources []string
	// within has those, and the module calls that they are in.
	within map[string]bool
}

// NewProtection takes addresses without keys.
func NewProtection(resources []string) Protection {
	p := Protection{resources: resources, within: map[string]bool{}}
	for _, resource := range resources {
		for _, address := range append(addr.ResourceAt(resource).Calls(), resource) {
			p.within[address] = true
		}
	}
	return p
}

// IsEmpty reports whether nothing is protected.
func (p Protection) IsEmpty() bool { return len(p.resources) == 0 }

// Covers reports whether a resource, an instance or a module call has anything protected.
func (p Protection) Covers(address string) bool {
	return len(p.within) > 0 && p.within[addr.ConfigOf(address)]
}

// Endangered lists what a plan would destroy, although it seems to have moved and is protected.
// Suspects are what Suspects has returned for plans that were applied.
func (f Findings) Endangered(p Protection, suspects []string) (addresses []string) {
	if len(p.resources)+len(suspects) == 0 {
		return nil
	}
	suspected := NewProtection(suspects)
	isGuarded := func(address string) bool { return p.Covers(address) || suspected.Covers(address) }
	for _, m := range f.Moves {
		if isGuarded(m.From) || p.Covers(m.To) {
			addresses = append(addresses, m.From)
		}
	}
	for _, a := range f.Ambiguous {
		if slices.ContainsFunc(slices.Concat(a.From, a.To), isGuarded) {
			addresses = append(addresses, a.From...)
		}
	}
	hasSuccessor := f.successors(p)
	hasTwin := f.twins(p)
	for _, u := range f.old {
		if hasSuccessor(u.address) || hasTwin[u.address] || suspected.Covers(u.address) {
			addresses = append(addresses, u.address)
		}
	}
	return addresses
}

// Suspects lists the resources, without keys, that a narrowed plan spares while it may make their successors.
// After that, no plan shows the two side by side.
func (f Findings) Suspects(p Protection) []string {
	hasSuccessor := f.successors(p)
	return slices.DeleteFunc(sorted.Set(f.leftOut.orphans), func(address string) bool { return !hasSuccessor(address) })
}

// successors returns what reports whether something of an address's type is new, and one of the two is protected.
func (f Findings) successors(p Protection) func(address string) bool {
	isNew, isProtected := map[string]bool{}, map[string]bool{}
	for _, address := range slices.Concat(addressesOf(f.fresh), f.leftOut.newcomers) {
		kind := addr.ResourceAt(address).Type()
		isNew[kind] = true
		// Any two calls are of one kind, so there the resources inside decide.
		isProtected[kind] = isProtected[kind] || kind != grammar.Module && p.Covers(address)
	}
	return func(address string) bool {
		kind := addr.ResourceAt(address).Type()
		return isProtected[kind] || isNew[kind] && p.Covers(address)
	}
}

// twins has what fits a protected resource which exists already, as it does when an earlier run has made the second.
func (f Findings) twins(p Protection) map[string]bool {
	old := samplesOf(f.old)
	var kept []*unit
	for _, address := range p.resources {
		if len(old) == 0 || f.kept == nil {
			break
		}
		if u := f.kept(address); u != nil {
			kept = append(kept, u)
		}
	}
	twins := map[string]bool{}
	for _, pair := range fitting(old, kept) {
		twins[pair.old.address] = true
	}
	return twins
}
