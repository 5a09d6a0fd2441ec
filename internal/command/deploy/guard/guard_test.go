package guard

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/deploy/graph"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/dev/targettest"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

type states = map[string]state.Snapshot

// factsOf has a stack without an entry in held be unreadable.
func factsOf(r request.Request, stacks string, held states) Facts {
	all := targettest.Stacks(strings.Split(stacks, ",")...)
	return Facts{
		Request: r,
		Moved:   &refactor.Record{},
		Stacks:  all,
		Graph:   graph.New(all, func(*target.Stack) []target.Read { return nil }),
		StateOf: func(name string) (state.Snapshot, error) {
			if snapshot, exists := held[name]; exists {
				return snapshot, nil
			}
			return state.Snapshot{}, errors.New("access denied")
		},
		UnclaimedFiles: func(project.Roster) map[project.Include]*summary.Module { return nil },
	}
}

func expect(t *testing.T, name string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %q", name, err, want)
	}
}

func TestBeforeInit(t *testing.T) {
	apply := request.Request{Action: request.Apply}
	destroy := request.Request{Action: request.Destroy}
	destroyAll := request.Request{Action: request.Destroy, Options: request.Options{Stacks: []string{"*"}}}
	reconfigure := request.Request{Action: request.Apply, Init: request.Init{Course: request.Reconfigure}}
	saving := func(file string) request.Request {
		return request.Request{Action: request.Plan, Arguments: []string{"-out=" + file}}
	}
	for name, c := range map[string]struct {
		request request.Request
		stacks  string
		// The last stack is at, or has left, the key of the first.
		shares, hasLeft bool
		want            string
	}{
		"all is well":              {apply, "a,b", false, false, ""},
		"a destroy of one":         {destroy, "a,(b)", false, false, ""},
		"a destroy of several":     {destroy, "a,b", false, false, "needs to be told which stacks"},
		"a destroy of all":         {destroyAll, "a,b", false, false, ""},
		"a plan in each folder":    {saving("plan"), "a,b", false, false, ""},
		"one file for two plans":   {saving("../plan"), "a,b", false, false, "in one file"},
		"one state for two":        {apply, "a,(b)", true, false, "keep their state in one place"},
		"neither is chosen":        {apply, "(a),c,(b)", true, false, ""},
		"only reading it":          {request.Request{Action: request.Output}, "a,b", true, false, ""},
		"a place that was left":    {apply, "a,b", false, true, "would take over the state of stack b"},
		"given up":                 {reconfigure, "a,b", false, true, ""},
		"not another's to give up": {reconfigure, "a,(b)", false, true, "would take over"},
	} {
		all := targettest.Stacks(strings.Split(c.stacks, ",")...)
		last := all[len(all)-1]
		if c.shares {
			last.Backend = all[0].Backend
		}
		expect(t, name, BeforeInit(c.request, all, func(s *target.Stack) []state.EarlierPlace {
			if s != last || !c.hasLeft {
				return nil
			}
			return []state.EarlierPlace{{Place: all[0].Place, Group: state.Default}}
		}), c.want)
	}
}

func TestBeforePlans(t *testing.T) {
	var empty state.Snapshot
	full := targettest.State("1", "a.b")
	ignore := request.Options{IgnoreMissing: true}
	targeted := request.Options{Targets: []string{"a.b"}}
	for name, c := range map[string]struct {
		action request.Action
		flags  request.Options
		stacks string
		held   states
		want   string
	}{
		"on top of nothing":      {request.Apply, request.Options{}, "(base),web base", states{"base": empty}, "is not applied yet"},
		"on top of something":    {request.Apply, request.Options{}, "(base),web base", states{"base": full}, ""},
		"on top of the unknown":  {request.Apply, request.Options{}, "(base),web base", nil, "access denied"},
		"both are applied":       {request.Apply, request.Options{}, "base,web base", nil, ""},
		"only a plan":            {request.Plan, request.Options{}, "(base),web base", nil, ""},
		"told not to look":       {request.Apply, ignore, "(base),web base", nil, ""},
		"still needed":           {request.Destroy, request.Options{}, "base,(web) base", states{"web": full}, "is still needed by"},
		"no longer needed":       {request.Destroy, request.Options{}, "base,(web) base", states{"web": empty}, ""},
		"perhaps needed":         {request.Destroy, request.Options{}, "base,(web) base", nil, "access denied"},
		"an address in two":      {request.Plan, targeted, "a,b", states{"a": full, "b": full}, "several stacks have a.b: a, b"},
		"an address in only one": {request.Plan, targeted, "a,b", states{"a": full, "b": empty}, ""},
	} {
		expect(t, name, BeforePlans(factsOf(request.Request{Action: c.action, Options: c.flags}, c.stacks, c.held)), c.want)
	}
}

