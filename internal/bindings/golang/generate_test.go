package golang

import (
	"bytes"
	"encoding/json"
	"go/format"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/schema"
)

// literalSchema holds JSON by KIND/NAME.
type literalSchema map[string]string

func (s literalSchema) Names(kind string) (names []string) {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if name, ok := strings.CutPrefix(key, kind+"/"); ok {
			names = append(names, name)
		}
	}
	return names
}

func (s literalSchema) Block(kind, name string) (b *schema.Block, err error) {
	return b, json.Unmarshal([]byte(s[kind+"/"+name]), &b)
}

func (s literalSchema) Function(name string) (f *schema.Function, err error) {
	return f, json.Unmarshal([]byte(s["function/"+name]), &f)
}

const hostileText = "a */ ``b'' \r\nfunc init() { panic(1) }\n\n# Heading\n\n  - list\n\ufeff\u202e\x00"

var hostile, _ = json.Marshal(hostileText + strings.Repeat(" +build ignore", 30) + "\n//go:build ignore")

var awkward = literalSchema{
	"provider/":       `{"attributes": {"token": {"type": "string", "required": true, "sensitive": true}}}`,
	"data/x_thing":    `{}`,
	"ephemeral/x_key": `{"deprecated": true}`,
	"function/new": `{"description": ` + string(hostile) + `, "deprecation_message": "x", "return_type": ["object", {"a": "number"}],
		"parameters": [{"name": "type", "type": "dynamic"}], "variadic_parameter": {"name": "type", "type": "string"}}`,
	"resource/x_thing_test": `{"description": ` + string(hostile) + `,
		"attributes": {
			"a_b": {"type": "string", "optional": true, "deprecated": true, "description": ` + string(hostile) + `},
			"a__b": {"type": "string", "optional": true},
			"1st": {"type": "bool", "optional": true}, "名": {"type": "bool", "computed": true},
			"element": {"type": "dynamic", "optional": true}, "override": {"type": ["list", ["set", "number"]], "optional": true},
			"format": {"type": "string", "computed": true}, "read_byte": {"type": "string", "computed": true},
			"q\"` + "`" + `": {"type": ["tuple", ["string"]], "optional": true},
			"secret_wo": {"type": "string", "optional": true, "write_only": true},
			"args": {"optional": true, "nested_type": {"nesting_mode": "map",
				"attributes": {"on": {"type": "bool", "required": true}, "out": {"type": "string", "computed": true}}}}},
		"block_types": {
			"resource": {"nesting_mode": "single", "block": {"block_types": {"same": {"nesting_mode": "set", "block": {}}}}},
			"secret": {"nesting_mode": "group", "block": {"block_types": {"same": {"nesting_mode": "set", "block": {}}}}},
			"secret_ref": {"nesting_mode": "list", "max_items": 1, "block": {}},
			"labelled": {"nesting_mode": "map", "block": {}}}}`,
}

const awkwardProgram = `package main

import (
	"fmt"
	"strings"

	x "example.com/p/type_"
	thing "example.com/p/type_/x_thing_test"
	"github.com/tfsynth/tfsynth/tf"
)

func main() {
	app := tf.NewApp()
	s := app.Stack("s")
	s.SetBackend(tf.LocalBackend{})
	r := thing.New(s, "r", thing.Args{
		AB: "1", AB_: "2", X1st: tf.True, Q: 1, SecretWo: "w",
		ElementAttr: []any{1}, OverrideAttr: []tf.Set[tf.Number]{tf.SetOf(tf.Num(1))},
		Args: map[string]thing.ArgsBlock{"k": {On: tf.False}}, Labelled: map[string]thing.Labelled{"l": {}}, SecretRef: &thing.SecretRef{},
		Resource: &thing.ResourceBlock{Same: []thing.ResourceBlockSame{{}}}, Secret: &thing.Secret{Same: []thing.SecretSame{{}}},
	})
	tf.Output(s, "o", []any{r.Args().At("k").Out(), r.Format(), r.X(), x.New_(1, "a", "b").A()})
	stacks, err := app.Synth()
	fmt.Print(err, strings.Join(strings.Fields(string(stacks[0].JSON)), ""))
}
`

func TestAwkwardSchemaGivesCleanCode(t *testing.T) {
	s := testenv.New(t, "terraform")
	s.GoModule("example.com/p")
	p := Provider{Name: "type", Source: "acme/x", Version: "1.0.0"}
	for folder, pkg := range p.Packages(awkward) {
		source, err := p.Generate(awkward, pkg)
		s.Must(err)
		if formatted, err := format.Source(source); err != nil || !bytes.Equal(formatted, source) {
			t.Errorf("%s is not gofmt-clean (%v):\n%s", folder, err, source)
		}
		if strings.HasSuffix(folder, "_test") != bytes.Contains(source, []byte("\n\t// Deprecated: ")) {
			t.Errorf("%s has the wrong deprecations:\n%s", folder, source)
		}
		s.Write(folder+"/"+FileName, string(source))
	}
	s.Write("main.go", awkwardProgram)
	s.Run("go", "vet", "./...")
	want, err := os.ReadFile("testdata/awkward.golden")
	if got := s.Run("go", "run", "."); got != strings.TrimSpace(string(want)) {
		t.Errorf("got (%v):\n%s", err, got)
	}
}
