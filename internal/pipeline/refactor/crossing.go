package refactor

import (
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// Crossing is a resource or a module call that seems to have gone to another stack, which no moved block can say.
type Crossing struct {
	FromStack string `json:"fromStack"`
	From      string `json:"from"`
	ToStack   string `json:"toStack"`
	To        string `json:"to"`
	// Imports has one for each instance.
	Imports []Import `json:"imports"`

	// Named says that their names speak for it too, not only their arguments.
	Named bool `json:"-"`
}

// Import has no id if the state has none that may be shown.
type Import struct {
	To string `json:"to"`
	ID string `json:"id,omitempty"`
}

// Neighbour is another stack. Its functions are called only if it declares something of a type that is gone.
type Neighbour struct {
	Name string
	// Declared is sorted.
	Declared []string
	Document func() *jsondoc.Node
	// Protects reports whether either of the two stacks has something protected at an address.
	Protects func(address string) bool
	// State is false if it cannot be read.
	State func() (state.Snapshot, bool)
}

// InState returns, with nothing matched, what a state holds and a stack no longer accounts for. It takes no plan.
func InState(name string, snapshot state.Snapshot, declared []string, doc *jsondoc.Node) (f Findings) {
	accounted := endsOf(doc, "from", grammar.Moved, grammar.Removed)
	for _, address := range declared {
		accounted[address] = true
	}
	f.old = unitsOf(name, instancesOf(snapshot), func(c change) string {
		if top := addr.TopOf(c.address); !accounted[top] {
			return top
		}
		return ""
	})
	return f
}

// Holder returns what reports whether a state has anything of the resource or module call that an address belongs to.
func Holder(snapshot state.Snapshot) func(address string) bool {
	tops := map[string]bool{}
	for _, c := range instancesOf(snapshot) {
		tops[addr.TopOf(c.address)] = true
	}
	return func(address string) bool { return tops[addr.TopOf(address)] }
}

// Crossings compares what fits nothing in its own stack with what others declare and do not have yet.
func (f Findings) Crossings(neighbours []Neighbour) (crossings []Crossing) {
	old := samplesOf(f.old)
	var fresh []*unit
	var namesakes []pair
	for _, n := range neighbours {
		fresh = append(fresh, n.arrivals(old)...)
		namesakes = append(namesakes, n.namesakes(old)...)
	}
	o := match(old, fresh, nil, noGraphs)
	for _, rivals := range o.ambiguous {
		if len(rivals.old) == 1 { // any of them would have it destroyed, and the user has the last word
			o.pairs = append(o.pairs, pair{rivals.old[0], rivals.fresh[0]})
		}
	}
	crossed := map[string]bool{}
	for _, pair := range slices.Concat(namesakes, o.pairs) {
		from, to := pair.old, pair.fresh
		if crossed[addr.TopOf(from.address)] {
			continue
		}
		crossed[from.address] = true
		sameName, _ := compareIdentity(from, to)
		c := Crossing{
			FromStack: from.stack,
			From:      from.address,
			ToStack:   to.stack,
			To:        to.address,
			Named:     sameName || commonEnding(from.words, to.words) > 0,
		}
		for _, held := range from.whole.instances {
			c.Imports = append(c.Imports, Import{to.address + held.address[len(from.address):], held.id})
		}
		crossings = append(crossings, c)
	}
	return crossings
}

// namesakes pairs what is protected with what is new at its address. The arguments do not count: they may have been edited on the way.
func (n Neighbour) namesakes(old []*unit) (pairs []pair) {
	for _, gone := range old {
		if _, isDeclared := slices.BinarySearch(n.Declared, gone.address); !isDeclared || !n.Protects(gone.address) {
			continue
		}
		if snapshot, known := n.State(); known && !Holder(snapshot)(gone.address) {
			pairs = append(pairs, pair{gone, newUnit(n.Name, gone.address)})
		}
	}
	return pairs
}

// arrivals knows only the literals of what a stack declares, and of a module call only its name.
func (n Neighbour) arrivals(old []*unit) (units []*unit) {
	isGone := map[string]bool{}
	for _, u := range old {
		isGone[u.kind] = true
	}
	bodies := sync.OnceValue(func() map[string]*jsondoc.Node { return DeclaredIn(n.Document()) })
	var declared []*unit
	for _, address := range n.Declared {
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
	fits := map[*unit]bool{}
	for _, pair := range fitting(old, declared) {
		if gone, u := pair.old, pair.fresh; u.kind != grammar.Module || commonEnding(gone.words, u.words) > 0 {
			fits[u] = true
		}
	}
	units = slices.DeleteFunc(declared, func(u *unit) bool { return !fits[u] })
	if len(units) == 0 {
		return nil
	}
	snapshot, known := n.State()
	holds := Holder(snapshot)
	reached := endsOf(n.Document(), "to", grammar.Moved)
	return slices.DeleteFunc(units, func(u *unit) bool { return !known || holds(u.address) || reached[u.address] })
}

// Blocks returns what to add to the stack that it leaves, and to the one that it goes to.
func (c Crossing) Blocks() (removed, imports string) {
	removed = "removed {\n  from = " + addr.ConfigOf(c.From) + "\n  lifecycle {\n    destroy = false\n  }\n}\n"
	for _, i := range c.Imports {
		id := expr.String(i.ID).Source()
		if i.ID == "" {
			id += " # the state has none to show; see how the provider imports this type"
		}
		imports += "import {\n  to = " + i.To + "\n  id = " + id + "\n}\n"
	}
	return removed, imports
}