func TestAProtectedResourceThatGoesToAnotherStack(t *testing.T) {
	for name, c := range map[string]struct {
		action    request.Action
		stacks    string
		protected []string
		want      string
		arrivals  int
	}{
		"stops an apply":         {request.Apply, "new,old", []string{"db.main"}, "this would destroy db.main", 0},
		"also of the new alone":  {request.Apply, "new,(old)", []string{"db.main"}, "this would destroy db.main", 0},
		"is news to a part plan": {request.Plan, "new,(old)", []string{"db.main"}, "", 1},
		"unless it is not":       {request.Apply, "new,old", nil, "", 0},
	} {
		f := factsOf(request.Request{Action: c.action}, c.stacks, states{"new": {}, "old": targettest.State("1", "db.main")})
		f.Stacks[0].Config.Resources["db.main"] = true
		f.Stacks[1].History.Protected = c.protected
		arrivals, err := Crossings(f)
		expect(t, name, err, c.want)
		if len(arrivals["new"]) != c.arrivals {
			t.Errorf("%s: got %v", name, arrivals)
		}
	}
}

// planOf takes "ACTION TYPE.NAME".
func planOf(t *testing.T, changes ...string) plan.Planned {
	var all []string
	for _, change := range changes {
		action, address, _ := strings.Cut(change, " ")
		kind, name, _ := strings.Cut(address, ".")
		const form = `{"address": %q, "mode": "managed", "type": %q, "name": %q,
			"change": {"actions":[%q], "before": {"size": 1}, "after": {"size": 1}}}`
		all = append(all, fmt.Sprintf(form, address, kind, name, action))
	}
	data := fmt.Appendf(nil, `{"format_version": "1.2", "resource_changes": [%s]}`, strings.Join(all, ","))
	shown, err := engine.ParsePlan(data)
	if err != nil {
		t.Fatal(err)
	}
	return plan.Planned{HasChanges: true, Shown: shown, Effect: plan.EffectOf(shown, false)}
}

func TestBeforeApply(t *testing.T) {
	protect := func(f *Facts) { f.Stacks[0].History.Protected = []string{"db.old"} }
	destroy := func(f *Facts) {
		protect(f)
		f.Request.Destroying = true
	}
	include := func(f *Facts) {
		f.UnclaimedFiles = func(project.Roster) map[project.Include]*summary.Module {
			return map[project.Include]*summary.Module{{Stacks: "former"}: {Resources: map[string]bool{"db.old": true}}}
		}
	}
	forget := func(f *Facts) {
		f.Request.Env = []string{"TF_CLI_ARGS_plan=-var a=1"}
	}
	for name, c := range map[string]struct {
		change  func(*Facts)
		changes []string
		want    string
	}{
		"a rename":                    {func(*Facts) {}, []string{"delete db.old", "create db.new"}, ""},
		"a rename of the protected":   {protect, []string{"delete db.old", "create db.new"}, "which prevent_destroy has protected"},
		"its removal":                 {protect, []string{"delete db.old"}, ""},
		"a destroy":                   {destroy, []string{"delete db.old"}, ""},
		"what a former name includes": {include, []string{"delete db.old"}, `the files in "include" for "former"`},
		"something else beside that":  {include, []string{"delete db.other"}, ""},
		"a loss without variables":    {forget, []string{"delete db.old"}, "planned without the variables"},
		"a gain without variables":    {forget, []string{"create db.new"}, ""},
	} {
		r := request.Request{Action: request.Apply, Command: "apply"}
		r.AutoApprove = true
		f := factsOf(r, "web", nil)
		c.change(&f)
		planned := planOf(t, c.changes...)
		expect(t, name, BeforeApply(f, f.Stacks[0], f.Review(f.Stacks[0], planned, nil), planned.Effect), c.want)
	}
}

