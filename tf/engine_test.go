package tf_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/command/export"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/tf"
	"github.com/tfsynth/tfsynth/tf/fn"
)

// apply runs the app's one stack with a real engine, and returns its outputs.
func apply(s *testenv.Sandbox, app *tf.App) map[string]any {
	stacks, err := app.Synth()
	s.Must(err)
	s.Write("main.tf.json", string(stacks[0].JSON))
	return applyFolder(s)
}

// applyExport is apply for the stack as HCL.
func applyExport(s *testenv.Sandbox, app *tf.App) map[string]any {
	stacks, err := app.Synth()
	s.Must(err)
	reader := config.NewReader(s.Engine == "tofu", nil)
	blocks, err := reader.File("main.tf.json", stacks[0].JSON)
	s.Must(err)
	files, err := export.Write(blocks, reader, true)
	s.Must(err)
	for name, text := range files {
		s.Write(name, string(text))
	}
	s.Run(s.Engine, "fmt", "-check")
	return applyFolder(s)
}

func applyFolder(s *testenv.Sandbox) map[string]any {
	s.Run(s.Engine, "init")
	s.Run(s.Engine, "apply", "-auto-approve", "-no-color")
	var outputs map[string]struct{ Value any }
	s.Must(json.Unmarshal([]byte(s.Run(s.Engine, "output", "-json")), &outputs))
	values := map[string]any{}
	for name, output := range outputs {
		values[name] = output.Value
	}
	return values
}

