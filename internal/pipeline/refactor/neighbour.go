package refactor

import (
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Neighbour is another stack. Its functions are called only if something is gone, and State only if that may have come here.
type Neighbour struct {
	Name     string
	Config   *summary.Module
	Document func() *jsondoc.Node
	// Protection has what it protects, or did.
	Protection func() Protection
	// State is empty if it cannot be read, and then isKnown is false.
	State func() (snapshot state.Snapshot, isKnown bool)
}

// arrivals knows only the literals of what a stack declares, and of a module call only its name.
func (n Neighbour) arrivals(old []*unit, own Protection) (units []*unit) {
	isGone := map[string]bool{}
	for _, u := range old {
		isGone[u.kind] = true
	}
	bodies := sync.OnceValue(func() map[string]*jsondoc.Node { return DeclaredIn(n.Document()) })
	var declared []*unit
	for _, address := range n.Config.Declared() {
		kind, _, _ := strings.Cut(address, ".") // a large stack has too many to parse
		if !isGone[kind] {
			continue
		}
		u := newUnit(n.Name, address)
		literals := jsondoc.NewObject()
		for key, value := range bodies()[address].Members() {
			isLiteral := value.Kind < jsondoc.Array && !grammar.HasTemplate(value.Text)
			if kind != grammar.Module && isLiteral && !slices.Contains(grammar.Of(grammar.Resource).Meta, key) {
				literals.Add(key, value)
			}
		}
		u.addInstance(firstKey, instance{address: address, values: literals})
		declared = append(declared, u)
	}
	fits, isProtected := map[*unit]bool{}, map[*unit]bool{}
	for _, pair := range fitting(old, declared) {
		if gone, u := pair.old, pair.fresh; u.kind != grammar.Module || commonEnding(gone.words, u.words) > 0 {
			fits[u] = true
			isProtected[u] = isProtected[u] || own.Covers(gone.address) || n.Protection().Covers(u.address)
		}
	}
	units = slices.DeleteFunc(declared, func(u *unit) bool { return !fits[u] })
	if len(units) == 0 {
		return nil
	}
	snapshot, isKnown := n.State()
	holds := Holder(snapshot)
	return slices.DeleteFunc(units, func(u *unit) bool {
		return !isKnown && !isProtected[u] || holds(u.address) || n.Config.Moves.Reach(u.address)
	})
}

// namesakes pairs what is gone with what is new under its type and name, in any module, if either is protected.
// The arguments do not count, since they may have been edited on the way.
func (n Neighbour) namesakes(old []*unit, own Protection) (leads []lead) {
	theirs := n.Protection()
	if own.IsEmpty() && theirs.IsEmpty() {
		return nil
	}
	protected := map[string][]string{}
	for _, address := range theirs.resources {
		protected[nameOf(address)] = append(protected[nameOf(address)], address)
	}
	holds := sync.OnceValue(func() func(string) bool {
		snapshot, _ := n.State()
		return Holder(snapshot)
	})
	for _, gone := range old {
		name := nameOf(gone.address)
		wasProtected := own.Covers(gone.address)
		for _, address := range sorted.Set(protected[name], []string{name}) {
			isDeclared := n.Config.Declares(addr.TopOf(address)) && !n.Config.Moves.Reach(addr.TopOf(address))
			// Unrelated modules often have a resource of one name.
			isAcrossModules := gone.home != "" && address != name && address != addr.ConfigOf(gone.address)
			if !isDeclared || !wasProtected && (isAcrossModules || !theirs.Covers(address)) {
				continue
			}
			lacks := func(held instance) bool { return !holds()(address + held.address[len(gone.address):]) }
			l := lead{pair: pair{gone, newUnit(n.Name, address)}, isByName: true}
			if !holds()(address) {
				leads = append(leads, l)
			} else if wasProtected && slices.ContainsFunc(gone.whole.instances, lacks) {
				l.doubt = "that has one of this name already, with other keys"
				leads = append(leads, l)
			}
		}
	}
	return leads
}

// nameOf leaves out the modules that a resource is in.
func nameOf(address string) string { return addr.ResourceAt(address).InHome().String() }
