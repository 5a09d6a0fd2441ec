//go:build unix

package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

func TestEnvironmentWalks(t *testing.T) { takeEnvironmentWalks(t, 3) }

func takeEnvironmentWalks(t *testing.T, count int) {
	t.Parallel()
	s := startServers(t)
	for seed := range count {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := newRollout(t, s, seed)
			w.take(16)
		})
	}
}

var (
	rolloutEnvironments = []string{"dev", "staging", "prod"}
	rolloutReleases     = []string{"3.4.3", "3.5.1", "3.6.0", "3.6.3", "3.7.2", "3.9.0"}
)

// versions are an environment's provider and module.
type versions struct{ provider, module string }

// rollout does to three environments what a team does, in any order. It judges by what the servers hold, and by a model of the versions.
type rollout struct {
	*team
	random   *rand.Rand
	servers  *servers
	registry *testenv.Registry
	// kind is the backend's. With http each environment has an address, and otherwise a workspace.
	kind string
	// name is the stack's, and places has each environment's. The backend never has the name in it, but the call's lock does.
	name      string
	places    map[string]testenv.Backend
	published int
	want      map[string]versions
	ids       map[string]string
	log       []string
}

func newRollout(t *testing.T, s *servers, seed int) *rollout {
	w := &rollout{
		team:    newTeam(t, testenv.Engines[seed%2]),
		random:  rand.New(rand.NewPCG(uint64(seed), 26)),
		servers: s,
		kind:    remoteKinds[seed%3],
		name:    "web",
		places:  map[string]testenv.Backend{},
		want:    map[string]versions{},
		ids:     map[string]string{},
	}
	w.registry = trustedRegistry(w.Sandbox)
	w.Write("../module/main.tf", "# empty\n")
	w.Write(".gitignore", "cdktf.out\n")
	w.Run("git", "init", "-q")
	w.publish()
	common := s.place(w.kind)
	for _, name := range rolloutEnvironments {
		w.want[name] = w.newest()
		w.places[name] = common
		if w.kind == "http" {
			w.places[name] = s.place(w.kind)
		}
	}
	w.writeProject()
	w.do("synth")
	return w
}

func (w *rollout) workspace(environment string) string {
	if w.kind == "http" {
		return "default"
	}
	return environment
}

func (w *rollout) writeProject() {
	environments := map[string]any{}
	for name, place := range w.places {
		w.Write(name+".tfbackend.json", asJSON(place.Settings))
		environments[name] = map[string]any{
			"backendConfig": []string{name + ".tfbackend.json"},
			"workspace":     w.workspace(name),
			"vars":          map[string]string{"stage": name},
		}
	}
	w.Write("cdktf.json", asJSON(map[string]any{"stacks": map[string]string{w.name: "web.tf.json"}, "environments": environments}))
	w.Write("web.tf.json", fmt.Sprintf(`{
		"terraform": {"backend": {%q: {}}},
		"variable": {"stage": {}},
		"module": {"net": {"source": "%s/acme/vpc/aws"}},
		"resource": {"random_pet": {"name": {"prefix": "${var.stage}", "length": 4}}}
	}`, w.kind, w.registry.Host()))
}

func (w *rollout) newest() versions {
	return versions{provider: rolloutReleases[w.published-1], module: fmt.Sprintf("1.%d.0", w.published)}
}

func (w *rollout) publish() {
	if w.published < len(rolloutReleases) {
		w.published++
		w.Must(w.Publish("random", w.newest().provider))
		w.Must(w.registry.Publish("acme/vpc/aws", w.newest().module, filepath.Join(w.Dir, "..", "module")))
	}
}

func (w *rollout) fail(format string, args ...any) {
	w.T.Fatalf("%s\n\n%s", fmt.Sprintf(format, args...), strings.Join(w.log, "\n"))
}

func (w *rollout) exits(want int, line string) string {
	out, code := w.try(line)
	w.log = append(w.log, "$ "+line, ownLines(out))
	if code != want {
		w.fail("%s: exit %d, want %d", line, code, want)
	}
	return out
}

func (w *rollout) do(line string) string { return w.exits(0, line) }

func (w *rollout) states() map[string]string {
	all := map[string]string{}
	for name, place := range w.places {
		all[name] = string(place.Read(w.workspace(name)))
	}
	return all
}

func (w *rollout) take(steps int) {
	for step := range steps {
		order := w.random.Perm(len(rolloutEnvironments))
		own, other := rolloutEnvironments[order[0]], rolloutEnvironments[order[1]]
		before := w.states()
		// Each walk has every kind of step, and then any.
		kind := []int{0, 1, 0, 2, 3, 4, 5, 0}[step%8]
		if step >= 8 {
			kind = w.random.IntN(6)
		}
		w.step(kind, own, other)
		after := w.states()
		delete(before, own)
		delete(after, own)
		if !maps.Equal(before, after) {
			w.fail("a step in %s has changed another environment's state", own)
		}
		w.checkVersions()
	}
	for _, name := range rolloutEnvironments {
		w.apply(name, "")
	}
}