func TestAwkwardStringsSurviveApply(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		app, s := newStack()
		s.SetBackend(tf.LocalBackend{})
		const referenced = "<ref>"
		ref := tf.Attr[string](tf.New(s, "ref", tf.Resource{Type: "terraform_data", Args: tf.Body{"input": referenced}}), "output")
		pieces := []string{
			"${", "%{", "$${", "%%{",
			"$", "$", "%", "{",
			"}", "~", `"`, `\`,
			`\n`, "\n", "\r", "\t",
			"\x01", " ", "é", "名",
			"😀", "<", "//", "a",
			"if x", ref, ref,
		}
		random := rand.New(rand.NewPCG(4, 4))
		want := map[string]any{}
		for i := range 400 {
			var text string
			for range 1 + random.IntN(6) {
				text += pieces[random.IntN(len(pieces))]
			}
			if i%4 == 0 {
				text += "\n" + text + "\n" // which an export may make a heredoc
			}
			plain := strings.ReplaceAll(text, ref, referenced)
			name := fmt.Sprint("o", i)
			tf.Output(s, name, []any{
				text,
				map[string]string{text: text},
				fn.Join("", tf.ListOf(text, "")),
				fn.Join("", tf.ListOf(fn.Format("%s", "["+fn.Format("%s", text)+"]"))),
				fn.JSONDecode(tf.JSON(map[string]string{text: text})),
				fn.Base64Decode(tf.Base64(text)),
				tf.Variable[tf.Map[string]](s, name, tf.Default(map[string]string{plain: plain}), tf.Description(plain)),
			}, tf.Description(plain))
			object := map[string]any{plain: plain}
			want[name] = []any{plain, object, plain, "[" + plain + "]", object, plain, object}
		}
		for _, got := range []map[string]any{apply(testenv.New(t, engine), app), applyExport(testenv.New(t, engine), app)} {
			for name := range want {
				if !reflect.DeepEqual(got[name], want[name]) {
					t.Errorf("got  %q\nwant %q", got[name], want[name])
				}
			}
		}
	})
}

func TestEverythingTerraformCanSay(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		sandbox := testenv.New(t, engine, "random 3.9.0", "tls 4.1.0", "time 0.13.1", "null 3.2.4")
		sandbox.Write("mod/main.tf", `
			terraform {
			  required_providers {
			    random = { source = "hashicorp/random", configuration_aliases = [random.inner] }
			  }
			}
			variable "in" {}
			output "out" { value = upper(var.in) }`)
		app, s := newStack()
		s.SetBackend(tf.LocalBackend{})
		tf.RequireVersion(s, ">= 1.10")
		second := tf.New(s, "second", tf.Provider{Name: "random"}, tf.Alias("second"))
		sizes := tf.Variable[tf.Map[tf.Number]](s, "sizes", tf.Default(map[string]int{"a": 1, "b": 2, "c": 2}), tf.Nullable(false),
			tf.Validation(tf.Self[tf.Map[tf.Number]]().Len().Gt(tf.Num(0)), "give a size"))
		secret := tf.Variable[string](s, "secret", tf.Default("s"), tf.Sensitive)
		units := tf.Variable[tf.Set[string]](s, "units", tf.Default(tf.SetOf("x", "y")))
		big := tf.Local(s, "big", sizes.Where(func(_ string, n tf.Number) tf.Bool { return n.Ge(tf.Num(2)) }))

		key := tf.New(s, "key", tf.Resource{
			Type: "tls_private_key",
			Args: tf.Body{"algorithm": "ED25519"},
		}, tf.PreventDestroy, tf.IgnoreAllChanges)
		request := tf.New(s, "request", tf.Resource{Type: "tls_cert_request", Args: tf.Body{
			"private_key_pem": tf.Attr[string](key, "private_key_pem"),
			"dns_names":       append(units.Spread(), "z"),
			"subject": tf.Dynamic(tf.ListOf("example.test"), func(_ tf.Number, name string) tf.Body {
				return tf.Body{"common_name": name}
			}),
		}})
		pets := tf.ForEach(s, "pets", big, func(name string, n tf.Number) tf.Resource {
			return tf.Resource{Type: "random_pet", Args: tf.Body{"prefix": name, "length": n}}
		}, tf.UseProvider(second), tf.CreateBeforeDestroy, tf.IgnoreChanges("keepers"), tf.DependsOn(key), tf.ReplaceTriggeredBy(key),
			tf.Precondition(tf.EachValue[tf.Number]().Lt(tf.Num(9)), "too long: "+tf.EachKey()),
			tf.Postcondition(fn.StartsWith(idOf(tf.Self[tf.Element]()), tf.EachKey()), "no prefix"),
			tf.Connection(tf.Body{"host": idOf(tf.Self[tf.Element]())}),
			tf.Provisioner("local-exec", tf.Body{"command": "echo " + tf.EachKey() + " >ran-" + tf.EachKey()}),
			tf.Provisioner("local-exec", tf.Body{"command": "true", "when": "destroy"}))
		numbers := tf.Count(s, "numbers", tf.Num(2), func(tf.Number) tf.Resource {
			return tf.Resource{Type: "random_integer", Args: tf.Body{"min": 1, "max": 100}}
		})
		tf.ImportEach(s, tf.ListOf("41,1,100", "42,1,100"), func(i tf.Number, id string) (any, string) { return numbers.Index(i), id })
		single := tf.New(s, "single", tf.Resource{Type: "random_integer", Args: tf.Body{"min": 1, "max": 9}}, tf.Name("by_hand"))
		tf.Import(s, single, "7,1,9")
		tf.Moved(s, "random_pet.old", pets.At("b"))
		tf.Removed(s, "random_pet.gone", false)
		tf.New(s, "password", tf.Ephemeral{Type: "random_password", Args: tf.Body{"length": 8}})
		module := tf.New(s, "mod", tf.Module{Source: "./mod", Args: tf.Body{"in": "x"}}, tf.PassProvider("random.inner", second))
		check := tf.Check(s, "health")
		probe := tf.New(check, "probe", tf.Data{
			Type: "tls_public_key",
			Args: tf.Body{"private_key_pem": tf.Attr[string](key, "private_key_pem")},
		})
		check.Assert(tf.Eq(tf.Attr[string](probe, "algorithm"), "ED25519").And(tf.False.Not()), "wrong key")

		type policy struct {
			Version string    `json:"version"`
			Count   tf.Number `json:"count"`
			Skipped []string  `json:"skipped,omitempty"`
		}
		tf.Output(s, "all", tf.Body{
			"prefixes": tf.Collect(pets, func(p tf.Element) string { return tf.Attr[string](p, "prefix") }),
			"imported": tf.Attr[tf.Number](numbers.At(1), "result").Add(tf.Attr[tf.Number](single, "result")).Mul(tf.Num(2)),
			"grouped":  tf.GroupBy(sizes, func(name string, n tf.Number) (string, string) { return n.String(), name }),
			"nested": tf.ForMap(units, func(_, unit string) (string, tf.List[string]) {
				return unit, tf.For(big, func(name string, _ tf.Number) string { return unit + name })
			}),
			"names":   tf.Attr[tf.List[string]](request, "dns_names"),
			"subject": tf.Attr[string](tf.Attr[tf.List[tf.Expr]](request, "subject").At(0), "common_name"),
			"module":  tf.Attr[string](module, "out"),
			"year":    tf.Attr[tf.Number](tf.Call[tf.Expr]("provider::time::rfc3339_parse", "2020-01-02T00:00:00Z"), "year"),
			"json":    tf.JSON(policy{Version: secret, Count: big.Len()}),
			"max":     fn.Max(append(fn.Values(sizes).Spread(), tf.Num(0.5))...),
			"choice":  tf.If(tf.Ne(fn.Lookup(sizes, "z", tf.Num(0)), 0), "found", ""),
		}, tf.Sensitive, tf.Precondition(units.Len().Gt(tf.Num(1)), "units"))

		got, _ := json.Marshal(apply(sandbox, app)["all"])
		want := `{"choice":"","grouped":{"1":["a"],"2":["b","c"]},"imported":98,` +
			`"json":"{\"count\":2,\"version\":\"s\"}","max":2,"module":"X",` +
			`"names":["x","y","z"],"nested":{"x":["xb","xc"],"y":["yb","yc"]},"prefixes":["b","c"],"subject":"example.test","year":2020}`
		if string(got) != want || sandbox.Read("ran-c") != "c\n" {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
}
