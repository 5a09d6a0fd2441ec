//go:build unix

package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// servers hands out places that no other test has.
type servers struct {
	http     *testenv.HTTPStates
	postgres *testenv.Postgres
	s3       *testenv.S3
	count    atomic.Int32
}

func startServers(t *testing.T) *servers {
	return &servers{http: testenv.StartHTTPStates(t), postgres: testenv.StartPostgres(t), s3: testenv.StartS3(t)}
}

var remoteKinds = []string{"http", "pg", "s3"}

func (s *servers) place(kind string) testenv.Backend {
	name := fmt.Sprint("state", s.count.Add(1))
	switch kind {
	case "pg":
		return s.postgres.Backend(name)
	case "s3":
		return s.s3.Backend(name)
	}
	// Such states differ only in their query.
	return with(s.http.Backend("private/all?name="+name), map[string]any{"username": "me", "password": "hunter2"})
}

func TestBackends(t *testing.T) {
	t.Parallel()
	s := startServers(t)
	run := func(name string, test func(*team)) {
		t.Run(name, func(t *testing.T) {
			testenv.EachEngine(t, func(t *testing.T, engine string) {
				p := newTeam(t, engine)
				test(p)
				p.keepsNoSecret()
			})
		})
	}
	for _, kind := range remoteKinds {
		run(kind+" order and guards", func(p *team) { orderAndGuards(p, s, kind) })
		run(kind+" saved plan", func(p *team) { savedPlan(p, s, kind) })
		run(kind+" migration", func(p *team) { migration(p, s, kind) })
	}
	for name, test := range map[string]func(*team, *servers){
		"every workspace moves": everyWorkspaceMoves, "settings that do not decide": settingsThatDoNotDecide,
		"partial configuration":   partialConfiguration,
		"the environment decides": environmentDecides, "someone's own init": someonesOwnInit, "stale local state": staleLocalState,
		"a bad copy": badCopy, "a renamed stack": renamedStack,
	} {
		run(name, func(p *team) { test(p, s) })
	}
	t.Run("encryption", func(t *testing.T) { t.Parallel(); encryption(newTeam(t, "tofu"), s) })
	t.Run("Terraform 1.5", func(t *testing.T) { t.Parallel(); oldTerraform(newTeam(t, "terraform-old"), s) })
}

// savedPlan is a first deployment, for which some backends store an empty state as soon as it is looked at.
func savedPlan(p *team, s *servers, kind string) {
	first := s.place(kind)
	p.stack("base", first)
	p.stack("reader", s.place(kind), reading(first))
	file := filepath.Join(p.T.TempDir(), "saved")
	p.ok("plan --out "+file, `reader \| Previewed`)
	p.remove("cdktf.out")
	p.ok("apply --plan "+file, "base +applied", "reader +applied")
	p.refused("apply --plan "+file, "stack base: its state has changed")
}

func orderAndGuards(p *team, s *servers, kind string) {
	first, second, third := s.place(kind), s.place(kind), s.place(kind)
	p.stack("c", first)
	p.stack("b", second, reading(first))
	p.stack("a", third, reading(second))
	p.ok("list", `(?s)\nc .*\nb +root +c .*\na +root +b `)
	p.refused("apply b", "depends on stack c, which is not applied yet")
	p.ok("apply")
	p.remove("cdktf.out")
	p.refused("destroy c", "stack c is still needed by stack b")

	id := p.created(third, "default")
	p.stack("twin", third)
	p.ok("synth", "warning: stacks a and twin keep their state in one place")
	for _, line := range []string{"plan", "apply twin", "destroy a"} {
		p.refused(line, "error: stacks a and twin keep their state in one place")
	}
	p.holds(third, "default", id)
}

