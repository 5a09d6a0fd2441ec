package project

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/tfsynth/tfsynth/internal/sys/release"
)

func parse(t *testing.T, text string) *Project {
	t.Helper()
	p, err := Parse("/p", []byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return p
}

var providerShapes = map[string]string{
	`"acme/widget@~> 1.2"`:       "widget acme/widget ~> 1.2",
	`"widget@~> 1.2"`:            "widget hashicorp/widget ~> 1.2",
	`"acme/widget"`:              "widget acme/widget ",
	`"widget"`:                   "widget hashicorp/widget ",
	`"widget@*"`:                 "widget hashicorp/widget ",
	`"AcmeCorp/widget@ ~>1.2.3"`: "widget acmecorp/widget ~>1.2.3",
	`"widget@ 1.2.3"`:            "widget hashicorp/widget 1.2.3",
	`"widget@~>1"`:               "widget hashicorp/widget ~>1",
	`"widget@~> 0"`:              "widget hashicorp/widget ~> 0",
	`"widget@2.0.0-beta"`:        "widget hashicorp/widget 2.0.0-beta",
	`"registry.opentofu.org/acme/widget@1.2.0"`:                                     "widget registry.opentofu.org/acme/widget 1.2.0",
	`"acme/widget~>1.2.0"`:                                                          "widget acme/widget ~>1.2.0",
	`{"name": "w", "source": "acme/widget"}`:                                        "w acme/widget ",
	`{"name": "widget", "source": "widget", "namespace": "acme", "version": "1.0"}`: "widget acme/widget 1.0",
}

var moduleShapes = map[string]string{
	`"acme/net/widget@~> 1.2"`:                                               "net acme/net/widget ~> 1.2",
	`"acme/net/widget//modules/sub@1.2.0"`:                                   "sub acme/net/widget//modules/sub 1.2.0",
	`"./mods/net"`:                                                           "net ./mods/net ",
	`"git@example.test:acme/net.git"`:                                        "net git@example.test:acme/net.git ",
	`"tfr:///acme/net/widget?version=1.2.0"`:                                 "net acme/net/widget 1.2.0",
	`{"name": "n", "source": "acme/net/widget", "version": "~> 1"}`:          "n acme/net/widget ~> 1",
	`{"name": "n", "source": "git::https://example.test/r//sub?ref=feat/x"}`: "n git::https://example.test/r//sub?ref=feat/x ",
}

func TestEveryShapeInUse(t *testing.T) {
	for entry, want := range providerShapes {
		p := parse(t, `{"terraformProviders": [`+entry+`]}`).Providers[0]
		if got := fmt.Sprint(p.Name, " ", p.Address, " ", p.Constraint); got != want {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
	for entry, want := range moduleShapes {
		m := parse(t, `{"terraformModules": [`+entry+`]}`).Modules[0]
		if got := m.Name + " " + m.Source + " " + m.Version; got != want {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
	p := parse(t, `{"//": "a", "//": "b", "language": "python", "sendCrashReports": false, "projectId": "x", "targetVersions": {},
		"languageOptions": {}, "packageManager": "npm", "context": {"a": {"n": 1.50, "z": null}}, "terraformModules": null, "ouptut": "x"}`)
	if got := string(p.Context.Compact()); got != `{"a":{"n":1.50,"z":null}}` {
		t.Errorf("context is %s", got)
	}
	if len(p.Warnings) != 1 || p.Warnings[0].Error() != "cdktf.json:2: unknown key \"ouptut\" is ignored\n  fix: did you mean \"output\"?" {
		t.Errorf("warnings: %v", p.Warnings)
	}
}

func TestErrorsNameTheLineAndCause(t *testing.T) {
	const misspelt = "cdktf.json:2: unknown key \"polcy\" in pinning\n  fix: did you mean \"policy\"?"
	for text, want := range map[string]string{
		"{\n\"terraformProviders\": [\n\"random@^1.2\"]}":   `cdktf.json:3: "^1.2" is not a valid version constraint: Terraform has no "^"`,
		"{\"pinning\": {\n\"policy\": \"loose\"}}":          `cdktf.json:2: pinning.policy: unknown policy "loose"`,
		"{\"pinning\": {\n\"polcy\": \"floor\"}}":           misspelt,
		`{"pinning": {"stacks": {"a": {"platforms": []}}}}`: `unknown key "platforms" in pinning.stacks.a`,
		`{"pinning": {"platforms": ["linux/amd64"]}}`:       "is not a platform",
		`{"app": 3}`: "app must be a string, not a number",
		`{"terraformProviders": ["a/x@1", "b/x@1"]}`:             `provider "x" is already declared`,
		`{"terraformProviders": [{"name": "x", "versio": "1"}]}`: `did you mean "version"?`,
		`{"terraformModules": ["acme/net"]}`:                     "is not a module source",
		"{\n\"app\": \"a\"\n\"output\": \"b\"}":                  "cdktf.json:3: invalid JSON",
		"{\"app\": \"a\",\n\"app\": \"b\"}":                      `cdktf.json:2: duplicate key "app", first on line 1`,
		"{\n<<<<<<< HEAD\n\"app\": \"a\"\n=======\n>>>>>>> x\n}": "cdktf.json:2: holds merge-conflict markers",
		"```json\n{}\n```":                                       "remove the Markdown fence",
		"{“app”: “a”}":                                           "typographic quotes",
		"{\"app\": \"caf\xe9\"}":                                 "cdktf.json:1: is not valid UTF-8",
		" \n":                                                    "is empty",
		"[]":                                                     "holds an array, not a JSON object",
		strings.Repeat("[", 1e6):                                 "nests deeper than the limit",
	} {
		if _, err := Parse("/p", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "{\n\"app\": \"né\",\n\"terraformProviders\": [\"random@~> 3.1\"],\n\"pinning\": {\"policy\": \"floor\"}\n}"
	little := []byte{0xff, 0xfe}
	big := []byte{0xfe, 0xff}
	for _, unit := range utf16.Encode([]rune(clean)) {
		little = append(little, byte(unit), byte(unit>>8))
		big = append(big, byte(unit>>8), byte(unit))
	}
	want := parse(t, clean)
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16LE": string(little), "UTF-16BE": string(big),
		"comments":        strings.Replace(clean, "{", "{ /* [[[ */ // \"a", 1) + " // end",
		"trailing commas": strings.NewReplacer(`"]`, `",]`, "}\n}", "},\n}").Replace(clean),
		"spaces and case": strings.NewReplacer(`"floor"`, `" Floor "`, "random@~> 3.1", " random @ ~> 3.1 ").Replace(clean),
	} {
		got := parse(t, text)
		if got.App != want.App || !reflect.DeepEqual(got.Pinning, want.Pinning) || fmt.Sprint(got.Providers) != fmt.Sprint(want.Providers) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if _, err := Parse("/p", bytes.TrimPrefix(little, []byte{0xff, 0xfe})); err == nil || !strings.Contains(err.Error(), "UTF-16") {
		t.Errorf("UTF-16 without a mark: %v", err)
	}
}

func TestPrecedence(t *testing.T) {
	p := parse(t, `{"pinning": {"policy": "floor", "providers": {"a": "constraint", "b": "constraint"}, "stacks": {
		"lib-*": {"moduleMode": true, "versions": "file", "providers": {"a": "floor"}},
		"*-x": {"policy": "exact", "versions": "none"}}}}`)
	for _, c := range [][3]string{
		{"web", "c", "pinning.policy"}, {"web", "a", "pinning.providers.a"}, {"lib-y", "b", "pinning.providers.b"},
		{"lib-x", "b", "pinning.stacks.*-x.policy"}, {"lib-x", "a", "pinning.stacks.lib-*.providers.a"},
	} {
		if got := p.Pinning.For(c[0]).ProviderRule(c[1]).Key; got != c[2] {
			t.Errorf("stack %s, provider %s: decided by %s, want %s", c[0], c[1], got, c[2])
		}
	}
	if s := p.Pinning.For("lib-x"); !s.ModuleMode() || s.Versions() != None || s.ModuleRule("m").Policy != "exact" {
		t.Errorf("lib-x: %+v", s)
	}
}

func FuzzEntries(f *testing.F) {
	for _, shapes := range []map[string]string{providerShapes, moduleShapes} {
		for entry := range shapes {
			f.Add(strings.Trim(entry, `"`))
		}
	}
	f.Fuzz(func(t *testing.T, entry string) {
		if p, err := ParseProvider(entry); err == nil {
			again, err := ParseProvider(p.Source + "@" + p.Constraint.String())
			if err != nil || again.Address != p.Address || again.Constraint.String() != p.Constraint.String() {
				t.Fatalf("%q reads as %v, and then as %v (%v)", entry, p, again, err)
			}
		}
		if m, err := ParseModule(entry); err == nil && m.IsRegistry() {
			again, err := longForm{source: m.Source, version: m.Version}.module()
			if err != nil || again.Address() != m.Address() || again.Version != m.Version {
				t.Fatalf("%q reads as %v, and then as %v (%v)", entry, m, again, err)
			}
		}
	})
}

func TestAProjectForAnotherVersionIsRefusedBeforeAllElse(t *testing.T) {
	for constraint, want := range map[string]string{
		`"` + release.Version + `"`: "",
		`">= 0.1, < 99"`:            "",
		`null`:                      "",
		`"~> 99.1"`:                 "cdktf.json:1: this project needs tfsynth ~> 99.1, and this is " + release.Version,
		`"< 0.1"`:                   "needs tfsynth < 0.1",
		`"^0.3.0"`:                  `"~> ` + release.Version,
		`""`:                        "is not a version constraint",
		`0.3`:                       "tfsynthVersion must be a string",
	} {
		_, err := Parse("/p", []byte(`{"pinning": {"ofTheFuture": 1}, "tfsynthVersion": `+constraint+`}`))
		said := fmt.Sprint(err)
		if !strings.Contains(said, want) || strings.Contains(said, "ofTheFuture") != (want == "") {
			t.Errorf("%s: got %s", constraint, said)
		}
	}
}

func TestAFolderInsideAProjectNeedsItsVersion(t *testing.T) {
	for text, refuses := range map[string]bool{
		`{"tfsynthVersion": "< 0.1"}`:           true,
		`{"tfsynthVersion": "> 0.1", "app": 1}`: false,
		`{`:                                     false,
	} {
		dir := t.TempDir()
		err := errors.Join(os.Mkdir(filepath.Join(dir, "module"), 0o777), os.WriteFile(filepath.Join(dir, FileName), []byte(text), 0o666))
		if err != nil {
			t.Fatal(err)
		}
		if err := CheckVersion(filepath.Join(dir, "module")); (err != nil) != refuses {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
