package state

// Sightings has, by Location.Key, the lineage of each state that held something when it was last read, and "" for an empty one.
type Sightings map[string]string

// Note records a state as it is now, and reports whether that is news.
func (s Sightings) Note(l Location, now Snapshot) bool {
	lineage := ""
	if !now.Empty() {
		lineage = now.Lineage()
	}
	if before, seen := s[l.Key()]; l.Key() == "" || seen && before == lineage {
		return false
	}
	s[l.Key()] = lineage
	return true
}

// Held reports whether a state held something when it was last read.
func (s Sightings) Held(l Location) bool { return s[l.Key()] != "" }

// SeenEmpty reports whether a state is known to have held nothing then.
func (s Sightings) SeenEmpty(l Location) bool {
	lineage, seen := s[l.Key()]
	return seen && lineage == ""
}

// Vanished tells a state that is gone from one that was destroyed, which keeps its lineage.
func (s Sightings) Vanished(l Location, now Snapshot) bool {
	return s.Held(l) && now.Empty() && now.lineage != s[l.Key()]
}