func migration(p *team, s *servers, kind string) {
	mine, theirs, next, last := s.place(kind), s.place(kind), s.place(kind), s.place(kind)
	other := newTeam(p.T.(*testing.T), p.Engine)
	other.stack("web", theirs)
	other.ok("apply")
	theirID := p.created(theirs, "default")
	p.stack("web", mine)
	p.ok("apply")
	id := p.created(mine, "default")

	p.stack("web", theirs)
	p.refused("apply", "its backend changed", "--migrate-state", "--reconfigure")
	p.refused("apply --migrate-state", "already holds another state")
	p.holds(theirs, "default", theirID)

	p.stack("web", next)
	p.ok("plan --migrate-state --detailed-exitcode", "the old state stays in")
	p.holds(next, "default", id)

	// The engine's record of the old backend is gone, and ours has no password.
	p.remove("cdktf.out/stacks/web/.terraform")
	p.stack("web", last)
	p.refused("apply", "its backend changed")
	p.ok("apply --migrate-state", "web +unchanged")
	p.holds(last, "default", id)

	// A fresh clone knows the place from the inventory, and takes the credentials of the new backend.
	p.remove("cdktf.out")
	cloned := s.place(kind)
	p.stack("web", cloned)
	p.refused("apply", "its backend changed", "tfsynth.states has the state in")
	p.ok("apply --migrate-state", "web +unchanged")
	p.holds(cloned, "default", id)

	// Nobody can see this change.
	p.remove("cdktf.out")
	p.remove("tfsynth.states")
	p.stack("web", s.place(kind))
	p.refused("plan --migrate-state", "knows of nothing to move")
}

func everyWorkspaceMoves(p *team, s *servers) {
	ids, workspaces := map[string]string{}, []string{"default", "blue", "green"}
	p.stack("web", p.local(""))
	for _, workspace := range workspaces {
		if workspace != "default" {
			p.ok("exec web -- workspace new " + workspace)
		}
		p.ok("apply")
		ids[workspace] = p.created(p.local(""), workspace)
	}
	p.ok("exec web -- workspace select default")
	single := s.place("http")
	p.stack("web", single)
	p.refused("plan --migrate-state", "has no workspace blue")
	p.holds(single, "default", "")

	// Only a workspace that is not in use is in the way.
	taken, other := s.place("pg"), newTeam(p.T.(*testing.T), p.Engine)
	other.stack("web", taken)
	other.ok("TF_WORKSPACE=green apply")
	p.stack("web", taken)
	p.refused("plan --migrate-state", "already holds another state, in workspace green")
	p.holds(taken, "default", "")
	p.holds(taken, "blue", "")

	for _, next := range []testenv.Backend{s.place("pg"), s.place("s3"), p.local("back")} {
		p.stack("web", next)
		p.ok("TF_WORKSPACE=blue plan --migrate-state --detailed-exitcode")
		for _, workspace := range workspaces {
			p.holds(next, workspace, ids[workspace])
			p.holds(p.local(""), workspace, "")
		}
	}
}

func settingsThatDoNotDecide(p *team, s *servers) {
	b := s.place("s3")
	p.stack("web", b)
	p.ok("apply")
	p.ok("TF_WORKSPACE=blue apply")
	id := p.created(b, "blue")
	b.Settings["workspace_key_prefix"] = "elsewhere"
	p.stack("web", with(b, map[string]any{"access_key": "tester", "secret_key": "hunter2-hunter2", "max_retries": 2}))
	if out := p.ok("plan --detailed-exitcode"); strings.Contains(out, "warning") {
		p.T.Fatal(out)
	}
	// The prefix does decide for that workspace, which is still remembered.
	p.refused("TF_WORKSPACE=blue apply", "its backend changed")
	p.ok("TF_WORKSPACE=blue plan --migrate-state --detailed-exitcode")
	p.holds(b, "blue", id)
}

