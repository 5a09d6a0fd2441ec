package tf_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/tf"
	"github.com/tfsynth/tfsynth/tf/tftest"
)

func TestOverridesAndVisitorsSeeThroughSpreadsAndDynamicBlocks(t *testing.T) {
	app, s := newStack()
	earlier := app.Stack("earlier")
	tags := tf.Variable[tf.Map[string]](s, "tags")
	name := tf.Variable[string](s, "name")
	ssh := tf.Dynamic(tf.ListOf("a"), func(tf.Number, string) rule { return rule{Port: tf.Num(22)} })
	args := groupArgs{Name: "${text}-" + name, Tags: tags.Spread(), Ingress: []rule{ssh}}
	tf.New(s, "merged", args, tf.Override("tags", map[string]string{"a": "1"}), tf.Override("tags.b", "2"), tf.Override("ingress", nil))
	tf.New(s, "replaced", args, tf.Override("ingress", []rule{{Port: tf.Num(80)}}))
	tf.New(s, "open", args)
	tf.Visit(app, func(n tf.Node) {
		if n.Get("ingress[0].port") == 22.0 {
			n.Apply(tf.Override("name", n.Get("name").(string)+"-ssh"))
			pet(earlier, "late", nil)
		}
		if n.Type() == "random_pet" {
			n.Apply(tf.PreventDestroy)
		}
	})
	got := tftest.Synth(t, app, "s")
	got.Has("resource.google_group.merged", tf.Body{"tags": `${merge(var.tags, {"a" = "1", "b" = "2"})}`, "dynamic": nil, "ingress": nil})
	got.Has("resource.google_group.replaced", tf.Body{"ingress": []tf.Body{{"port": 80}}, "dynamic": nil})
	got.Has("resource.google_group.open.name", "$${text}-${var.name}-ssh")
	tftest.Synth(t, app, "earlier").Has("resource.random_pet.late.lifecycle.prevent_destroy", true)

	tf.New(s, "inside", args, tf.Override("ingress[0].port", 1))
	tf.Count(s, "many", tf.Num(2), func(tf.Number) groupArgs { return args }).At(0).Override("name", "one")
	tftest.Fails(t, app, "ingress is made by tf.Dynamic", "one instance cannot be overridden")
}

func TestGoValuesKeepTheirMeaning(t *testing.T) {
	type inner struct {
		Name string `json:"name"`
	}
	app, s := newStack()
	dynamic := tf.Dynamic(tf.Variable[tf.List[string]](s, "l"), func(_ tf.Number, v string) tf.Body { return tf.Body{"v": v} })
	amended := tf.From[*rule](tf.Raw[tf.Expr]("local.r"))
	amended.Port = tf.Num(443)
	tf.Output(s, "o", tf.Body{
		"dynamic": []tf.Body{dynamic}, "amended": amended, "nil": tf.Call[string]("join", ",", []string(nil)),
		"struct": struct {
			inner
			Title string `json:"name"`
			N     int    `json:"n,string"`
		}{inner: inner{"inner"}, Title: "outer", N: 1},
	}, tf.DependsOn(tf.Raw[tf.Expr]("x_y.z")))
	tf.Removed(s, "x_y.old", true, tf.Provisioner("local-exec", tf.Body{"when": "destroy", "command": tf.EachKey()}))
	tftest.Synth(t, app, "s").Has("output.o", tf.Body{"depends_on": []string{"x_y.z"}, "value": tf.Body{
		"dynamic": `${[for k0, v0 in var.l : {"v" = v0}]}`, "amended": `${merge(local.r, {"port" = 443})}`, "nil": `${join(",", [])}`,
		"struct": tf.Body{"name": "outer", "n": "1"},
	}})

	tf.Output(s, "embedded", struct{ *tf.Element }{})
	s.SetBackend((*tf.S3Backend)(nil))
	tf.Errorf(tf.Node{}, "x")
	tftest.Fails(t, app, "embeds a Terraform value", "the backend of stack s is nil", "the scope is nil")
}

func TestVisitorsSeeWhatAStacksOverridesMake(t *testing.T) {
	app, s := newStack()
	for _, id := range []string{"changed", "deleted", "kept"} {
		tf.New(s, id, tf.Resource{Type: "x_y", Args: tf.Body{"length": 32}})
	}
	tf.New(s, "x", tf.Provider{Name: "x", Args: tf.Body{"length": 1}})
	tf.Local(s, "size", "small")
	s.Override("resource.x_y.changed.length", 6)
	s.Override("resource.x_y.deleted", nil)
	s.Override("resource", tf.Body{"x_z": tf.Body{"added": tf.Body{"length": 7}}})
	s.Override("provider.x[0].length", 2)
	s.Override("locals.size", "large")
	var seen []string
	tf.Visit(app, func(n tf.Node) {
		seen = append(seen, fmt.Sprint(n.Address(), " ", cmp.Or(n.Get("length"), n.Get("value"))))
		if n.Kind() == "resource" {
			n.Apply(tf.PreventDestroy)
		}
	})
	tftest.Synth(t, app, "s").Has("resource.x_z.added", tf.Body{"length": 7, "lifecycle": tf.Body{"prevent_destroy": true}})
	if got, want := strings.Join(seen, ", "), "local.size large, x 2, x_y.changed 6, x_y.kept 32, x_z.added 7"; got != want {
		t.Errorf("it saw %s, want %s", got, want)
	}
}

func TestAStacksVisitorSeesItFinished(t *testing.T) {
	app, s := newStack()
	bucket := func(id string) string { return tf.Attr[string](tf.New(s, id, tf.Resource{Type: "x_bucket"}), "id") }
	tf.VisitStack(app, func(_ *tf.Stack, nodes []tf.Node) {
		for _, n := range nodes {
			encrypts := func(other tf.Node) bool { return other.Type() == "x_encryption" && other.RefersTo(n) }
			if n.Type() == "x_bucket" && !slices.ContainsFunc(nodes, encrypts) {
				tf.Errorf(n, "is not encrypted")
			}
		}
	})
	tf.New(s, "a", tf.Resource{Type: "x_encryption", Args: tf.Body{"bucket": tf.Local(s, "indirect", "s3://"+bucket("a"))}})
	s.Override("resource.x_encryption.b", tf.Body{"bucket": bucket("b")})
	late := bucket("late")
	tf.Visit(s, func(n tf.Node) {
		if n.Address() == "x_bucket.late" {
			tf.New(n, "late", tf.Resource{Type: "x_encryption", Args: tf.Body{"bucket": late}})
		}
	})
	tftest.Synth(t, app, "s")

	bucket("open")
	tf.VisitStack(s, func(_ *tf.Stack, nodes []tf.Node) { nodes[0].Apply(tf.Override("value", "a")) })
	tftest.Fails(t, app, "x_bucket.open: is not encrypted", "changes the app")
}
