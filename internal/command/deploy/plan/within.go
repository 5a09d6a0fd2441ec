package plan

import (
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Beyond describes what a plan does that a reviewed one did not show, and is empty if it stays within that.
// It may do less, and give any value where the reviewed one had none yet. Known is as for Describe.
func Beyond(reviewed, now *engine.Plan, known secret.Values) []string {
	d := newDescriber(known, reviewed, now)
	shown := map[[2]string]engine.ResourceChange{}
	for _, c := range reviewed.Resources {
		shown[[2]string{c.Address, c.Deposed}] = c
	}
	for _, c := range now.Resources {
		if r := resourceOf(c); r.Action != "" && c.IsManaged() {
			d.resourceBeyond(shown[[2]string{c.Address, c.Deposed}], c)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now.Outputs)) {
		c := now.Outputs[name]
		expected := before(c)
		if planned, wasShown := reviewed.Outputs[name]; wasShown {
			expected = after(planned)
		}
		if !c.Actions.NoOp() && !expected.admits(after(c)) {
			d.add("! %s %s: another value than was reviewed", grammar.Output, name)
			d.compareOutput(name, expected, after(c))
		}
	}
	for _, action := range now.Invoked {
		if !slices.Contains(reviewed.Invoked, action) {
			d.add("! %s: invoke, which was not reviewed", action.Address)
		}
	}
	return d.lines
}

func (d *describer) resourceBeyond(reviewed, now engine.ResourceChange) {
	was, is := resourceOf(reviewed), resourceOf(now)
	address := d.hide(now.Address)
	// An unknown value counts as a changed one, so once it is known there may be less to do.
	doesLess := was.Action == Replace && is.Action == Update || now.Change.Actions.NoOp()
	isSameObject := is.From == was.From && (!is.Imported || was.Imported && *now.Change.Importing == *reviewed.Change.Importing)
	switch {
	case was.Action == "":
		d.add("%s %s: %s, which was not reviewed", signOf(is.Action), address, d.hide(is.story()))
		d.compareChange(is, now.Change)
	case !isSameObject || !doesLess && !slices.Equal(was.steps, is.steps):
		d.add("%s %s: %s, where the review had %s", signOf(is.Action), address, d.hide(is.story()), d.hide(was.story()))
		d.compareChange(is, now.Change)
	case is.Action != Delete:
		d.valuesBeyond(address, after(reviewed.Change), now.Change, doesLess)
	}
}

// valuesBeyond takes an attribute that stays as it is for reviewed, if the object that the review had replaced stays too.
func (d *describer) valuesBeyond(address string, expected side, now engine.Change, mayStay bool) {
	old, planned := before(now), after(now)
	hasTitle := false
	for _, key := range sorted.Set(expected.keys(), planned.keys()) {
		if expected.at(key).admits(planned.at(key)) || mayStay && old.at(key).admits(planned.at(key)) {
			continue
		}
		if !hasTitle {
			d.add("! %s: other values than were reviewed", address)
			hasTitle = true
		}
		d.compareMember(nil, key, expected, planned)
	}
}
