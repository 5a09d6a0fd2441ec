package cdktf

import (
	"fmt"
	"slices"
	"strings"
)

// fold makes a block that repeats one above it refer to that, since providers spell recursion out to some depth.
// It returns the objects that are no longer reached.
func fold(members []*Member) map[*Object]bool {
	// What counts as a repeat is decided on the whole tree, before any of it changes.
	type repeat struct {
		slot     **Member
		ancestor *Member
	}
	var repeats []repeat
	var visit func(members, ancestors []*Member)
	visit = func(members, ancestors []*Member) {
		for i, m := range members {
			o := m.Value.Innermost()
			if o == nil {
				continue
			}
			alike := func(above *Member) bool { return above.Key == m.Key && outline(above.Value.Innermost()) == outline(o) }
			if j := slices.IndexFunc(ancestors, alike); j >= 0 {
				repeats = append(repeats, repeat{&members[i], ancestors[j]})
			} else {
				visit(o.Members, append(ancestors, m))
			}
		}
	}
	visit(members, nil)

	dropped := map[*Object]bool{}
	var drop func(m *Member)
	drop = func(m *Member) {
		if o := m.Value.Innermost(); o != nil {
			dropped[o] = true
			for _, inner := range o.Members {
				drop(inner)
			}
		}
	}
	for _, r := range repeats {
		drop(*r.slot)
		*r.slot = r.ancestor
	}
	return dropped
}

// outline describes an object's members, and of those that are objects their members' names.
func outline(o *Object) string {
	var parts []string
	for _, m := range o.Members {
		part := m.Name + ":" + m.Value.Name()
		if inner := m.Value.Innermost(); inner != nil {
			var names []string
			for _, below := range inner.Members {
				names = append(names, below.Name)
			}
			slices.Sort(names)
			part = fmt.Sprint(m.Name, names, m.Value.Kind, inner.Sole)
		}
		parts = append(parts, part)
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}
