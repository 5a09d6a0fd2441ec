package textfile

import "testing"

func TestAPathInJSONKeepsItsOwnQuotes(t *testing.T) {
	for path, want := range map[string]string{"/a b": "/a b", `C:\a`: `C:\\a`, `/the "a"`: `/the \"a\"`} {
		if got := InJSON(path); got != want {
			t.Errorf("%s: got %s", path, got)
		}
	}
}
