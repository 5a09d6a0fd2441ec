package overrides_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/overrides"
)

const stack = `{
	"provider": {"google": [{}, {"alias": "b"}]},
	"resource": {"pet": {"name": {"n": 123456789012345678901234567890, "keepers": {"a": "1", "ab": "2"},
		"list": [1, 2], "text": "x", "unset": null}}},
	"output": {"only": {"value": 1}},
	"terraform": {"required_providers": {"google": {"source": "google"}}}
}`

func entry(t testing.TB, path, value string) []overrides.Entry {
	t.Helper()
	p, err := overrides.ParsePath(path)
	if err != nil {
		t.Fatal(err)
	}
	return []overrides.Entry{{Path: p, Value: []byte(value), Where: "file:1"}}
}

func TestApply(t *testing.T) {
	const pet = "resource.pet.name"
	for _, c := range []struct{ path, value, at, want string }{
		{path: pet + `.keepers["a.b/c"]`, value: `"v"`, at: pet + ".keepers", want: `{"a":"1","a.b/c":"v","ab":"2"}`},
		{path: pet + `.keepers.a\.b`, value: `"v"`, at: pet + ".keepers", want: `{"a":"1","a.b":"v","ab":"2"}`},
		{path: pet + ".keepers.a*", value: `"v"`, at: pet + ".keepers", want: `{"a":"1","a*":"v","ab":"2"}`},
		{path: pet + ".keepers.:a", value: `"v"`, at: pet + ".keepers", want: `{":a":"v","a":"1","ab":"2"}`},
		{path: pet + ".keepers", value: `{"a":null,"c":">= 1"}`, at: pet + ".keepers", want: `{"ab":"2","c":">= 1"}`},
		{path: pet + ".ports.80", value: `true`, at: pet + ".ports", want: `{"80":true}`},
		{path: pet + ".ports.-1", value: `true`, at: pet + ".ports", want: `{"-1":true}`},
		{path: pet + ".unset.0", value: `true`, at: pet + ".unset", want: `{"0":true}`},
		{path: pet + ".list", value: `[3,null]`, at: pet + ".list", want: `[3,null]`},
		{path: pet + ".list.1", value: `1.50`, at: pet + ".list", want: `[1,1.50]`},
		{path: pet + ".list[0]", value: `null`, at: pet + ".list", want: `[2]`},
		{path: pet + ".text", value: `{"a":{"b":null}}`, at: pet + ".text", want: `{"a":{}}`},
		{path: pet + ".text", value: `null`, at: pet + ".n", want: `123456789012345678901234567890`},
		{path: "provider.google[1].region", value: `"eu"`, at: "provider.google", want: `[{},{"alias":"b","region":"eu"}]`},
		{path: "resource.other.new", value: `{}`, at: "resource.other", want: `{"new":{}}`},
		{path: "resource", value: `{"pet":{"name":{"text":"y"}}}`, at: pet + ".text", want: `"y"`},
		{path: pet, value: `null`, at: "resource", want: `null`},
		{path: "output.only", value: `null`, at: "output", want: `null`},
		{path: "locals.a.b", value: `1`, at: "locals", want: `{"a":{"b":1}}`},
		{path: "moved", value: `[{"from":"a.b","to":"a.c"}]`, at: "moved", want: `[{"from":"a.b","to":"a.c"}]`},
		{path: "terraform.backend.s3.bucket", value: `"b"`, at: "terraform.backend", want: `{"s3":{"bucket":"b"}}`},
		{path: "terraform.required_version", value: `">= 1"`, at: "terraform.required_version", want: `">= 1"`},
		{
			path:  "terraform.required_providers.google.version",
			value: `null`,
			at:    "terraform.required_providers",
			want:  `{"google":{"source":"google"}}`,
		},
	} {
		result, misses, err := overrides.Apply([]byte(stack), entry(t, c.path, c.value))
		if err != nil || misses[0] != nil {
			t.Errorf("%s: error %v, misses %v", c.path, err, misses)
			continue
		}
		if got := jsondoc.FromValid(result).Get(strings.Split(c.at, ".")...).Compact(); string(got) != c.want {
			t.Errorf("%s = %s: %s is %s, want %s", c.path, c.value, c.at, got, c.want)
		}
	}
}

