package grammar

import (
	"fmt"
	"strings"
	"testing"
)

func TestTextAt(t *testing.T) {
	for want, paths := range map[Text][]string{
		Template: {
			"resource t n a", "resource t n block provider", "resource t n lifecycle precondition", "resource t depends_on",
			"resource t n provisioner p command", "resource t n connection type", "resource t n when", "check c assert condition",
			"variable v validation", "output o value", "module m provider", "module m description", "module m deprecated",
			"locals depends_on", "import id",
		},
		Literal: {
			"variable v default", "variable v default key", "variable v deprecated", "output o description", "output o deprecated",
			"variable v type", "output o type", "module m source", "terraform", "terraform encryption method", "// key",
		},
		Bare: {
			"resource t n provider", "resource t n depends_on", "resource t n lifecycle ignore_changes", "check c data t n provider",
			"resource t n provisioner p when", "removed provisioner p on_failure",
			"module m providers", "import to", "moved from",
		},
	} {
		for _, path := range paths {
			if got := TextAt(strings.Fields(path)); got != want {
				t.Errorf("%s is read as %d, want %d", path, got, want)
			}
		}
	}
}

func TestProviderOf(t *testing.T) {
	for _, c := range []struct{ typeName, argument, want string }{
		{typeName: "google_sql_user", want: "google"},
		{typeName: "google_sql_user", argument: "google-beta.eu", want: "google-beta"},
		{typeName: "external", want: "external"},
	} {
		if got := ProviderOf(c.typeName, c.argument); got != c.want {
			t.Errorf("%+v uses %s", c, got)
		}
	}
}

func TestReferenceOf(t *testing.T) {
	for text, want := range map[string]string{
		"var.a.b":         "variable  a [b]",
		"local.a":         "locals  a []",
		"module.m.o":      "module  m [o]",
		"x_y.n.id":        "resource x_y n [id]",
		"data.x_y.n.id":   "data x_y n [id]",
		"ephemeral.x_y.n": "ephemeral x_y n []",
		"action.x_y.n":    "action x_y n []",
		"each.value.a":    "  value [a]",
		"data.x_y":        "   []",
		"x_y":             "   []",
	} {
		r := ReferenceOf(strings.Split(text, "."))
		if got := fmt.Sprintf("%s %s %s %v", r.Kind, r.Type, r.Name, r.Rest); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
		if r.Kind != "" && AddressOf(r.Kind, strings.Fields(r.Type+" "+r.Name)...) != r.Address() {
			t.Errorf("%s: the block has another address than %s", text, r.Address())
		}
	}
}
