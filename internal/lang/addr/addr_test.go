package addr

import "testing"

func TestParseProvider(t *testing.T) {
	for source, want := range map[string]string{
		"aws":                       "hashicorp/aws",
		"HashiCorp/AWS":             "hashicorp/aws",
		"registry.opentofu.org/a/b": "a/b",
		"Example.com:8443/a/b":      "example.com:8443/a/b",
		"":                          "",
		"a/b/c/d":                   "",
		"-/aws":                     "",
		"a b":                       "",
	} {
		p, err := ParseProvider(source)
		if (err != nil) != (want == "") || err == nil && p.Short().String() != want {
			t.Errorf("%q: got %s, %v", source, p, err)
		}
	}
}

func TestParseModule(t *testing.T) {
	for source, want := range map[string]Module{
		"./a/b/c":                       {Source: "./a/b/c"},
		"github.com/a/b/c":              {Source: "github.com/a/b/c"},
		"a/b/c//sub":                    {Source: "a/b/c//sub", Package: "a/b/c", Subdir: "sub"},
		"example.com/a/b/c":             {Source: "example.com/a/b/c", Host: "example.com", Package: "a/b/c"},
		"tfr:///a/b/c?version=1.0.0+x":  {Source: "a/b/c", Package: "a/b/c", Pin: "1.0.0+x"},
		"tfr:///a/b":                    {},
		"tfr:///a/b/c?version=1&ref=up": {},
	} {
		if got, err := ParseModule(source); got != want || (err != nil) != (want == Module{}) {
			t.Errorf("%q: got %+v, %v", source, got, err)
		}
	}
}
