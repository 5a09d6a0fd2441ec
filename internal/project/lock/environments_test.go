package lock

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/pinning"
)

func randomState(random *rand.Rand) State {
	version := func() pinning.Version {
		v, _ := pinning.ParseVersion(fmt.Sprintf("1.%d.0", random.IntN(3)))
		return v
	}
	s := State{}.Clone()
	for _, name := range []string{"random", "null"} {
		p, _ := addr.ParseProvider(name)
		p = p.On([]string{addr.TerraformHost, addr.TofuHost}[random.IntN(5)/4])
		s.Shared[p] = Entry{Version: version(), Hashes: []string{fmt.Sprint("h1:", random.IntN(2))}}
		if random.IntN(2) == 0 {
			s.Providers["web"] = Entries{p: {Version: version()}}
		}
		if random.IntN(3) > 0 {
			s.Modules["web/"+name] = Module{Source: "acme/vpc/aws", Revision: Revision{Version: version()}}
		}
	}
	return s
}

func commitAndLoad(t *testing.T, dir string, updates []Update, environments ...string) *Project {
	t.Helper()
	if err := Commit(dir, updates, func(commit func() error) error { return commit() }); err != nil {
		t.Fatal(err)
	}
	p, err := Load(dir, environments...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestWritingOneEnvironmentLeavesTheOthersAsTheyWere(t *testing.T) {
	environments := []string{"dev", "staging", "prod"}
	for seed := range 40 {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		dir := t.TempDir()
		first := randomState(random)
		updates, _ := new(Project).Updates(first)
		p := commitAndLoad(t, dir, updates, environments...)
		want := map[string]State{"dev": first, "staging": first, "prod": first}
		for range 8 {
			moved := environments[random.IntN(3)]
			want[moved] = randomState(random)
			updates, err := p.In(moved).Updates(want[moved])
			if err != nil {
				t.Fatal(err)
			}
			p = commitAndLoad(t, dir, updates, environments...)
			for name, state := range want {
				if got := p.In(name).State; !reflect.DeepEqual(got.Clone(), state.Clone()) {
					t.Fatalf("seed %d: after writing %s, %s has\n%v\nwant\n%v", seed, moved, name, got, state)
				}
			}
		}
	}
}

func TestAnEnvironmentThatComesOrGoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	dir := t.TempDir()
	p := commitAndLoad(t, dir, nil, "dev", "prod")
	updates, _ := p.In("dev").With(randomState(random)).In("prod").Updates(randomState(random))
	before := commitAndLoad(t, dir, updates, "dev", "prod")
	for declared, written := range map[string]int{"dev": 0, "prod dev qa": 1} {
		dev := commitAndLoad(t, dir, nil, strings.Fields(declared)...).In("dev")
		compared, _ := dev.Updates(dev.State)
		completed, _ := dev.Completing().Updates(dev.State)
		if len(compared) > 0 || len(completed) != written {
			t.Errorf("with %s, a check sees %d changes, and a run makes %d", declared, len(compared), len(completed))
		}
		if !maps.EqualFunc(dev.Shared, before.In("dev").Shared, Entry.Equal) {
			t.Errorf("with %s, dev has other versions", declared)
		}
	}
	if _, err := Load(dir, "development", "prod"); err == nil || !strings.Contains(err.Error(), "if it was renamed") {
		t.Errorf("a renamed environment gives %v", err)
	}
}
