package stack

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

func plain(text string) *Stack {
	return &Stack{Name: "web", Kind: Plain, Label: "web.tf.json", Doc: jsondoc.FromValid([]byte(text))}
}

func TestNormalize(t *testing.T) {
	for _, c := range []struct{ given, want string }{
		{given: `{"resource": [{"t": [{"a": [{}]}]}, {"t": {"b": {}}}]}`, want: `{"resource":{"t":{"a":{},"b":{}}}}`},
		{given: `{"resource": {"//": "c", "t": {}}, "output": {"o": null}}`, want: `{}`},
		{given: `{"locals": [{"a": 1}, {"b": 2}]}`, want: `{"locals":{"a":1,"b":2}}`},
		{given: `{"provider": [{"p": {}}, {"p": {"alias": "b"}}]}`, want: `{"provider":{"p":[{},{"alias":"b"}]}}`},
		{
			given: `{"terraform": [{"required_version": "> 1"}, {"required_version": "< 2"}]}`,
			want:  `{"terraform":{"required_version":"> 1, < 2"}}`,
		},
		{
			given: `{"terraform": {"required_providers": [{"p": "1.0"}], "cloud": null}}`,
			want:  `{"terraform":{"required_providers":{"p":{"version":"1.0"}}}}`,
		},
		{
			given: `{"resource": {"t": {"a": {"provisioner": {"z": {}, "a": {}}}}}}`,
			want:  `{"resource":{"t":{"a":{"provisioner":[{"z":{}},{"a":{}}]}}}}`,
		},
		{given: `{"resource": {"t": [{"a": {}}, {"a": {}}]}}`, want: "web.tf.json: resource.t.a is given twice"},
		{given: `{"locals": [{"a": 1}, {"a": 2}]}`, want: "web.tf.json: locals.a is given twice"},
		{given: `{"module": {"m": "x"}}`, want: "web.tf.json: module.m must be an object, not a string"},
	} {
		s := plain(c.given)
		err := s.Normalize()
		got := string(s.Doc.Compact())
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s\ngot  %s\nwant %s", c.given, got, c.want)
		}
	}
}

func TestProvidersInUse(t *testing.T) {
	for given, want := range map[string]string{
		`{"resource": {"aws_vpc": {"a": {}}, "terraform_data": {"a": {}}}}`:      "aws",
		`{"data": {"google_x": {"a": {"provider": "google-beta.eu"}}}}`:          "google-beta",
		`{"check": {"c": {"data": {"http": {"a": {}}}}}}`:                        "http",
		`{"locals": {"a": "${ provider::time::f(provider::undeclared::g()) }"}}`: "time",
		`{"locals": {"a": "provider::time::f() $${provider::time::f()} ${1}"}}`:  "",
	} {
		s := plain(given)
		s.CompleteProviders(func(name string) string { return map[string]string{"time": "hashicorp/time"}[name] })
		if got := strings.Join(s.Required().Keys(), " "); got != want {
			t.Errorf("%s: got %q, want %q", given, got, want)
		}
	}
}

func TestToModule(t *testing.T) {
	for given, c := range map[string]struct{ want, said string }{
		`{"terraform": {"backend": {"s3": {}}}}`: {`{}`, "drops the s3 backend"},
		`{"provider": {"p": [{"region": "x"}, {"alias": "b"}]}, "terraform": {"required_providers": {"p": {}}}}`: {
			`{"terraform":{"required_providers":{"p":{"configuration_aliases":["p.b"]}}}}`, "drops the settings of provider p (region)",
		},
		`{"locals": {"a": "assets/id/H/f", "b": "x/assets/id/H/f"}}`: {
			`{"locals":{"a":"${path.module}/assets/id/H/f","b":"x/assets/id/H/f"}}`,
			"",
		},
		`{"locals": {"a": "${file(\"my key.pem\")}"}}`: {`{"locals":{"a":"${file(\"${path.module}/my key.pem\")}"}}`, ""},
		`{"locals": {"a": "${file(local.b)}", "b": "my key.pem"}}`: {
			`{"locals":{"a":"${file(\"${path.module}/${local.b}\")}","b":"my key.pem"}}`,
			"",
		},
		`{"import": [{}]}`: {`{"import":[{}]}`, "a module cannot have an import block"},
	} {
		s := plain(given)
		s.AddFiles([]File{{Name: "assets/id/H/f"}, {Name: "my key.pem"}})
		var said string
		report := func(d *diag.Diagnostic) { said += d.Message }
		for _, d := range diag.Flatten(s.ToModule("/project", report)) {
			report(d)
		}
		if got := string(s.Doc.Compact()); got != c.want || !strings.Contains(said, c.said) || c.said == "" && said != "" {
			t.Errorf("%s\ngot %s, saying %q", given, got, said)
		}
	}
}

func TestEditableSharesNothingThatMayChange(t *testing.T) {
	s := plain(`{"terraform": {"a": 1}}`)
	s.Files = []File{{Name: "b"}, {Name: "c"}}[:1]
	s.Manifest.Dependencies = []string{"net"}
	copied := s.Editable("terraform")
	copied.Doc.Get("terraform").Delete("a")
	copied.Doc.Ensure("locals")
	copied.AddFiles([]File{{Name: "a"}})
	copied.Manifest.Dependencies[0] = "other"
	doc := string(s.Doc.Compact())
	if doc != `{"terraform":{"a":1}}` || s.Files[0].Name != "b" || !slices.Equal(s.Manifest.Dependencies, []string{"net"}) {
		t.Errorf("the original is now %s, %v, %v", s.Doc.Compact(), s.Files, s.Manifest.Dependencies)
	}
}
