package cdktf

import (
	"fmt"
	"slices"
	"strings"
)

// fold makes a block that repeats one above it refer to that, since providers spell recursion out to some depth.
func fold(members []*Member) {
	// What counts as a repeat is decided on the whole tree, before any of it changes.
	repeats := map[**Member]*Member{}
	var visit func(members, ancestors []*Member)
	visit = func(members, ancestors []*Member) {
		for i, m := range members {
			o := m.Value.Innermost()
			if o == nil {
				continue
			}
			alike := func(above *Member) bool { return above.Key == m.Key && outline(above.Value.Innermost()) == outline(o) }
			if j := slices.IndexFunc(ancestors, alike); j >= 0 {
				repeats[&members[i]] = ancestors[j]
				drop(m)
			} else {
				visit(o.Members, append(ancestors, m))
			}
		}
	}
	visit(members, nil)
	for slot, ancestor := range repeats {
		*slot = ancestor
	}
}

// drop marks the objects in a member as no longer reached.
func drop(m *Member) {
	if o := m.Value.Innermost(); o != nil {
		o.dropped = true
		for _, inner := range o.Members {
			drop(inner)
		}
	}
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
