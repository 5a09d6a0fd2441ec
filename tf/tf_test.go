package tf_test

import (
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/tfsynth/tfsynth/tf"
	"github.com/tfsynth/tfsynth/tf/fn"
	"github.com/tfsynth/tfsynth/tf/tftest"
)

func newStack() (*tf.App, *tf.Stack) {
	app := tf.NewApp()
	return app, app.Stack("s")
}

func pet(scope tf.Scope, id string, args tf.Body, options ...tf.Option) tf.Element {
	return tf.New(scope, id, tf.Resource{Type: "random_pet", Args: args}, options...)
}

func idOf(e tf.Element) string { return tf.Attr[string](e, "id") }

// These are written as the generator writes bindings.
type (
	groupArgs struct {
		tf.ArgsOf[tf.Element] `tf:"resource" type:"google_group" provider:"google-beta" source:"hashicorp/google-beta"`

		Name    string            `tf:"name,required"`
		Note    string            `tf:"note"`
		Tags    map[string]string `tf:"tags"`
		Routes  []rule            `tf:"routes"`
		Ingress []rule            `tf:"ingress,block"`
		Limit   *rule             `tf:"limit,block"`
	}
	rule struct {
		tf.NestedArgs

		Port tf.Number `tf:"port,required"`
		Open tf.Bool   `tf:"open"`
	}
)

// The engines show the message as it stands, so an escape would be shown too.
func TestADeprecationIsNoTemplate(t *testing.T) {
	app, s := newStack()
	tf.Variable[string](s, "v", tf.Override("deprecated", "use ${w}"))
	tftest.Synth(t, app, "s").Has("variable.v.deprecated", "use ${w}")
}

func TestCDKTFDefectsAreAbsent(t *testing.T) {
	app, s := newStack()
	v := tf.Variable[tf.Bool](s, "v")
	n := tf.Variable[tf.Number](s, "n")
	tf.Count(s, "node", tf.Num(2), func(i tf.Number) tf.Resource {
		return tf.Resource{Type: "random_pet", Args: tf.Body{"prefix": fmt.Sprintf("node-%d", i)}}
	})
	tf.Variable[tf.Map[string]](s, "labels", tf.Default(map[string]string{"costCenter": "${a}", "app.example/name": "b"}))
	a := pet(s, "a", nil)
	pet(s, "b", nil, tf.ReplaceTriggeredBy(a, idOf(a))).Override(`keepers.a\.b`, "x")
	tf.Output(s, "o", []any{
		tf.If(v, tf.Num(1), tf.Num(2)).Add(tf.Num(10)),
		n.Gt(tf.Num(0)),
		tf.Eq(n, ""),
		tf.Eq(v, false),
		n.Sub(tf.Num(0)),
		n.Sub(tf.Num(-1).Neg()),
	})
	got := tftest.Synth(t, app, "s")
	got.Has("resource.random_pet.node.prefix", "node-${count.index}")
	got.Has("variable.labels", tf.Body{"type": "map(string)", "default": tf.Body{"costCenter": "${a}", "app.example/name": "b"}})
	got.Has("resource.random_pet.b.lifecycle.replace_triggered_by", []string{"random_pet.a", "random_pet.a.id"})
	got.Has("resource.random_pet.b.keepers", tf.Body{"a.b": "x"})
	got.Has("output.o.value", []string{
		"${(var.v ? 1 : 2) + 10}", "${var.n > 0}", `${var.n == ""}`, "${var.v == false}", "${var.n - 0}", "${var.n - (-(-1))}",
	})

	pet(s, "a.b", nil)
	pet(s, "ab", nil)
	pet(s, "1st", nil)
	tf.Output(s, "static", 1, tf.Name("with space"))
	tftest.Fails(t, app, `the id "ab" gives the address random_pet.ab, and so does "a.b"`,
		`"1st" is not a valid name`, `"with space" is not a valid name`)
}