func partialConfiguration(p *team, s *servers) {
	dev, prod := s.place("http"), s.place("http")
	p.stack("web", with(dev, map[string]any{"address": nil, "password": nil}))
	p.Write("env/prod.hcl", fmt.Sprintf("\ufeffaddress = %q\r\npassword = \"hunter2\"\r\n", prod.Settings["address"]))
	p.refused("plan", "address")
	p.refused("plan --backend-config address=x --backend-config pasword=hunter2", "pasword")
	p.ok("apply --backend-config password=hunter2 --backend-config username=a%{b${c --backend-config address=" +
		dev.Settings["address"].(string))
	id := p.created(dev, "default")
	p.ok("plan --detailed-exitcode", "with the settings that its folder was initialised with")

	p.refused("plan -C env --backend-config prod.hcl", "its backend changed", "--reconfigure")
	p.ok("apply -C env --backend-config prod.hcl --reconfigure", "stays there")
	if p.holds(dev, "default", id); p.created(prod, "default") == id {
		p.T.Fatal("dev's state was copied to prod")
	}

	// The engine's own variable does the same, and cannot make it copy over a state.
	p.Write("dev.hcl", fmt.Sprintf("address = %q\npassword = \"hunter2\"\n", dev.Settings["address"]))
	p.Vars = append(p.Vars, "TF_CLI_ARGS_init=-backend-config ../../../dev.hcl -force-copy")
	p.refused("plan", "already holds another state")
	p.holds(dev, "default", id)
}

func environmentDecides(p *team, s *servers) {
	one, two := s.place("pg"), s.place("pg")
	in := func(b testenv.Backend) string { return fmt.Sprint("PG_CONN_STR=", b.Settings["conn_str"]) }
	p.stack("web", testenv.Backend{Type: "pg"})
	p.ok(in(one) + " apply")
	p.ok(strings.Replace(in(one), "hunter2", "rotated", 1) + " plan --detailed-exitcode")
	p.refused(in(two)+" apply", "its backend changed")
	p.ok(in(two) + " plan --migrate-state --detailed-exitcode")
	p.holds(two, "default", p.created(one, "default"))

	p.stack("db", testenv.Backend{Type: "pg"})
	p.refused(in(two)+" apply", "error: stacks db and web keep their state in one place")
}

func someonesOwnInit(p *team, s *servers) {
	first, second := s.place("http"), s.place("http")
	p.stack("web", with(first, map[string]any{"address": nil}))
	p.ok("synth")
	engine := func(args ...string) { p.Run(p.Engine, append([]string{"-chdir=cdktf.out/stacks/web"}, args...)...) }
	engine("init", fmt.Sprint("-backend-config=address=", first.Settings["address"]))
	engine("apply", "-auto-approve")
	p.ok("plan --detailed-exitcode")

	p.stack("web", second)
	p.refused("plan", "its backend changed")
	p.ok("exec web -- init -migrate-state -force-copy")
	p.ok("plan --detailed-exitcode")
	p.holds(second, "default", p.created(first, "default"))
}

func staleLocalState(p *team, s *servers) {
	old, next := s.place("http"), s.place("http")
	p.stack("web", p.local(""))
	p.ok("apply")
	stale := p.Read("terraform.web.tfstate")
	p.stack("web", old)
	p.ok("plan --migrate-state --detailed-exitcode", "set aside as terraform.web.tfstate.migrated")
	p.stack("web", old, `"resource": {"terraform_data": {"later": {}}}`)
	p.ok("apply")

	p.remove("cdktf.out")
	p.remove("tfsynth.states")
	p.stack("web", next)
	p.refused("plan --migrate-state", "knows of nothing to move")
	p.holds(next, "default", "")

	// A file that the engine's own migration left behind stops nothing, but is named.
	p.Write("terraform.web.tfstate", stale)
	p.stack("web", old, `"resource": {"terraform_data": {"later": {}}}`)
	for _, line := range []string{"plan --detailed-exitcode --migrate-state", "plan --detailed-exitcode"} {
		p.remove("cdktf.out")
		p.ok(line, "terraform.web.tfstate holds another state than the one in use")
	}
	// Nor is it replaced by a move back.
	p.stack("web", p.local(""))
	p.refused("plan --migrate-state", "already holds another version of the state", "if that is an old copy")
}

