package refactor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Crossing is a resource or a module call that seems to have gone to another stack, which no moved block can say.
type Crossing struct {
	FromStack string `json:"fromStack"`
	From      string `json:"from"`
	ToStack   string `json:"toStack"`
	To        string `json:"to"`
	// Imports has one for each instance, unless there is a Doubt. That says why To is only a guess.
	Imports []Import `json:"imports"`
	Doubt   string   `json:"doubt,omitempty"`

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

// Holder returns what reports whether a state has an instance, or anything of a resource or a top-level module call without its keys.
func Holder(snapshot state.Snapshot) func(address string) bool {
	held := map[string]bool{}
	for _, c := range instancesOf(snapshot) {
		held[c.address] = true
		held[addr.TopOf(c.resource)] = true
		held[addr.ConfigOf(c.resource)] = true
	}
	return func(address string) bool { return held[address] }
}

// lead is a pair that may be one resource in two stacks.
type lead struct {
	pair
	isByName bool
	doubt    string
	// isAlone says that nothing else that has left fits as well, so that the doubt is only about where it has gone.
	isAlone bool
}

const severalFit = "several fit equally"

// Crossings compares what fits nothing in its own stack, which has some protection, with what others declare and do not have yet.
func (f Findings) Crossings(own Protection, neighbours []Neighbour) (crossings []Crossing) {
	if len(f.old) == 0 {
		return nil
	}
	old := samplesOf(f.old)
	withResources := slices.Concat(old, samplesOf(resourcesInCalls(f.old)))
	var fresh []*unit
	var namesakes []lead
	byName := map[string]Neighbour{}
	for _, n := range neighbours {
		byName[n.Name] = n
		fresh = append(fresh, n.arrivals(old, own)...)
		namesakes = append(namesakes, n.namesakes(withResources, own)...)
	}
	protects := func(u *unit) bool { return byName[u.stack].Protection().Covers(u.address) }
	position := map[string]int{}
	for _, l := range slices.Concat(leadsIn(match(old, fresh, nil, noGraphs), protects), doubtingRivals(namesakes)) {
		isProtected := own.Covers(l.old.address) || protects(l.fresh)
		at, isKnown := position[addr.TopOf(l.old.address)]
		if !isKnown {
			at, isKnown = position[l.old.address]
		}
		switch {
		case isKnown:
			crossings[at].IsProtected = crossings[at].IsProtected || isProtected
		case isProtected || l.isAlone || l.doubt == "":
			if _, isReadable := byName[l.fresh.stack].State(); !isReadable {
				l.doubt = "the state of that stack cannot be read, so it may have its own"
			}
			position[l.old.address] = len(crossings)
			crossings = append(crossings, l.crossing(isProtected))
		}
	}
	return crossings
}

// leadsIn prefers a protected one among rivals. Any of them would have the old one destroyed, and the user has the last word.
func leadsIn(o outcome, protects func(*unit) bool) (leads []lead) {
	for _, pair := range o.pairs {
		leads = append(leads, lead{pair: pair})
	}
	for _, rivals := range o.ambiguous {
		fresh := rivals.fresh[max(0, slices.IndexFunc(rivals.fresh, protects))]
		doubt := severalFit + namesOfRivals(rivals.fresh)
		for _, old := range rivals.old {
			leads = append(leads, lead{pair: pair{old, fresh}, doubt: doubt, isAlone: len(rivals.old) == 1})
		}
	}
	return leads
}

// namesOfRivals is "" for one alone.
func namesOfRivals(fresh []*unit) string {
	const most = 4
	if len(fresh) < 2 {
		return ""
	}
	var names []string
	for _, u := range fresh {
		names = append(names, u.address+" in stack "+u.stack)
	}
	return ": " + strings.Join(diag.Some(sorted.Set(names), most), ", ")
}

// doubtingRivals marks the leads that have an end in common with another.
func doubtingRivals(leads []lead) []lead {
	type end struct{ stack, address string }
	count := map[end]int{}
	for _, l := range leads {
		count[end{l.old.stack, l.old.address}]++
		count[end{l.fresh.stack, l.fresh.address}]++
	}
	for i, l := range leads {
		if count[end{l.old.stack, l.old.address}] > 1 || count[end{l.fresh.stack, l.fresh.address}] > 1 {
			leads[i].doubt = severalFit
		}
	}
	return leads
}

func (l lead) crossing(isProtected bool) Crossing {
	c := Crossing{
		FromStack:   l.old.stack,
		From:        l.old.address,
		ToStack:     l.fresh.stack,
		To:          l.fresh.address,
		Imports:     []Import{},
		Doubt:       l.doubt,
		IsProtected: isProtected,
		IsByName:    l.isByName,
	}
	if l.doubt == "" {
		for _, held := range l.old.whole.instances {
			c.Imports = append(c.Imports, Import{c.To + held.address[len(c.From):], held.id})
		}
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

// String says how sure it is.
func (c Crossing) String() string {
	if c.Doubt == "" {
		return fmt.Sprintf("%s has probably moved from stack %s to stack %s", c.From, c.FromStack, c.ToStack)
	}
	return fmt.Sprintf("%s may have moved from stack %s to stack %s, but %s", c.From, c.FromStack, c.ToStack, c.Doubt)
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