func TestMissesChangeNothing(t *testing.T) {
	for _, c := range []struct{ path, value, nearest string }{
		{path: "resource.pet.nmae.text", value: `1`, nearest: "resource.pet.name"},
		{path: "resource.pets.name.text", value: `1`, nearest: "resource.pet"},
		{path: "resource.pet.nmae", value: `null`, nearest: "resource.pet.name"},
		{path: "resource.pet.name.txet", value: `null`, nearest: "resource.pet.name.text"},
		{path: "provider.gogle[0].region", value: `1`, nearest: "provider.google"},
		{path: "terraform.required_providers.gogle.version", value: `"1"`, nearest: "terraform.required_providers.google"},
	} {
		result, misses, err := overrides.Apply([]byte(stack), entry(t, c.path, c.value))
		if err != nil || misses[0] == nil {
			t.Fatalf("%s: error %v, misses %v", c.path, err, misses)
		}
		if nearest, _ := misses[0].Nearest(); nearest != c.nearest {
			t.Errorf("%s: nearest is %q, want %q", c.path, nearest, c.nearest)
		}
		if got, want := jsondoc.FromValid(result).Compact(), jsondoc.FromValid([]byte(stack)).Compact(); string(got) != string(want) {
			t.Errorf("%s changed the document to %s", c.path, got)
		}
	}
}

func TestErrors(t *testing.T) {
	for path, want := range map[string]string{
		"resource.pet.name.text.below":               "resource.pet.name.text is a string",
		"resource.pet.name.list[2]":                  "has 2 items",
		"resource.pet.name.list.-1":                  `is an array, so it has no key "-1"`,
		"resource.pet.name.list.#.x":                 `has no key "#"`,
		"resource.pet.name.keepers[0]":               "is not an array",
		"resource.pet.name.absent[0]":                "is not an array",
		"provider.google.region":                     "provider.google[0].region",
		"resources.pet.name.text":                    `did you mean "resource"?`,
		"terraform.required_provider.google.version": `did you mean "required_providers"?`,
		"terraform.required_providers.google.versio": `did you mean "version"?`,
	} {
		_, _, err := overrides.Apply([]byte(stack), entry(t, path, `1`))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "file:1: ") {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
	for _, path := range []string{
		"", "a..b", "a.", ".a", "a[", "a[x]", "a[-1]", `a["b]`, `a["b"`, "a[0]b", "a.[0]", strings.Repeat("a.", 300) + "a",
	} {
		if _, err := overrides.ParsePath(path); err == nil {
			t.Errorf("%q was accepted", path)
		}
	}
}

func TestTouches(t *testing.T) {
	for _, c := range []struct {
		path, value string
		want        bool
	}{
		{path: "a.b.c", value: `1`, want: true},
		{path: "a.b.d", value: `1`, want: false},
		{path: "a", value: `null`, want: true},
		{path: "a", value: `{"b":{"c":null}}`, want: true},
		{path: "a", value: `{"b":{"d":1}}`, want: false},
	} {
		if got := entry(t, c.path, c.value)[0].Touches("a", "b", "c"); got != c.want {
			t.Errorf("%s = %s: got %v", c.path, c.value, got)
		}
	}
}

func FuzzPath(f *testing.F) {
	for _, seed := range []string{"a.b", `a["b.c"][0]`, `a\.b\\`, `[""]`, `a\x`, "a[007]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := overrides.ParsePath(text)
		if err != nil || !utf8.ValidString(text) {
			return
		}
		again, err := overrides.ParsePath(path.String())
		if err != nil || !slices.Equal(path.Keys(), again.Keys()) || path.String() != again.String() {
			t.Fatalf("%q is spelled %q, which reads as %q (%v)", text, path, again, err)
		}
	})
}

func FuzzAnyKeyIsJustAKey(f *testing.F) {
	for _, seed := range []string{"", "*", "a?", "#", "@this", "a|b", ":", "-1", "0", "[x", "{y", "!z", `\`, `"`, "a.b", "é<", "\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, key string) {
		if !utf8.ValidString(key) || key == "aa" {
			return
		}
		body := []byte(`{"aa":1}`)
		for _, step := range []struct {
			value string
			want  map[string]any
		}{
			{`"new"`, map[string]any{"aa": 1.0, key: "new"}},
			{`"again"`, map[string]any{"aa": 1.0, key: "again"}},
			{`null`, map[string]any{"aa": 1.0}},
		} {
			var got map[string]any
			var err error
			entry := overrides.Entry{Path: overrides.PathOf(key), Value: []byte(step.value)}
			if body, err = overrides.ApplyToBlock(body, []overrides.Entry{entry}); err == nil {
				err = json.Unmarshal(body, &got)
			}
			if err != nil || !reflect.DeepEqual(got, step.want) || len(jsondoc.FromValid(body).Fields) != len(step.want) {
				t.Fatalf("key %q = %s gives %s (%v)", key, step.value, body, err)
			}
		}
	})
}

func ExampleApply() {
	path, _ := overrides.ParsePath(`resource.random_pet.name.keepers["app.example/name"]`)
	result, _, _ := overrides.Apply(
		[]byte(`{"resource": {"random_pet": {"name": {}}}}`),
		[]overrides.Entry{{Path: path, Value: []byte(`"shop"`)}})
	fmt.Println(string(result))
	// Output: {"resource":{"random_pet":{"name":{"keepers":{"app.example/name":"shop"}}}}}
}