func badCopy(p *team, _ *servers) {
	lossy := testenv.StartHTTPStates(p.T)
	lossy.Tamper = func(state []byte) []byte { return bytes.Replace(state, []byte(`"x"`), []byte(`"y"`), 1) }
	p.stack("web", p.local(""))
	p.ok("apply")
	id := p.created(p.local(""), "default")
	p.stack("web", lossy.Backend("private/locked"))
	p.refused("apply --migrate-state", "cannot read the state in")
	p.stack("web", lossy.Backend("lossy"))
	p.refused("apply --migrate-state", "does not hold what was to be copied there")
	p.holds(p.local(""), "default", id)

	p.Write("terraform.web.tfstate", p.Read("terraform.web.tfstate")[:100])
	p.stack("web", p.local("next"))
	p.refused("apply", "its backend changed")
	p.refused("apply --migrate-state", "cannot read the state in the file terraform.web.tfstate")
}

func encryption(p *team, s *servers) {
	const encrypted = `"variable": {"phrase": {"sensitive": true}}, "terraform": {"encryption": {
		"key_provider": {"pbkdf2": {"k": {"passphrase": "${var.phrase}", "iterations": 200000}}},
		"method": {"aes_gcm": {"m": {"keys": "${key_provider.pbkdf2.k}"}}},
		"state": {"method": "method.aes_gcm.m"}, "plan": {"method": "method.aes_gcm.m"}}}`
	p.Write("secret.auto.tfvars", `phrase = "hunter2-hunter2-hunter2"`)
	p.stack("web", p.local("taken"), encrypted)
	p.ok("apply")
	before := p.Read("taken.tfstate")
	p.stack("web", p.local("mine"), encrypted)
	p.refused("apply", "its backend changed")
	p.ok("apply --reconfigure --json", `"add": 1`)
	p.stack("web", p.local("taken"), encrypted)
	if p.refused("plan --migrate-state", "already holds another state"); p.Read("taken.tfstate") != before {
		p.T.Fatal("the encrypted state was overwritten")
	}
	remote := s.place("s3")
	p.stack("web", remote, encrypted)
	p.refused("plan --migrate-state --var phrase=not-the-right-passphrase", "cannot read the state in the file mine.tfstate")
	if p.ok("plan --migrate-state --detailed-exitcode"); !bytes.Contains(remote.Read("default"), []byte("encrypted_data")) {
		p.T.Fatal("the copy is not encrypted")
	}
	p.ok("output", "web.id = ")
	p.ok("exec web -- state list", "terraform_data.x")
	p.ok("destroy", "web +destroyed")
}

func oldTerraform(p *team, s *servers) {
	if version := p.Run(p.Engine, "version"); !strings.HasPrefix(version, "Terraform v1.5.7") {
		p.T.Fatal(version)
	}
	base := s.place("pg")
	p.Write("terraform.tfvars", `size = [1, 2]`)
	const sized = `"variable": {"size": {"type": "list(number)"}}, "output": {"size": {"value": "${var.size}"}}`
	p.stack("web", p.local("first"), sized)
	p.ok("validate")
	p.ok("apply")
	p.ok("TF_WORKSPACE=blue apply")
	id := p.created(p.local("first"), "blue")
	p.stack("web", base, sized)
	p.stack("reader", s.place("http"), reading(base))
	p.refused("apply --migrate-state", "stack reader: --migrate-state knows of nothing to move")
	p.ok("plan web --migrate-state")
	p.ok("apply --json", `"add": 1`)
	p.holds(base, "blue", id)
	p.ok("plan * --replace terraform_data.x", "reader +changes")
	p.ok("output", `web.size = \[1,2\]`)
	p.ok("exec web -- state list", "terraform_data.x")
	p.refused("destroy web", "still needed")
	p.ok("destroy *")
	p.holds(base, "default", "")
}