func TestEveryProblemIsReportedAtItsLine(t *testing.T) {
	var want []string
	expect := func(message string, _ ...any) {
		_, _, line, _ := runtime.Caller(1)
		want = append(want, fmt.Sprintf(`(?m)^tf_test.go:%d: .*%s`, line, regexp.QuoteMeta(message)))
	}
	app, s := newStack()
	other := app.Stack("other")
	_, foreign := newStack()
	a := pet(s, "a", nil)
	use := func(value any) tf.Resource { return tf.Resource{Type: "x_y", Args: tf.Body{"v": value}} }
	var leaked string
	tf.ForEach(s, "loop", tf.SetOf("a"), func(key, _ string) tf.Resource { leaked = key; return use(key) })
	cyclic := tf.Body{}
	cyclic["a"], cyclic["b"] = cyclic, cyclic
	tf.New(s, "twice", use(1))
	tf.Group(s, "g")

	expect(`duplicate id "twice"`, tf.New(s, "twice", use(1)))
	expect(`duplicate id "g"`, tf.Group(s, "g"))
	expect(`"9lives" is not a valid name`, tf.New(s, "9lives", use(1)))
	expect(`leaves no name`, tf.New(s, "名前", use(1)))
	expect(`reserves the name "version"`, tf.Variable[string](s, "version"))
	expect(`"../x" cannot be a stack's name`, app.Stack("../x"))
	expect(`duplicate stack "s"`, app.Stack("s"))
	expect("google_group.m: name: this required argument is not set", tf.New(s, "m", groupArgs{}))
	expect("ingress[1].port: this required argument", tf.New(s, "n", groupArgs{Name: "n", Ingress: []rule{{Port: tf.Num(1)}, {}}}))
	expect("damaged", tf.New(s, "d1", use(strings.ToUpper(idOf(a)))))
	expect("damaged", tf.New(s, "d2", use(idOf(a)[:9])))
	expect("damaged", tf.New(s, "d3", use(fmt.Sprintf("%q", idOf(a)))))
	expect("damaged", tf.New(s, "d4", use(tf.Body{url.QueryEscape(idOf(a)): 1})))
	expect("%03d cannot format", tf.New(s, "d5", use(fmt.Sprintf("%03d", tf.Num(1)))))
	expect("the key of a ForEach is used outside its loop", tf.New(s, "e1", use(leaked)))
	expect("each.key is used outside its loop", tf.New(s, "e2", use(tf.EachKey())))
	expect("belongs to another app", tf.New(s, "f", use(idOf(pet(foreign, "f", nil)))))
	expect("takes only a literal", tf.Variable[string](s, "v", tf.Default(idOf(a))))
	expect("tf.PreventDestroy applies only to: resource", tf.Variable[string](s, "w", tf.PreventDestroy))
	expect("an unset value", tf.New(s, "u", use(tf.Number{}.Add(tf.Num(1)))))
	expect("NaN is not a Terraform number", tf.New(s, "nan", use(math.NaN())))
	expect("a Go func() cannot be", tf.New(s, "func", use(func() {})))
	expect("contains itself", tf.New(s, "cyclic", use(cyclic)))
	expect("must stay in its slice", tf.New(s, "spread", use("x"+tf.ListOf("a").Spread()[0])))
	expect("v is a string", tf.New(s, "o", use("text"), tf.Override("v.below", 1)))
	expect("no such file", tf.FileAsset(s, "asset", "missing.txt"))
	expect("the scope is nil", tf.New(nil, "nil", use(1)))
	expect("belongs in a stack", tf.New(app, "app", use(1)))
	expect("cycle: other -> s -> other", tf.New(other, "c", use(idOf(a))))
	tf.Output(s, "back", idOf(pet(other, "p", nil)))

	_, err := app.Synth()
	for _, pattern := range want {
		if !regexp.MustCompile(pattern).MatchString(fmt.Sprint(err)) {
			t.Errorf("no problem matches %s", pattern)
		}
	}
	if t.Failed() {
		t.Log(err)
	}
}

func TestTypedArguments(t *testing.T) {
	app, s := newStack()
	ports := tf.Variable[tf.List[tf.Number]](s, "ports")
	tags := tf.Variable[tf.Map[string]](s, "tags").Spread()
	tags["Name"] = "x"
	each := tf.Dynamic(ports, func(_, port tf.Number) rule { return rule{Port: port} })
	tf.New(s, "a", groupArgs{Name: tf.Empty, Tags: tags, Routes: []rule{{Port: tf.Num(1)}}, Limit: &rule{Port: tf.Num(0), Open: tf.False}})
	tf.New(s, "b", groupArgs{Routes: []rule{each, tf.From[rule](tf.Raw[tf.Expr]("local.r"))}, Ingress: []rule{{Port: tf.Num(22)}, each}},
		tf.Override("name", "supplied"))
	got := tftest.Synth(t, app, "s")
	got.Has("terraform.required_providers", tf.Body{"google-beta": tf.Body{"source": "hashicorp/google-beta"}, "google": nil})
	got.Has("resource.google_group.a", tf.Body{
		"provider": "google-beta",
		"name":     "",
		"note":     nil,
		"tags":     `${merge(var.tags, {"Name" = "x"})}`,
		"limit":    tf.Body{"port": 0, "open": false},
	})
	got.Has("resource.google_group.a.routes[0].open", nil)
	got.Has("resource.google_group.b.routes", `${concat([for k0, v0 in var.ports : {"open" = null, "port" = v0}], [local.r])}`)
	got.Has("resource.google_group.b.dynamic.ingress", []tf.Body{
		{"for_each": "${[0]}", "content": tf.Body{"port": 22}},
		{"for_each": "${var.ports}", "iterator": "it0", "content": tf.Body{"port": "${it0.value}"}},
	})
}

