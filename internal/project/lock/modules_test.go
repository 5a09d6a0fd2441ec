package lock

import (
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/pinning"
)

func TestBehindFindsTheEntryThatWasWritten(t *testing.T) {
	entry := func(constraint, version string) Module {
		v, _ := pinning.ParseVersion(version)
		return Module{Source: "a/b/c", Constraint: constraint, Revision: Revision{Version: v}}
	}
	locked := Modules{
		"web/m":                      entry("~> 1.0", "1.5.0"),
		"web/m (constraint: >= 1.1)": entry(">= 1.1", "1.2.0"),
		"web/m (override: 2.0.0)":    entry("2.0.0", "2.0.0"),
		"web/other":                  entry("", "3.0.0"),
	}
	for written, want := range map[string]string{
		"1.5.0": "1.5.0", "~> 1.0": "1.5.0", ">= 1.1": "1.2.0", ">= 1.2.0": "1.2.0", "2.0.0": "2.0.0", "< 1.9": "1.5.0", "3.0.0": "",
	} {
		c, _ := pinning.Parse(pinning.Module, written)
		if got := locked.Behind("web/m", "a/b/c", c).String(); got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}

func TestADamagedModuleIsNamed(t *testing.T) {
	for want, m := range map[string]Module{
		`"web/m" needs a source`: {Source: "a/b/c"},
		"not a whole commit":     {Source: "git::x", Revision: Revision{Commit: "main&x=y"}},
		`"web/m.n" has "../x", which`: {
			Source:   "git::x",
			Revision: Revision{Commit: strings.Repeat("a", 40)},
			Inner:    Modules{"n": {Source: "y", Revision: Revision{Hash: "../x"}}},
		},
	} {
		if err := (Modules{"web/m": m}).check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
