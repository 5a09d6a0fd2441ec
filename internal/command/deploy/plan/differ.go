package plan

import (
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Difference is something that two plans of one stack do not do alike. It holds no value.
type Difference struct {
	Address string
	// Action is the second plan's, and Otherwise the first's. Either is empty if that plan leaves it alone.
	Action, Otherwise ResourceAction
	// Arguments are those that the second plan gives other values, or for which it replaces the resource.
	Arguments []string
	// MayBeDrift says that the two plans did not find the same.
	MayBeDrift bool
}

// Invoke is the ResourceAction of an action block.
const Invoke ResourceAction = "invoke"

// Differences compares two plans, which may have other providers. Known is as for Describe.
func Differences(first, second *engine.Plan, known secret.Values) (all []Difference) {
	hide := newDescriber(known, first, second).hide
	ofFirst, ofSecond := changesIn(first), changesIn(second)
	for _, address := range sorted.Keys(ofFirst, ofSecond) {
		d, differs := differenceOf(ofFirst[address], ofSecond[address])
		if !differs {
			continue
		}
		d.Address = hide(address)
		for i, argument := range d.Arguments {
			d.Arguments[i] = hide(argument)
		}
		all = append(all, d)
	}
	return all
}

// changesIn has outputs and invocations as if they were resources.
func changesIn(p *engine.Plan) map[string]engine.ResourceChange {
	changes := map[string]engine.ResourceChange{}
	for _, c := range p.Resources {
		if c.Deposed != "" {
			c.Address += " (deposed " + c.Deposed + ")"
		}
		if c.IsManaged() {
			changes[c.Address] = c
		}
	}
	for name, c := range p.Outputs {
		changes[grammar.AddressOf(grammar.Output, name)] = engine.ResourceChange{Change: c}
	}
	for _, action := range p.Invoked {
		changes[action.Address] = engine.ResourceChange{Change: engine.Change{Actions: tfjson.Actions{tfjson.Action(Invoke)}}}
	}
	return changes
}

func differenceOf(first, second engine.ResourceChange) (_ Difference, differs bool) {
	was, is := resourceOf(first), resourceOf(second)
	if was.Action == "" && is.Action == "" {
		return Difference{}, false
	}
	d := Difference{Action: is.Action, Otherwise: was.Action}
	isAlike := was.story() == is.story() && slices.Equal(was.steps, is.steps)
	found := pair{before(first.Change), before(second.Change)}
	planned := pair{after(first.Change), after(second.Change)}
	d.MayBeDrift = len(found.shared().differing(nil, pair{})) > 0
	switch {
	case is.Action == Replace && !isAlike:
		for _, path := range second.Change.Forcing {
			d.Arguments = append(d.Arguments, speltWithin(path, planned[1]))
		}
	case is.Action == Update:
		d.Arguments = planned.differing(nil, found)
	case isAlike && is.Action != Delete:
		d.Arguments = planned.shared().differing(nil, pair{})
	}
	differs = !isAlike || len(d.Arguments) > 0
	if is.Action == Update && len(d.Arguments) == 0 {
		d.Arguments = respelt(found[1], planned[1])
	}
	d.Arguments = slices.DeleteFunc(sorted.Set(d.Arguments), func(path string) bool { return path == "" })
	return d, differs
}

// respelt names the attributes that change, if only from null to nothing, or in whether they are secret.
func respelt(old, now side) []string {
	return slices.DeleteFunc(now.value.Keys(), func(key string) bool {
		was, is := old.at(key), now.at(key)
		return string(was.value.Compact()) == string(is.value.Compact()) && was.marks.IsTrue() == is.marks.IsTrue()
	})
}

// pair is one value in the two plans.
type pair [2]side

func (p pair) at(key string) pair { return pair{p[0].at(key), p[1].at(key)} }

// shared leaves out the attributes that only one provider's schema has.
func (p pair) shared() pair {
	if !p[0].value.Is(jsondoc.Object) || !p[1].value.Is(jsondoc.Object) {
		return p
	}
	both := pair{{value: jsondoc.NewObject(), marks: p[0].marks}, {value: jsondoc.NewObject(), marks: p[1].marks}}
	for key, value := range p[0].value.Members() {
		if other := p[1].value.Get(key); other != nil {
			both[0].value.Add(key, value)
			both[1].value.Add(key, other)
		}
	}
	return both
}

// differing returns the paths at which the two differ. What each plan leaves as it has found it is only another form of the same.
func (p pair) differing(path []string, found pair) (paths []string) {
	first, second := p[0], p[1]
	staysInBoth := !first.hasUnknown() && first.admits(found[0]) && !second.hasUnknown() && second.admits(found[1])
	isNewlyComputed := first.isEmpty() && second.value == unknown
	if first.admits(second) || first.isEmpty() && second.isEmpty() || staysInBoth || isNewlyComputed {
		return nil
	}
	keys := keysOfBoth(first, second)
	if len(keys) == 0 || first.marks.IsTrue() || second.marks.IsTrue() {
		return []string{spelt(path)}
	}
	for _, key := range keys {
		paths = append(paths, p.at(key).differing(append(slices.Clip(path), key), found.at(key))...)
	}
	return paths
}

// isEmpty holds for null, and for what providers take in its place as they change their SDK.
func (s side) isEmpty() bool { return s.isNull() || s.isCollection() && len(s.keys()) == 0 }

// speltWithin stops where a path leads into a secret, whose keys are part of it.
func speltWithin(path []any, value side) string {
	var keys []string
	for _, step := range path {
		if value.marks.IsTrue() {
			break
		}
		keys = append(keys, fmt.Sprint(step))
		value = value.at(fmt.Sprint(step))
	}
	return spelt(keys)
}

// SchemaUpgrade says that a provider stores a type of resource in a newer form, which its older releases cannot read.
type SchemaUpgrade struct {
	Provider addr.Provider
	Type     string
	From, To int
}

// SchemaUpgrades returns those that the second plan's providers make.
func SchemaUpgrades(first, second *engine.Plan) (all []SchemaUpgrade) {
	versions := map[string]int{}
	first.Prior.Values.Root.Each(func(_ string, r engine.HeldResource) {
		if r.IsManaged() {
			versions[r.Provider+" "+r.Type] = r.Schema
		}
	})
	second.Prior.Values.Root.Each(func(_ string, r engine.HeldResource) {
		from, isHeld := versions[r.Provider+" "+r.Type]
		provider, _ := addr.ParseProvider(r.Provider) // the engine has written it
		upgrade := SchemaUpgrade{Provider: provider, Type: r.Type, From: from, To: r.Schema}
		if isHeld && r.IsManaged() && r.Schema > from && !slices.Contains(all, upgrade) {
			all = append(all, upgrade)
		}
	})
	return all
}
