package project

import "testing"

func TestAnEntryFollowsARename(t *testing.T) {
	roster := Roster{Names: []string{"site", "dev-api"}, Former: map[string][]string{"site": {"dev-web", "web"}}}
	for _, c := range []struct {
		pattern          string
		matches, dropped bool
	}{
		{"site", true, false}, {"dev-web", true, false}, {"*-web", true, false}, {"*", true, false},
		{"!dev-web", false, false}, {"!site", false, true}, {"dev-*", false, true}, {"dev-api", false, false},
	} {
		p := &Project{Includes: []Include{{Stacks: c.pattern}}}
		matches := roster.Matches(c.pattern, "site")
		dropped := len(p.Dropped(roster, "dev-web", "site")) > 0
		if matches != c.matches || dropped != c.dropped {
			t.Errorf("%s matches: %t, is dropped: %t", c.pattern, matches, dropped)
		}
	}
	restated := &Project{Includes: []Include{{Stacks: "dev-*"}, {Stacks: "site"}}}
	if dropped := restated.Dropped(roster, "dev-web", "site"); len(dropped) > 0 {
		t.Errorf("beside an entry for the new name, %v is dropped", dropped)
	}
}
