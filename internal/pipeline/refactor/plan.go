package refactor

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// Plan is one of the engine's, with what it was made from.
type Plan struct {
	*engine.Plan
	Stack string
	// State says which provider configuration each resource was made with. It may be empty.
	State    state.Snapshot
	Document func() *jsondoc.Node
	// Partial says that it may leave resources out, because it was narrowed or has failed.
	Partial bool
}

// InPlan compares what a plan destroys with what it creates. Those of the given moves that are about it come first in the result.
func InPlan(p Plan, given []Move) (f Findings, err error) {
	doc := sync.OnceValue(p.Document)
	isCalled := func(address string) bool {
		return doc().Get(grammar.Module, strings.TrimPrefix(address, grammar.Module+".")) != nil
	}
	declared := p.declarations()
	c := p.changes(declared, isCalled)
	if p.Partial {
		f.leftOut = p.leftOut(c, declared)
	}
	if f.Moves, err = c.takeGiven(p.Stack, given, f.leftOut.held); err != nil {
		return Findings{}, err
	}
	f.Rekeyed = rekeyedIn(p.Stack, c)
	f.kept = keptAsDeclared(p.Stack, slices.Concat(c.kept, f.leftOut.held), declared)
	staying := map[string]bool{}
	for _, kept := range slices.Concat(c.kept, c.unkeyed) {
		staying[kept.resource] = true
		staying[addr.TopOf(kept.address)] = true
	}
	both := sync.OnceValue(func() graphs { return graphs{before: graphBefore(p), after: graphOf(doc())} })
	callOf := func(c change) string {
		if top := addr.TopOf(c.address); c.module != "" && !staying[top] {
			return top
		}
		return ""
	}
	goneCalls := slices.DeleteFunc(unitsOf(p.Stack, c.destroyed, callOf), func(u *unit) bool { return isCalled(u.address) })
	calls := match(goneCalls, unitsOf(p.Stack, c.created, callOf), f.Moves, both)
	f.add(calls)
	// What is in any other module call is matched resource by resource.
	settled := calls.addresses()
	openResourceOf := func(c change) string {
		if settled[addr.TopOf(c.address)] || staying[c.resource] {
			return ""
		}
		return c.resource
	}
	resources := match(unitsOf(p.Stack, c.destroyed, openResourceOf), unitsOf(p.Stack, c.created, openResourceOf), f.Moves, both)
	emptied := map[string]bool{}
	for _, pair := range resources.pairs {
		emptied[addr.TopOf(pair.old.address)] = true
	}
	f.old = slices.DeleteFunc(f.old, func(call *unit) bool { return emptied[call.address] })
	f.add(resources)
	f.Rekeyed = append(f.Rekeyed, renamedAndRekeyed(resources.old, resources.fresh)...)
	return f, nil
}

// takeGiven returns the moves that lead from something which is held to something which is created, and takes both out.
func (c *changes) takeGiven(stack string, given []Move, unplanned []change) (moves []Move, err error) {
	for _, m := range given {
		isFrom := func(c change) bool { return addr.Within(c.address, m.From) }
		isTo := func(c change) bool { return addr.Within(c.address, m.To) }
		held := slices.Concat(c.destroyed, c.unkeyed, c.kept, unplanned)
		if !slices.ContainsFunc(held, isFrom) || !slices.ContainsFunc(c.created, isTo) {
			continue
		}
		if err := checkProviders(m, held, c.created); err != nil {
			return nil, err
		}
		m.Stack = stack
		moves = append(moves, m)
		c.destroyed = slices.DeleteFunc(c.destroyed, isFrom)
		c.unkeyed = slices.DeleteFunc(c.unkeyed, isFrom)
		c.created = slices.DeleteFunc(c.created, isTo)
		c.releaseSiblings(homeOf(m.From), homeOf(m.To))
	}
	return moves, nil
}