func (w *rollout) step(kind int, own, other string) {
	switch kind {
	case 0:
		w.apply(own, "")
	case 1:
		w.publish()
		w.do("upgrade --env " + own)
		w.want[own] = w.newest()
		w.publish()
	case 2:
		w.promote(own, other)
	case 3:
		w.rename(own)
	case 4:
		w.cloneAfresh()
	case 5:
		w.moveState(own)
	}
}

func (w *rollout) apply(environment, flag string) {
	out := w.do("apply --frozen --env " + environment + " " + flag)
	id := idIn(w.places[environment], w.workspace(environment))
	if known := w.ids[environment]; !strings.HasPrefix(id, environment+"-") || known != "" && id != known {
		w.fail("%s had %q, and now has %q", environment, known, id)
	}
	if strings.Contains(out, "is gone, but") {
		w.fail("a stack that was only renamed looks gone")
	}
	w.ids[environment] = id
}

// promote goes only upwards, since an older provider may not open the state.
func (w *rollout) promote(to, from string) {
	if slices.Index(rolloutReleases, w.want[from].provider) < slices.Index(rolloutReleases, w.want[to].provider) {
		to, from = from, to
	}
	w.do("upgrade --env " + to + " --from " + from)
	w.want[to] = w.want[from]
}

// rename does it in one environment first, whose versions must not reach the others under the new name.
func (w *rollout) rename(environment string) {
	w.apply(environment, "")
	old := w.name
	w.name += "x"
	w.writeProject()
	w.do(fmt.Sprintf("refactor --env %s --move %s=%s", environment, old, w.name))
	w.do("synth")
}

// cloneAfresh keeps only what git would have.
func (w *rollout) cloneAfresh() {
	w.log = append(w.log, "$ git clone")
	w.Run("git", "add", "--all")
	clone := filepath.Join(w.Dir, "..", fmt.Sprint("clone", len(w.log)))
	w.Run("git", "checkout-index", "--all", "--prefix="+clone+"/")
	w.Dir = filepath.Clean(clone)
	w.Run("git", "init", "-q")
	if outputs, _ := filepath.Glob(filepath.Join(w.Dir, "cdktf.out*")); len(outputs) > 0 {
		w.fail("git has taken %s", outputs)
	}
}

// moveState gives one environment another backend, while the others may stay in the one that they shared with it.
func (w *rollout) moveState(environment string) {
	w.apply(environment, "")
	if w.random.IntN(2) == 0 {
		w.cloneAfresh()
	}
	w.places[environment] = w.servers.place(w.kind)
	w.writeProject()
	if out := w.exits(1, "apply --env "+environment); !strings.Contains(out, "its backend changed") {
		w.fail("the changed backend is not named")
	}
	w.apply(environment, "--migrate-state")
	for _, other := range rolloutEnvironments {
		if other != environment && w.kind != "http" && idIn(w.places[environment], other) != "" {
			w.fail("the state of %s has come along", other)
		}
	}
}

func (w *rollout) checkVersions() {
	out, err := w.command("versions --json").Output()
	w.Must(err)
	for _, stack := range gjson.GetBytes(out, "stacks").Array() {
		name := stack.Get("environment").Str
		got := versions{provider: stack.Get("providers.0.resolved").Str, module: stack.Get("modules.0.resolved").Str}
		if got != w.want[name] {
			w.fail("%s has %v, want %v", name, got, w.want[name])
		}
	}
	if count := gjson.GetBytes(out, "stacks.#").Int(); count != 3 {
		w.fail("versions shows %d stacks", count)
	}
	records, _ := filepath.Glob(filepath.Join(w.Dir, "tfsynth.states", "*", "*.json"))
	for _, file := range records {
		if data, _ := os.ReadFile(file); strings.Contains(string(data), "hunter2") {
			w.fail("%s holds a secret", file)
		}
	}
}

// To make or lock a state, the engine takes a lock that all of a database's states share.
func TestFirstApplyOfManyStacksInOneDatabase(t *testing.T) {
	server := testenv.StartPostgres(t)
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		p := newTeam(t, engine)
		database := server.Backend(engine)
		for i := range 6 {
			name := fmt.Sprint("s", i)
			p.stack(name, with(database, map[string]any{"schema_name": name}))
		}
		p.ok("apply --parallelism 6")
	})
}
