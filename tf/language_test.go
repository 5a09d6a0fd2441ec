package tf_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/tf"
	"github.com/tfsynth/tfsynth/tf/anyfn"
)

type (
	listener struct {
		Port tf.Number `tf:"port,optional" default:"443"`
		Note string    `tf:"note,optional" default:"${stays} \"text\""`
	}
	service struct {
		Name      string                       `tf:"name"`
		Listeners tf.List[tf.Object[listener]] `tf:"listeners,optional" default:"[{}, {\"port\": 80}]"`
		Public    tf.Bool                      `tf:"public,optional"`
	}
)

func TestTheEngineGivesTheValuesMeant(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		app, s := newStack()
		s.SetBackend(tf.LocalBackend{})
		web := tf.Variable[tf.Object[service]](s, "web", tf.Default(tf.ObjectOf(service{Name: "shop"})))
		listeners := web.Get().Listeners
		data := tf.Resource{Type: "terraform_data"}
		want := map[string]string{}
		output := func(name string, value any, result string) {
			tf.Output(s, name, anyfn.JSONEncode(value))
			want[name] = result
		}
		output("name", web.Get().Name, `"shop"`)
		output("unset", web.Get().Public, `null`)
		output("ports", tf.Splat(listeners, func(l tf.Object[listener]) tf.Number { return l.Get().Port }), `[443,80]`)
		output("path", tf.Get[string](web, "listeners", 1, "note"), `"${stays} \"text\""`)
		output("absent", tf.AttrOr(web, "owner", "nobody"), `"nobody"`)
		output("present", tf.AttrOr(web, "name", "nobody"), `"shop"`)
		output("made", tf.NewIf(s, "made", tf.True, data).Len(), `1`)
		output("unmade", tf.NewIf(s, "unmade", tf.False, data).Len(), `0`)
		output("if", tf.TextIf(tf.True, "100%", "no")+tf.TextIf(tf.False, "yes", "%{ no }"), `"100%%{ no }"`)
		output("for", tf.TextFor(listeners, func(i tf.Number, l tf.Object[listener]) string {
			return tf.Only(tf.Ne(i, tf.Num(0)), l.Get().Port.String()+";")
		}), `"80;"`)
		output("merged", anyfn.Merge(tf.Expand([]any{tf.Body{"a": 1}, tf.Body{"b": "x"}})), `{"a":1,"b":"x"}`)
		output("places", []string{tf.PathModule(), tf.PathRoot(), tf.Workspace()}, `[".",".","default"]`)
		for name, got := range apply(testenv.New(t, engine), app) {
			if got != want[name] {
				t.Errorf("%s is %v, want %s", name, got, want[name])
			}
			delete(want, name)
		}
		if len(want) > 0 {
			t.Errorf("no output for %v", want)
		}
	})
}

func TestConditionalBlocksActionsAndProviderMeta(t *testing.T) {
	app, s := newStack()
	open := tf.Variable[tf.Bool](s, "open")
	notify := tf.New(s, "notify", tf.Action{Type: "local_command", Args: tf.Body{"command": "true"}})
	tf.New(s, "g", groupArgs{Name: "g", Ingress: []rule{tf.BlockIf(open, rule{Port: tf.Num(22)})}},
		tf.ActionTrigger(tf.Trigger{Events: []string{"after_create"}, Actions: []tf.Reference{notify}}))
	tf.ProviderMeta(s, "google-beta", tf.Body{"module_name": "a/${b}"})
	stacks, err := app.Synth()
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"resource.google_group.g.dynamic|@ugly": `{"ingress":[{"content":{"port":22},` +
			`"for_each":"${var.open ? [1] : []}","iterator":"it0"}]}`,
		"resource.google_group.g.lifecycle.action_trigger|@ugly": `[{"actions":["action.local_command.notify"],"events":["after_create"]}]`,
		"action.local_command.notify.config.command":             `"true"`,
		"terraform.provider_meta.google-beta.module_name":        `"a/${b}"`,
	} {
		if got := gjson.GetBytes(stacks[0].JSON, path).Raw; got != want {
			t.Errorf("%s\n got %s\nwant %s", path, got, want)
		}
	}
}

type tree struct {
	Children tf.List[tf.Object[tree]] `tf:"children"`
}

func objectVariable[T any](s tf.Scope) { tf.Variable[tf.Object[T]](s, "v") }