func TestReadersFollowTheBackend(t *testing.T) {
	for want, backend := range map[string]tf.Backend{
		`"s3","config":{"bucket":"b","encrypt":true,"key":"k","profile":"p"}`: tf.S3Backend{
			Bucket:  "b",
			Key:     "k",
			Encrypt: true,
			Extra:   tf.Body{"profile": "p"},
		},
		`"gcs","config":{"bucket":"b"}`:   tf.GCSBackend{Bucket: "b"},
		`"azurerm","config":{"key":"k"}`:  tf.AzureRMBackend{Key: "k"},
		`"http","config":{"address":"u"}`: tf.HTTPBackend{Address: "u"},
		`"pg","config":{}`:                tf.OtherBackend{Type: "pg"},

		`"remote","config":{"organization":"o","workspaces":{"name":"w"}}}`: tf.Cloud{Organization: "o", Workspace: "w", Project: "p"},

		`"local","config":{"path":"../s/x","workspace_dir":"../s/terraform.tfstate.d"}`: tf.LocalBackend{Path: "x"},
	} {
		app, s := newStack()
		s.SetBackend(backend)
		tf.Output(app.Stack("reader"), "o", idOf(pet(s, "a", nil)))
		got := tftest.Synth(t, app, "reader")
		compact := strings.Join(strings.Fields(string(got.JSON)), "")
		if !strings.Contains(compact, `{"backend":`+want) || fmt.Sprint(got.Dependencies) != "[s]" {
			t.Errorf("want %s in %s", want, compact)
		}
	}

	app, s := newStack()
	s.SetBackend(tf.S3Backend{Bucket: "old"})
	s.Override("terraform.backend.s3.bucket", "new")
	pets := tf.ForEach(s, "p", tf.SetOf("a"), func(string, string) tf.Resource { return tf.Resource{Type: "random_pet"} })
	tf.Output(app.Stack("reader"), "o", []any{
		tf.Collect(pets, idOf),
		tf.Attr[string](pet(s, "a", nil), "bc"),
		tf.Attr[string](pet(s, "ab", nil), "c"),
	})
	tftest.Synth(t, app, "reader").Has("data.terraform_remote_state.cross-stack-reference-input-s.config.bucket", "new")
	producer := tftest.Synth(t, app, "s")
	producer.Has("output.cross-stack-output-fork0v0inrandom_petpv0id.value", "${[for k0, v0 in random_pet.p : v0.id]}")
	if n := strings.Count(string(producer.JSON), `"cross-stack-output-random_petabc`); n != 2 {
		t.Errorf("a.bc and ab.c share an output:\n%s", producer.JSON)
	}
}

func TestVisitorsAndContext(t *testing.T) {
	t.Setenv("CDKTF_CONTEXT_JSON", `{"team": "shop", "n": 1}`)
	app, s := newStack()
	inner := tf.Group(s, "inner")
	tf.SetContext(inner, "team", "pay")
	tf.Visit(app, func(n tf.Node) {
		if team, _ := tf.Context[string](n, "team"); n.Accepts("tags") {
			n.Apply(tf.Override("tags.Team", team))
		}
		if n.Get("ingress[0].port") == 22.0 {
			tf.Warnf(n, "%s opens SSH", n.Path())
		}
	})
	tf.New(s, "a", groupArgs{Name: "a", Tags: tf.Variable[tf.Map[string]](s, "tags").Spread()})
	tf.New(inner, "b", groupArgs{Name: "b", Ingress: []rule{{Port: tf.Num(22)}}})
	pet(s, "untagged", nil)
	got := tftest.Synth(t, app, "s")
	got.Has("resource.google_group.a.tags", `${merge(var.tags, {"Team" = "shop"})}`)
	got.HasResources(1, "google_group", tf.Body{"tags": tf.Body{"Team": "pay"}})
	got.Lacks("resource.random_pet.untagged.tags")
	got.Warns("s/inner/b opens SSH")

	tf.Context[string](s, "n")
	tf.Visit(s, func(n tf.Node) { tf.Errorf(n, "forbidden") })
	pet(s, "late", nil)
	s.Override("resource.random_pet.lat.length", 1)
	tftest.Fails(t, app, `the context value "n" is not a string`, "random_pet.late: forbidden", "the nearest is resource.random_pet.late")
}

