package refactor

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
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

	// IsProtected says that prevent_destroy is at either end, and IsByName that no argument speaks for it.
	IsProtected bool `json:"-"`
	IsByName    bool `json:"-"`
}

// Import has no id if the state has none that may be shown.
type Import struct {
	To string `json:"to"`
	ID string `json:"id,omitempty"`
}

// InState returns, with nothing matched, what a state holds and a stack no longer accounts for. It takes no plan.
// Dropped are resources, without keys, that are known to be gone from modules which the stack still calls.
func InState(name string, snapshot state.Snapshot, config *summary.Module, dropped []string) (f Findings) {
	held := instancesOf(snapshot)
	for i, c := range held {
		held[i].address = config.AfterMoves(c.address)
	}
	f.old = unitsOf(name, held, func(c change) string {
		if top := addr.TopOf(c.address); !config.AccountsFor(top) {
			return top
		}
		if len(dropped) > 0 && slices.Contains(dropped, addr.ConfigOf(c.address)) {
			return resourceOf(c.address)
		}
		return ""
	})
	return f
}

// Holder returns what reports whether a state has anything of a resource or of a top-level module call. It takes addresses without keys.
func Holder(snapshot state.Snapshot) func(address string) bool {
	held := map[string]bool{}
	for _, c := range instancesOf(snapshot) {
		held[addr.TopOf(c.resource)] = true
		held[addr.ConfigOf(c.resource)] = true
	}
	return func(address string) bool { return held[address] }
}

// Crossings compares what fits nothing in its own stack, which has some protection, with what others declare and do not have yet.
func (f Findings) Crossings(own Protection, neighbours []Neighbour) (crossings []Crossing) {
	if len(f.old) == 0 {
		return nil
	}
	old := samplesOf(f.old)
	withResources := slices.Concat(old, samplesOf(resourcesInCalls(f.old)))
	var fresh []*unit
	var namesakes []pair
	theirs := map[string]Protection{}
	for _, n := range neighbours {
		theirs[n.Name] = n.Protection()
		fresh = append(fresh, n.arrivals(old, own)...)
		namesakes = append(namesakes, n.namesakes(withResources, own)...)
	}
	fitting := possiblePairs(match(old, fresh, nil, noGraphs))
	position := map[string]int{}
	for i, pair := range slices.Concat(fitting, namesakes) {
		from, to := pair.old, pair.fresh
		at, isKnown := position[addr.TopOf(from.address)]
		if !isKnown {
			at, isKnown = position[from.address]
		}
		if !isKnown {
			at = len(crossings)
			position[from.address] = at
			crossings = append(crossings, crossingOf(from.whole, to))
			crossings[at].IsByName = i >= len(fitting)
		}
		if own.Covers(from.address) || theirs[to.stack].Covers(to.address) {
			crossings[at].IsProtected = true
		}
	}
	return crossings
}

// possiblePairs adds each rival for one unit: any of them would have it destroyed, and the user has the last word.
func possiblePairs(o outcome) []pair {
	pairs := o.pairs
	for _, rivals := range o.ambiguous {
		for _, fresh := range rivals.fresh {
			if len(rivals.old) == 1 {
				pairs = append(pairs, pair{rivals.old[0], fresh})
			}
		}
	}
	return pairs
}

func crossingOf(from, to *unit) Crossing {
	c := Crossing{FromStack: from.stack, From: from.address, ToStack: to.stack, To: to.address}
	for _, held := range from.instances {
		c.Imports = append(c.Imports, Import{to.address + held.address[len(from.address):], held.id})
	}
	return c
}

func resourcesInCalls(units []*unit) (resources []*unit) {
	for _, u := range units {
		if u.kind != grammar.Module {
			continue
		}
		inside := make([]change, len(u.instances))
		for i, held := range u.instances {
			inside[i].instance = held
		}
		resources = append(resources, unitsOf(u.stack, inside, func(c change) string { return resourceOf(c.address) })...)
	}
	return resources
}

// Blocks returns what to add to the stack that it leaves, and to the one that it goes to.
func (c Crossing) Blocks() (removed, imports string) {
	removed = "removed {\n  from = " + addr.ConfigOf(c.From) + "\n  lifecycle {\n    destroy = false\n  }\n}\n"
	for _, i := range c.Imports {
		id := expr.String(i.ID).Source()
		if i.ID == "" {
			id += " # shown only if the old stack is chosen too, and it is no secret; see how the provider imports this type"
		}
		imports += "import {\n  to = " + i.To + "\n  id = " + id + "\n}\n"
	}
	return removed, imports
}