func TestMisusedObjectsAndLoopsAreNamedAtTheirLine(t *testing.T) {
	for want, build := range map[string]func(tf.Scope){
		"takes a struct, not int": objectVariable[int],
		"contains itself":         objectVariable[tree],
		"have a tag":              objectVariable[struct{ A string }],
		"must be a string, or a type": objectVariable[struct {
			A int `tf:"a"`
		}],
		"must be optional": objectVariable[struct {
			A string `tf:"a" default:"x"`
		}],
		"must be JSON": objectVariable[struct {
			A tf.Number `tf:"a,optional" default:"x"`
		}],
		"name of an object is not optional": func(s tf.Scope) { tf.Local(s, "l", tf.ObjectOf(service{})) },
		"tf.Only must be the whole value":   func(s tf.Scope) { tf.Local(s, "l", tf.Only(tf.True, "x")) },
		"tf.Expand must be the last":        func(s tf.Scope) { tf.Local(s, "l", tf.Expand([]int{1})) },
		"a nested block must be written out": func(s tf.Scope) {
			rules := tf.Variable[tf.List[tf.Expr]](s, "rules")
			blocks := tf.Dynamic(rules, func(_ tf.Number, rule tf.Expr) tf.Body {
				return tf.From[tf.Body](tf.Attr[tf.Expr](rule, "inner"))
			})
			tf.New(s, "r", tf.Resource{Type: "x_y", Args: tf.Body{"rule": blocks}})
		},
		"can only read attributes": func(s tf.Scope) {
			tf.Local(s, "l", tf.Splat(tf.ListOf("a"), func(item string) string { return item + "b" }))
		},
	} {
		app, s := newStack()
		build(s)
		_, err := app.Synth()
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "language_test.go:") {
			t.Errorf("want %q at its line, got %v", want, err)
		}
	}
}

func TestAHashedNameThatPeopleTypeIsWarnedOf(t *testing.T) {
	app, s := newStack()
	group := tf.Group(s, "db")
	tf.Variable[string](group, "size")
	tf.Variable[string](group, "zone", tf.Name("db_zone"))
	tf.Variable[string](s, "region")
	stacks, err := app.Synth()
	if err != nil {
		t.Fatal(err)
	}
	if warnings, _ := json.Marshal(stacks[0].Warnings); len(stacks[0].Warnings) != 1 || !strings.Contains(string(warnings), "db_size_") {
		t.Errorf("got %s", warnings)
	}
}

func TestACollectionInAStringIsAnErrorAtItsLine(t *testing.T) {
	type port struct{ tf.Expr }
	app, s := newStack()
	names := tf.Variable[tf.List[string]](s, "names")
	tf.Output(s, "fine", fmt.Sprint(names.Len(), names.At(0), tf.As[port](80), tf.As[tf.Expr](names)))
	if _, err := app.Synth(); err != nil {
		t.Fatal(err)
	}
	for _, value := range []any{
		names, names.Set(), tf.MapOf(map[string]string{}), tf.ObjectOf(listener{}), pet(s, "pet", nil), []any{names},
	} {
		app, s := newStack()
		_, _, line, _ := runtime.Caller(0)
		text := fmt.Sprintf("ids: %v", value)
		tf.Output(s, "o", text)
		want := fmt.Sprintf("formatted into a string at language_test.go:%d", line+1)
		if _, err := app.Synth(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%T: want %q, got %v", value, want, err)
		}
	}
}

func TestNilIsAProblemAndNoPanic(t *testing.T) {
	var none *tf.Stack
	list := tf.ListOf("a")
	set := tf.SetOf("a")
	entries := tf.MapOf(map[string]string{})
	for i, use := range []func(*tf.Stack){
		func(*tf.Stack) { none.Name() },
		func(*tf.Stack) { none.AsModule() },
		func(*tf.Stack) { none.SetBackend(tf.LocalBackend{}) },
		func(*tf.Stack) { none.Override("a", 1) },
		func(*tf.Stack) { (*tf.App)(nil).Stack("a") },
		func(*tf.Stack) { tf.Output(none, "a", 1) },
		func(s *tf.Stack) { none.DependsOn(s) },
		func(s *tf.Stack) { s.DependsOn(&tf.Stack{}) },
		func(s *tf.Stack) { tf.ForEach[string, tf.Resource](s, "a", set, nil) },
		func(s *tf.Stack) { tf.Count[*groupArgs](s, "a", tf.Num(1), nil) },
		func(s *tf.Stack) { tf.ImportEach(s, set, nil) },
		func(*tf.Stack) { tf.For[tf.Number, string, string](list, nil) },
		func(*tf.Stack) { tf.Collect[tf.Number, string, string](list, nil) },
		func(*tf.Stack) { tf.GroupBy[tf.Number, string, string](list, nil) },
		func(*tf.Stack) { tf.Dynamic[tf.Number, string, *rule](list, nil) },
		func(*tf.Stack) { tf.Splat[string, string](list, nil) },
		func(*tf.Stack) { tf.TextFor(list, nil) },
		func(*tf.Stack) { set.Where(nil) },
		func(*tf.Stack) { entries.Where(nil) },
	} {
		app, s := newStack()
		use(s)
		if _, err := app.Synth(); err == nil || !regexp.MustCompile(`language_test.go:\d+: .*nil`).MatchString(err.Error()) {
			t.Errorf("%d: got %v", i, err)
		}
	}
}