// releaseSiblings has the rest of a module's instance matched, once the user has said that a part of it is in another now.
func (c *changes) releaseSiblings(from, to string) {
	c.unkeyed = slices.DeleteFunc(c.unkeyed, func(sibling change) bool {
		isReleased := from != "" && from != to && sibling.module == from
		if isReleased {
			c.destroyed = append(c.destroyed, sibling)
		}
		return isReleased
	})
}

// checkProviders refuses a move after which an object would be looked for in another account or region.
func checkProviders(m Move, held, created []change) error {
	before := map[string]string{}
	for _, old := range held {
		if addr.Within(old.address, m.From) {
			before[old.address[len(m.From):]] = old.provider
		}
	}
	for _, fresh := range created {
		if addr.Within(fresh.address, m.To) && providersDiffer(before[fresh.address[len(m.To):]], fresh.provider) {
			return diag.Errorf("", "%s cannot become %s, which has another provider configuration", m.From, m.To).
				WithFix("if both reach the same object, first change the provider at the old address and apply that")
		}
	}
	return nil
}

// leftOut is what a partial plan says nothing about.
type leftOut struct {
	held []change
	// orphans are held but not declared, and newcomers the other way round. Both are resources.
	orphans, newcomers []string
}

func (p Plan) leftOut(c changes, declared map[string]declaration) (l leftOut) {
	planned, inState := map[string]bool{}, map[string]bool{}
	for _, c := range slices.Concat(c.destroyed, c.unkeyed, c.kept) {
		planned[c.address] = true
	}
	p.Prior.Values.Root.Each(func(module string, r engine.HeldResource) {
		if !r.IsManaged() {
			return
		}
		config := addr.ConfigOf(r.Address)
		inState[config] = true
		if planned[r.Address] {
			return
		}
		held := newChange(module, r.Resource)
		held.after = r.Values
		l.held = append(l.held, held)
		if !declared[config].exists {
			l.orphans = append(l.orphans, config)
		}
	})
	for address := range declared {
		if !inState[address] {
			l.newcomers = append(l.newcomers, address)
		}
	}
	return l
}

// keptAsDeclared returns what gives a resource that stays as a plan would show it if it were new, or nil.
func keptAsDeclared(stack string, staying []change, declared map[string]declaration) func(address string) *unit {
	first := sync.OnceValue(func() map[string]change {
		byAddress := map[string]change{}
		for _, kept := range slices.Backward(staying) {
			byAddress[addr.ConfigOf(kept.address)] = kept
		}
		return byAddress
	})
	return func(address string) *unit {
		kept, stays := first()[address]
		if !stays || !declared[address].exists {
			return nil
		}
		kept.values = jsondoc.NewObject()
		for name, value := range jsondoc.FromValid(kept.after).Members() {
			if declared[address].arguments[name] != nil {
				kept.values.Add(name, value)
			}
		}
		kept.provider = declared[address].provider
		u := newUnit(stack, address)
		u.addInstance(firstKey, kept.instance)
		return u
	}
}

// unitsOf gathers instances under the address that owner gives them, and leaves out those for which it gives none.
func unitsOf(stack string, changes []change, owner func(change) string) (units []*unit) {
	byAddress := map[string]*unit{}
	for _, c := range changes {
		address := owner(c)
		if address == "" {
			continue
		}
		u := byAddress[address]
		if u == nil {
			u = newUnit(stack, address)
			byAddress[address] = u
			units = append(units, u)
		}
		part := c.address[len(address):]
		u.keyless = part == ""
		u.addInstance(cmp.Or(part, firstKey), c.instance)
	}
	return units
}

// firstKey also stands for no key, since a count that is added or dropped leads from one to the other.
const firstKey = "[0]"

func graphBefore(p Plan) *graph {
	g := newGraph(true)
	p.Prior.Values.Root.Each(func(_ string, held engine.HeldResource) {
		for _, needed := range held.DependsOn {
			g.add(addr.TopOf(held.Address), addr.TopOf(needed))
		}
	})
	return g
}
