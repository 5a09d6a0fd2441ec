package synth_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/schema"
)

func TestMain(m *testing.M) { testenv.MainWithBinary(m) }

// filler is a program that sets every field of each Args that it is given, by reflection.
const filler = `package main

import (
	"reflect"

	"github.com/tfsynth/tfsynth/tf"
	%s
)

func add[A tf.Args[R], R tf.Type](s tf.Scope, _ func(tf.Scope, string, A, ...tf.Option) R) {
	var args A
	fill(reflect.ValueOf(&args).Elem())
	tf.New[R](s, "it", args)
}

func fill(v reflect.Value) {
	switch t := v.Type(); {
	case t.Kind() == reflect.String || t.Kind() == reflect.Interface:
		v.Set(reflect.ValueOf("1"))
	case t == reflect.TypeFor[tf.Number]():
		v.Set(reflect.ValueOf(tf.Num(1)))
	case t == reflect.TypeFor[tf.Bool]():
		v.Set(reflect.ValueOf(tf.True))
	case t.Implements(reflect.TypeFor[tf.Reference]()):
		v.Field(0).Set(reflect.ValueOf(tf.Raw[tf.Expr]("var.unknown")))
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		fill(v.Elem())
	case t.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(t, 1, 1))
		fill(v.Index(0))
	case t.Kind() == reflect.Map:
		item := reflect.New(t.Elem()).Elem()
		fill(item)
		v.Set(reflect.MakeMap(t))
		v.SetMapIndex(reflect.ValueOf("key"), item)
	default:
		for i := 1; i < t.NumField(); i++ {
			fill(v.Field(i))
		}
	}
}

func main() {
	app := tf.NewApp()
	s := app.Stack("all")
	tf.Variable[tf.Expr](s, "unknown")
	%s
	app.Main()
}
`

// engineSchema is the engine's own answer, read without our cache.
type engineSchema struct {
	Resources map[string]struct{ Block schema.Block } `json:"resource_schemas"`
}

func (s engineSchema) Function(string) (*schema.Function, error) { return nil, nil }

func (s engineSchema) Block(_, name string) (*schema.Block, error) {
	return new(s.Resources[name].Block), nil
}

// structural matches the engine's complaints about shape, as opposed to a provider's about values.
var structural = regexp.MustCompile(`Unsupported (argument|block type)|Extraneous JSON|Incorrect (JSON|attribute) value type|` +
	`Invalid resource type|` +
	`Too many .* blocks|Duplicate .* block|unconfigurable attribute|Invalid or unknown key|Read-Only|but no definition was found`)

// checkEveryArgument generates all of a provider, sets every argument of some of its resources,
// checks them against the schema, and has the engine validate a sample.
func checkEveryArgument(t *testing.T, engine, provider, version string, most, validated int) {
	s := testenv.New(t, engine, provider+" "+version)
	s.GoModule("example.com/p")
	s.Write("cdktf.json", fmt.Sprintf(`{"app": "go run .", "terraformProviders": [%q]}`, provider))
	s.Run("tfsynth", "get", "--all")
	s.Write("probe/main.tf", fmt.Sprintf("provider %q {}", provider))
	s.Run(engine, "-chdir=probe", "init")
	var reply struct {
		Providers map[string]engineSchema `json:"provider_schemas"`
	}
	s.Must(json.Unmarshal([]byte(s.Run(engine, "-chdir=probe", "providers", "schema", "-json")), &reply))
	var truth engineSchema
	var types []string
	for _, truth = range reply.Providers {
		for name := range truth.Resources {
			types = append(types, name)
		}
	}
	slices.Sort(types)
	rand.New(rand.NewPCG(5, 5)).Shuffle(len(types), func(i, j int) { types[i], types[j] = types[j], types[i] })

	packages := []string{"./generated/..."}
	if most < len(types) {
		types, packages = types[:most], []string{"."}
	}
	var imports, calls string
	for _, name := range types {
		imports += fmt.Sprintf("%s \"example.com/p/generated/%s/%[1]s\"\n", name, provider)
		calls += fmt.Sprintf("add(s, %s.New)\n", name)
	}
	s.Write("main.go", fmt.Sprintf(filler, imports, calls))
	s.Run("go", append([]string{"vet"}, packages...)...)
	if unformatted := s.Run("gofmt", "-l", "generated"); unformatted != "" {
		t.Errorf("not gofmt-clean:\n%s", unformatted)
	}
	s.Run("tfsynth", "synth")

	document := []byte(s.Read("cdktf.out/stacks/all/cdk.tf.json"))
	findings, err := schema.Check(document, map[string]schema.Provider{provider: truth})
	s.Must(err)
	for _, f := range findings {
		// The filler gives one of each block, and a few need two.
		if !f.Deprecated && !regexp.MustCompile(`^requires [2-9] of`).MatchString(f.Message) {
			t.Errorf("%v: %s", f.Path, f.Message)
		}
	}
	doc := jsondoc.FromValid(document)
	for i, name := range types {
		block := truth.Resources[name].Block
		for argument, attribute := range block.Value().Attributes {
			if attribute.Settable() && doc.Get("resource", name, "it", argument) == nil && (argument != "id" || !attribute.Computed) {
				t.Errorf("%s.%s is not set", name, argument)
			}
		}
		if i >= validated {
			doc.Get("resource").Delete(name)
		}
	}
	s.Must(os.WriteFile(filepath.Join(s.Dir, "probe/main.tf.json"), doc.Canonical(), 0o666))
	out, _ := s.Command(engine, "-chdir=probe", "validate", "-json").Output() // providers refuse many of the values
	var result struct {
		Diagnostics []struct{ Summary, Detail, Address string }
	}
	s.Must(json.Unmarshal(out, &result))
	for _, d := range result.Diagnostics {
		if text := d.Summary + ": " + d.Detail; structural.MatchString(text) || strings.Contains(text, "init") && d.Address == "" {
			t.Errorf("%s: %s", d.Address, text)
		}
	}
	t.Logf("%s %s: %d resources checked, %d validated", provider, version, len(types), min(validated, len(types)))
}

func TestEveryArgument(t *testing.T) {
	for i, release := range []string{"google 7.33.0", "random 3.9.0", "local 2.6.1", "null 3.2.4", "tls 4.1.0", "time 0.13.1"} {
		provider, version, _ := strings.Cut(release, " ")
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			checkEveryArgument(t, testenv.Engines[i%2], provider, version, 50, 50)
		})
	}
}