func TestWhichPlansAreRead(t *testing.T) {
	const plain = `"mode": "managed", "type": "db", "name": "a", "instances": [{}]`
	for name, c := range map[string]struct {
		held, declared string
		want           bool
	}{
		"it stays":         {plain, `"a": {}`, false},
		"only data goes":   {`"mode": "data", "type": "db", "name": "a", "instances": [{}]`, ``, false},
		"it is undeclared": {plain, `"b": {}`, true},
		"it gets a count":  {plain, `"a": {"count": 0}`, true},
		"or keys":          {plain, `"a": {"for_each": {}}`, true},
		"or is disabled":   {plain, `"a": {"lifecycle": {"enabled": false}}`, true},
		"it loses its key": {strings.Replace(plain, "{}", `{"index_key": 1}`, 1), `"a": {}`, true},
		"its count holds":  {strings.Replace(plain, "{}", `{"index_key": 1}`, 1), `"a": {"count": 2}`, false},
		"its count drops":  {strings.Replace(plain, "{}", `{"index_key": 1}`, 1), `"a": {"count": 1}`, true},
		"or may drop":      {strings.Replace(plain, "{}", `{"index_key": 0}`, 1), `"a": {"count": "${var.n}"}`, true},
		"it is a module's": {`"module": "module.m", ` + plain, `"a": {}`, true},
	} {
		held, err := state.ParseSnapshot([]byte(`{"version": 4, "resources": [{` + c.held + `}]}`))
		f := factsOf(request.Request{}, "web", states{"web": held})
		f.Stacks[0].Document = func() *jsondoc.Node { return jsondoc.FromValid([]byte(`{"resource": {"db": {` + c.declared + `}}}`)) }
		if got := f.MayLeaveBehind(f.Stacks[0]); got != c.want || err != nil {
			t.Errorf("%s: got %t, %v", name, got, err)
		}
	}
	if f := factsOf(request.Request{}, "web", nil); !f.MayLeaveBehind(f.Stacks[0]) {
		t.Error("a state that cannot be read passes for an empty one")
	}
}

func TestAStackThatCannotBeReadIsTakenNotToHaveItYet(t *testing.T) {
	for name, c := range map[string]struct {
		held states
		want string
	}{
		"unreadable":     {states{}, "the state of that stack cannot be read"},
		"empty":          {states{"new": {}}, "this would destroy db.main"},
		"it has its own": {states{"new": targettest.State("2", "db.main")}, ""},
	} {
		c.held["old"] = targettest.State("1", "db.main")
		f := factsOf(request.Request{Action: request.Apply}, "(new),old", c.held)
		f.Stacks[0].Config.Resources["db.main"] = true
		f.Stacks[0].Config.Protected = []string{"db.main"}
		_, err := Crossings(f)
		expect(t, name, err, c.want)
	}
}

func TestNamesakesInModules(t *testing.T) {
	for name, c := range map[string]struct {
		held, protected []string
		want            string
	}{
		"unrelated":          {[]string{"module.queue.db.this"}, nil, ""},
		"once protected":     {[]string{"module.queue.db.this"}, []string{"module.queue.db.this"}, "destroy module.queue.db.this"},
		"out of the root":    {[]string{"db.this"}, nil, "this would destroy db.this"},
		"two for one target": {[]string{"db.this", "module.m.db.this"}, []string{"module.m.db.this"}, "several fit equally"},
	} {
		f := factsOf(request.Request{Action: request.Apply}, "new,old", states{"new": {}, "old": targettest.State("1", c.held...)})
		f.Stacks[0].Config.Calls = map[string]*summary.Call{"database": {}}
		f.Stacks[0].History.Protected = []string{"module.database.db.this"}
		f.Stacks[1].History.Protected = c.protected
		_, err := Crossings(f)
		expect(t, name, err, c.want)
	}
}
