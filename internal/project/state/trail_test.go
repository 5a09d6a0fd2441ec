package state

import (
	"fmt"
	"testing"
)

func TestOrigins(t *testing.T) {
	s3 := func(key, prefix string) Place {
		return placeOf(fmt.Sprintf(`s3 {"bucket": "b", "key": %q, "workspace_key_prefix": %q}`, key, prefix))
	}
	now := s3("now", "")
	old := s3("old", "")
	file := placeOf(`local {"path": "full"}`)
	for _, c := range []struct {
		name  string
		clues Clues
		want  string
	}{
		{"nothing is known", Clues{}, ""},
		{"used here", Clues{Used: AllAt(now), Declared: old}, ""},
		{"used elsewhere", Clues{Used: AllAt(old)}, "old default; old *; "},
		{"only declared elsewhere", Clues{Declared: old}, "old default; old *; "},
		{"only the prefix changed", Clues{Used: AllAt(s3("now", "p"))}, "now *; "},
		{"someone initialised it elsewhere", Clues{Initialised: old, Used: AllAt(now)}, "old default; old *; "},
		{"someone may have moved it here", Clues{Initialised: now, Used: AllAt(old)}, "old default?; old *?; "},
		{"a default file", Clues{Likely: []Place{placeOf(`local {"path": "empty"}`), file}}, "out/stacks/web/full default?; "},
	} {
		got := ""
		mayHold := func(p Place, group Group) bool { return p.Type != Local || group == Default && !p.Moved(file) }
		for _, o := range c.clues.EarlierPlaces(now, mayHold) {
			got += fmt.Sprintf("%s%s %s", o.Place.Settings["key"], o.Place.Settings["path"], o.Group)
			if o.Doubtful {
				got += "?"
			}
			got += "; "
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestSnapshots(t *testing.T) {
	const pet = `{"mode": "managed", "type": "t", "name": "n", "provider": "%s", "instances": [{"attributes": {"id": "%s"}}]}`
	state := func(serial int, resources string) string {
		return fmt.Sprintf(`{"version": 4, "serial": %d, "outputs": {}, "resources": [%s]}`, serial, resources)
	}
	for text, want := range map[string]string{
		"":           "empty",
		state(1, ""): "empty",
		state(1, `{"mode": "data", "instances": [{}]}`):  "empty",
		state(1, fmt.Sprintf(pet, "p", "a")):             "equal",
		state(9, fmt.Sprintf(pet, "other", "a")):         "equal",
		state(1, fmt.Sprintf(pet, "p", "b")):             "other",
		`{"version": 4, "outputs": {"a": {"value": 1}}}`: "other",
		`{"serial": 1, "encrypted_data": "x"}`:           "unreadable",
		`{"version": 3, "modules": []}`:                  "unreadable",
		`{"version": 4, `:                                "unreadable",
		"<html>":                                         "unreadable",
	} {
		reference, _ := ParseSnapshot([]byte(state(1, fmt.Sprintf(pet, "p", "a"))))
		got := "other"
		switch s, err := ParseSnapshot([]byte(text)); {
		case err != nil:
			got = "unreadable"
		case s.Empty():
			got = "empty"
		case s.Equal(reference):
			got = "equal"
		}
		if got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}
