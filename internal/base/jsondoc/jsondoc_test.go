package jsondoc

import "testing"

// Stamps are hashes of this form, so any change to it would make users' output look edited.
func TestCanonical(t *testing.T) {
	for given, want := range map[string]string{
		`{"b": [], "a": {}}`:                  "{\n  \"a\": {},\n  \"b\": []\n}\n",
		`[1.50, 123456789012345678901234567]`: "[\n  1.50,\n  123456789012345678901234567\n]\n",
		`"<&> \u00e9 \u0001 \t \" \/"`:        `"<&> é \u0001 \t \" /"` + "\n",
		`[[null, true]]`:                      "[\n  [\n    null,\n    true\n  ]\n]\n",
	} {
		if got := string(FromValid([]byte(given)).Canonical()); got != want {
			t.Errorf("%s: got %q, want %q", given, got, want)
		}
	}
}
