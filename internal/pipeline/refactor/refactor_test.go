package refactor_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/draft"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
)

// document has resources of the type t, written with single quotes.
func document(resources string) *jsondoc.Node {
	return jsondoc.FromValid([]byte(strings.ReplaceAll(`{"resource": {"t": {`+resources+`}}}`, "'", `"`)))
}

func describe(f refactor.Findings) string {
	var parts []string
	for _, m := range f.Moves {
		parts = append(parts, strings.Join(append([]string{m.From + ">" + m.To}, m.Edited...), "~"))
	}
	for _, a := range f.Ambiguous {
		parts = append(parts, fmt.Sprint(a.From, "?", a.To))
	}
	for _, a := range f.Rekeyed {
		parts = append(parts, fmt.Sprint(a.From, "#", a.To))
	}
	return strings.ReplaceAll(strings.Join(parts, " "), "t.", "")
}

func inPlan(t *testing.T, plan []byte, document func() *jsondoc.Node) string {
	shown, err := engine.ParsePlan(plan)
	if err != nil {
		t.Fatal(err)
	}
	f, err := refactor.InPlan(refactor.Plan{Plan: shown, Stack: "web", Document: document}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return describe(f)
}

func TestWhatCountsAsAMove(t *testing.T) {
	for name, c := range map[string]struct{ before, after, want string }{
		"renamed":         {before: `'a': {'x': 1}, 'b': {'x': 2}`, after: `'d': {'x': 1}, 'c': {'x': 2}`, want: "a>d b>c"},
		"another thing":   {before: `'logs': {'name': 'l'}`, after: `'assets': {'name': 'a'}`},
		"another service": {before: `'api_db': {'name': 'api', 'x': 1, 'y': 1}`, after: `'shop_db': {'name': 'shop', 'x': 1, 'y': 1}`},
		"grouped twins": {
			before: `'a': {}, 'b': {}`,
			after:  `'g_b_0A1B2C3D': {}, 'g_a_1A1B2C3D': {}`,
			want:   "a>g_a_1A1B2C3D b>g_b_0A1B2C3D",
		},
		"grouped and edited": {before: `'db': {'x': 1}`, after: `'g_db': {'x': 2}`, want: "db>g_db~x"},
		"the same name":      {before: `'a': {'name': 'n', 'x': 1}`, after: `'b': {'name': 'n', 'x': 2}`, want: "a>b~x"},
		"twins":              {before: `'a': {}, 'b': {}`, after: `'c': {}, 'd': {}`, want: "[a b]?[c d]"},
		"two heirs":          {before: `'db': {}`, after: `'db_main': {}, 'db_copy': {}`, want: "[db]?[db_copy db_main]"},
		"given a count":      {before: `'a': {}`, after: `'g_a': {'count': 2}`, want: "a>g_a[0]~count"},
		"told by a reader": {
			before: `'a': {}, 'b': {}, 'r': {'x': '${t.a.id}'}`,
			after:  `'c': {}, 'd': {}, 'r': {'x': '${t.d.id}'}`,
			want:   "a>d b>c",
		},
		"told by a chain": {
			before: `'a': {}, 'b': {'x': '${t.a.id}'}, 'c': {'x': '${t.b.id}'}`,
			after:  `'z': {}, 'y': {'x': '${t.z.id}'}, 'x': {'x': '${t.y.id}'}`,
			want:   "a>z b>y c>x",
		},
		"told by the group": {
			before: `'p_db': {'x': 1}, 'p_key': {}, 'q_db': {'x': 2}, 'q_key': {}`,
			after:  `'s_db': {'x': 1}, 's_key': {}, 'r_db': {'x': 2}, 'r_key': {}`,
			want:   "p_db>s_db p_key>s_key q_db>r_db q_key>r_key",
		},
		"another provider": {before: `'a': {'provider': 'p.eu'}`, after: `'g_a': {'provider': 'p.us'}`},
		"told by providers": {
			before: `'a': {'provider': 'p.eu'}, 'b': {}`,
			after:  `'c': {}, 'd': {'provider': 'p.eu'}`,
			want:   "a>d b>c",
		},
		"count to for_each": {before: `'a': {'count': 1}`, after: `'a': {'for_each': '${var.k}'}`, want: `[a[0]]#[a["KEY"]]`},
		"another key": {
			before: `'a': {'for_each': {'x': 1, 'y': 1}}`,
			after:  `'a': {'for_each': {'x': 1, 'z': 1}}`,
			want:   `[a["y"]]#[a["z"]]`,
		},
		"one more key": {
			before: `'a': {'for_each': {'x': 1}}, 'b': {}`,
			after:  `'a': {'for_each': {'x': 1, 'z': 1}}, 'b': {'count': 1}`,
		},
		"names against references": {
			before: `'a': {}, 'b': {}, 'r': {'x': '${t.a.id}'}`,
			after:  `'g_a': {}, 'g_b': {}, 'r': {'x': '${t.g_b.id}'}`,
			want:   "[a b]?[g_a g_b]",
		},
	} {
		if got := describe(refactor.Between("web", document(c.before), document(c.after))); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAPlanIsReadByItsReasons(t *testing.T) {
	change := func(name, key, action, reason string) string {
		return fmt.Sprintf(`{"address": "t.%s%s", "mode": "managed", "type": "t", "name": %[1]q, "action_reason": %[3]q,
			"change": {"actions": [%[4]q],
			"before": {"id": "1", "open": false}, "after": {"open": null}, "after_unknown": {"id": true}}}`, name, key, reason, action)
	}
	for reason, want := range map[string]string{"delete_because_no_resource_config": "a[0]>b", "delete_because_count_index": ""} {
		changes := change("a", "[0]", "delete", reason) + "," + change("b", "", "create", "")
		plan := `{"format_version": "1.2", "resource_changes": [` + changes + `]}`
		if got := inPlan(t, []byte(plan), jsondoc.NewObject); got != want {
			t.Errorf("%s: got %q, want %q", reason, got, want)
		}
	}
}

func TestAPlanShowsPartsThatAreKept(t *testing.T) {
	plan := func(changes ...string) []byte {
		for i, c := range changes {
			action, address, _ := strings.Cut(c, " ")
			changes[i] = fmt.Sprintf(`{"address": %q, "mode": "managed", "type": "t", "name": %q,
				"change": {"actions": [%q], "before": {"x": "old"}, "after": {}, "after_unknown": {"x": true}}}`,
				"t."+address, address[:1], action)
		}
		return []byte(`{"format_version": "1.2", "resource_changes": [` + strings.Join(changes, ",") + `]}`)
	}
	otherKey := plan(`delete a["x"]`, `delete a["y"]`, `create b["x"]`, `create b["z"]`)
	if got := inPlan(t, otherKey, jsondoc.NewObject); got != "a>b" {
		t.Errorf("with one key changed: got %q", got)
	}
	if got := inPlan(t, plan(`delete a[0]`, `create b["x"]`), jsondoc.NewObject); got != `[a[0]]#[b["x"]]` {
		t.Errorf("with its name and every key changed: got %q", got)
	}
	fromNew := func() *jsondoc.Node {
		return jsondoc.FromValid([]byte(`{"resource": {"t": {"b": {"x": "${t.c.id}"}, "c": {}}}}`))
	}
	if got := inPlan(t, plan("delete a", "create b", `create c["k"]`), fromNew); got != "" {
		t.Errorf("with an argument from something new: got %q", got)
	}
}

func load(t *testing.T, text string) (*refactor.Record, string, error) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, refactor.FileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := refactor.Load(dir)
	return r, dir, err
}

// The engines refuse a cycle, two blocks that lead to one address, and a block that starts from one that is declared.
func TestEveryHistoryGivesOneChainToThePresentName(t *testing.T) {
	for history := range 3 * 3 * 3 * 3 {
		r, dir, _ := load(t, `{"format": 1}`)
		names := []string{"t.a"}
		for step := history; len(names) < 5; step /= 3 {
			present := names[len(names)-1]
			names = append(names, slices.DeleteFunc([]string{"t.a", "t.b", "t.c", "t.d"}, func(name string) bool {
				return name == present
			})[step%3])
			if err := r.Add(refactor.Move{Stack: "web", From: present, To: names[len(names)-1]}); err != nil {
				t.Fatal(err)
			}
		}
		if err := r.Save(); err != nil {
			t.Fatal(err)
		}
		r, _ = refactor.Load(dir)
		drafts, err := r.Apply([]draft.Draft{{
			Stack: &stack.Stack{Name: "web", Doc: document(`'` + names[4][2:] + `': {}`)},
			User:  &summary.Module{},
		}}, dir)
		if err != nil {
			t.Fatal(names, err)
		}
		next := map[string]string{}
		reached := map[string]bool{}
		for _, block := range drafts[0].Doc.Get("moved").List() {
			next[block.Get("from").Str()] = block.Get("to").Str()
			reached[block.Get("to").Str()] = true
		}
		for _, name := range names {
			for range 4 {
				name = cmp.Or(next[name], name)
			}
			if name != names[4] || next[name] != "" || len(reached) != len(next) {
				t.Fatalf("%v gives %v", names, next)
			}
		}
	}
}

func TestABadRecordIsNamedAtItsLine(t *testing.T) {
	for text, want := range map[string]string{
		`{"format": 2}`:                 "update tfsynth",
		`{}`:                            "does not say which format",
		"{\n\"web\": 1, \"format\": 1}": `json:2: the key "web" is not known`,
		`{"stacks/web/t.a": "t.b\"} evil {", "format": 1}`:                             "is not the address",
		`{"stacks/web/data.t.a": "data.t.b", "format": 1}`:                             "is not the address",
		`{"stacks/web/t.a": "module.b", "format": 1}`:                                  "only one is a module call",
		`{"stacks/web": "site", "format": 1}`:                                          `needs its new name under "to"`,
		`{"stacks/a": {"to": "c", "keeps": []}, "stacks/b": {"to": "c"}, "format": 1}`: "cannot both have become c",
		`{"stacks/a": {"to": "c", "keeps": ["S3.key"]}, "format": 1}`:                  `"keeps" must list`,
	} {
		if _, _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	if m, err := refactor.ParseMove(`t.a["x=y"]=module.m[0].t.b`); err != nil || m.From != `t.a["x=y"]` || m.To != "module.m[0].t.b" {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestSavingKeepsComments(t *testing.T) {
	const before = `// Head.
{ // Brace.
  "//": "Ask the platform team.",
  /* Until prod
     has applied. */
  "stacks/web/t.m[ 0 ]": "t.n", // Beside.
  "//": "A second.",
  "stacks/web/t.b" /* within */ : "t.c",
  // Goes back.
  "stacks/web/t.x": "t.y",
  "format": 1
  // Foot.
}
`
	const after = `// Head.
{ // Brace.
  "stacks/site/t.a": "t.d",
  "//": "A second.",
  /* within */
  "stacks/site/t.b": "t.c",
  "//": "Ask the platform team.",
  /* Until prod
     has applied. */
  "stacks/site/t.m[0]": "t.n", // Beside.
  "stacks/site/t.y": "t.x",
  "stacks/web": {"keeps":[],"to":"site"},
  // Goes back.
  // Foot.
  "format": 1
}
`
	record, dir, err := load(t, before)
	stagetest.Mentions(t, err, "")
	stagetest.Mentions(t, record.Add(refactor.Move{Stack: "web", From: "t.a", To: "t.d"}), "")
	stagetest.Mentions(t, record.Add(refactor.Move{Stack: "web", From: "t.y", To: "t.x"}), "")
	record.Rename(refactor.Rename{From: "web", To: "site"})
	for range 2 {
		stagetest.Mentions(t, record.Save(), "")
		if saved, _ := os.ReadFile(filepath.Join(dir, refactor.FileName)); string(saved) != after {
			t.Fatalf("got %s", saved)
		}
		record, err = refactor.Load(dir)
		stagetest.Mentions(t, err, "")
	}
}
