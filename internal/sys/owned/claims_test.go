package owned

import "testing"

func TestStandingOf(t *testing.T) {
	for name, c := range map[string]struct {
		held    string
		claimed []string
		want    Standing
	}{
		"nothing there":            {Nothing, nil, Ours},
		"as written":               {"new", []string{"old", "new"}, Ours},
		"our link":                 {linkPrefix + "a", []string{linkPrefix + "a"}, Ours},
		"edited":                   {"other text", []string{"old"}, Edited},
		"never written":            {"text", nil, Foreign},
		"a link in a file's way":   {linkPrefix + "a", []string{"old"}, Foreign},
		"a folder that was ours":   {AFolder, []string{AFolder}, Foreign},
		"a socket in a file's way": {other, []string{"old"}, Foreign},
	} {
		if got := StandingOf(c.held, c.claimed); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
