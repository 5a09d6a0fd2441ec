package state

import "slices"

// LastPlaces has the place that each group of a stack's workspaces was last used in.
type LastPlaces map[Group]Place

// AllAt is for a stack that is wholly in one place.
func AllAt(p Place) LastPlaces { return LastPlaces{Default: p, Named: p} }

// Clues is all that is known of where a stack's state has been.
type Clues struct {
	// Initialised is the folder's backend, if something other than tfsynth initialised it last.
	Initialised Place
	// Used is what our own runs recorded.
	Used LastPlaces
	// Declared is the backend before synth changed it, which counts until a run has recorded more.
	Declared Place
	// Likely are places that nothing points to, but that the stack's state may have been left in.
	Likely []Place
}

// EarlierPlace is one, other than the present one, that a group of workspaces was in.
type EarlierPlace struct {
	Place Place
	Group Group
	// Doubtful says that it may only be an old copy. That is so if the present place holds state too.
	Doubtful bool
}

// EarlierPlaces returns where state may have been left, for a stack whose backend is now in another place.
// MayHold rules out the places that are known to be empty.
func (c Clues) EarlierPlaces(now Place, mayHold func(Place, Group) bool) []EarlierPlace {
	var places []EarlierPlace
	for _, group := range Groups {
		add := func(p Place, doubtful bool) {
			known := slices.ContainsFunc(places, func(o EarlierPlace) bool { return o.Group == group && o.Place.Keeps(p, group) })
			if !p.IsZero() && !p.Keeps(now, group) && !known && mayHold(p, group) {
				places = append(places, EarlierPlace{Place: p, Group: group, Doubtful: doubtful})
			}
		}
		add(c.Initialised, false)
		// Whoever initialised the folder since may have moved the state then.
		overtaken := !c.Initialised.IsZero()
		earlier := c.Used[group]
		if c.Used == nil {
			earlier = c.Declared
		}
		if earlier.Type == Local || !overtaken || c.Initialised.Keeps(now, group) {
			add(earlier, overtaken)
		}
		for _, p := range c.Likely {
			add(p, true)
		}
	}
	return places
}
