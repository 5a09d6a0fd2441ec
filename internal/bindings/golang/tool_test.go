package golang

import (
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
)

func TestToolVersion(t *testing.T) {
	const tool = "tool M/cmd/tfsynth\nrequire M v0.2.0\n"
	for text, want := range map[string]string{
		"require M v0.2.0": "",
		tool:               "v0.2.0",
		tool + "replace M => example.com/fork v0.4.0":        "v0.4.0",
		tool + "replace M v0.1.0 => example.com/fork v0.4.0": "v0.2.0",
		tool + "replace M => ../clone":                       "",
	} {
		mod, err := modfile.Parse("go.mod", []byte(strings.ReplaceAll(text, "M", LibraryModule)), nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := toolVersion(mod); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