func TestAssetHashes(t *testing.T) {
	hashes := func(name string) (folder, archive string) {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), []byte("same"), 0o600); err != nil {
			t.Fatal(err)
		}
		_, s := newStack()
		return tf.FolderAsset(s, "f", dir).Hash, tf.ZipAsset(s, "z", dir).Hash
	}
	folder, archive := hashes("a")
	again, _ := hashes("a")
	if renamed, _ := hashes("b"); folder != again || folder != archive || folder == renamed {
		t.Errorf("hashes: %s, again %s, zip %s, renamed %s", folder, again, archive, renamed)
	}
	_, s := newStack()
	const path = "../testdata/cdktf-apps/module-asset/files/motd.txt"
	if got := tf.FileAsset(s, "motd", path).Hash; got != "6032F3E326F913D4B23909386B577253" {
		t.Errorf("a file's hash is %s, not CDKTF's", got)
	}
}

func TestGoroutinesGiveTheSameBytes(t *testing.T) {
	build := func(run func(*sync.WaitGroup, func())) string {
		app, shared := newStack()
		var wg sync.WaitGroup
		for i := range 16 {
			run(&wg, func() {
				own := app.Stack(fmt.Sprint("own", i))
				name := fmt.Sprint("p", i)
				for j := range 20 {
					p := pet(tf.Group(shared, fmt.Sprint(name, "-", j)), "pet", nil)
					tf.Moved(shared, fmt.Sprint("random_pet.", name, "-", j), p)
					pet(own, fmt.Sprint("p", j), tf.Body{"keepers": tf.Body{idOf(p): fn.Upper(idOf(p)), "b": 1}})
				}
				tf.New(shared, name, tf.Provider{Name: "random"}, tf.Alias(name))
				tf.RequireVersion(shared, fmt.Sprint(">= 1.", i))
			})
		}
		wg.Wait()
		stacks, err := app.Synth()
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintf("%s", stacks)
	}
	want := build(func(_ *sync.WaitGroup, work func()) { work() })
	for range 5 {
		if build((*sync.WaitGroup).Go) != want {
			t.Fatal("the output depends on the order of goroutines")
		}
	}
}

// FuzzMarkers cuts into a string with a reference. What is left is that reference, plain text, or an error.
func FuzzMarkers(f *testing.F) {
	f.Add("", uint8(0), uint8(0))
	f.Add("7", uint8(10), uint8(1))
	f.Add("$", uint8(1), uint8(0))
	f.Add("\xff", uint8(2), uint8(9))
	f.Fuzz(func(t *testing.T, insert string, at, cut uint8) {
		app, s := newStack()
		tf.Variable[string](s, "neighbour")
		whole := "<" + tf.Variable[string](s, "v") + ">"
		start := min(int(at), len(whole))
		value := whole[:start] + insert + whole[min(start+int(cut), len(whole)):]
		tf.Output(s, "o", value)
		stacks, err := app.Synth()
		if err != nil || strings.Contains(insert, "var.") || strings.Contains(insert, tf.Empty[:4]) {
			return
		}
		got := string(stacks[0].JSON)
		if strings.ContainsAny(got, "\ufdd0\ufdd1") || strings.Contains(got, "var.v") != strings.Contains(value, whole[1:len(whole)-1]) {
			t.Fatalf("%q gives %s", value, got)
		}
	})
}

func BenchmarkChain(b *testing.B) {
	for b.Loop() {
		app, s := newStack()
		previous := "start"
		for i := range 10_000 {
			previous = idOf(pet(s, fmt.Sprint("pet", i), tf.Body{"length": 2, "keepers": map[string]string{"previous": previous}}))
		}
		if _, err := app.Synth(); err != nil {
			b.Fatal(err)
		}
	}
}
