//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// part is a pet in some groups, which may keep the id of an earlier one. Both apps below build a list of them.
type part struct {
	Path   []string
	Length int
	Keeps  int
}

const goParts = `package main

import (
	"encoding/json"
	"os"
	"strings"

	"example.com/app/generated/random/random_pet"
	"github.com/tfsynth/tfsynth/tf"
)

func main() {
	var parts []struct {
		Path          []string
		Length, Keeps int
	}
	data, _ := os.ReadFile("parts.json")
	_ = json.Unmarshal(data, &parts)
	app := tf.NewApp()
	scopes, ids := map[string]tf.Scope{"": app.Stack("web")}, []string{"none"}
	for _, p := range parts {
		scope, last := scopes[""], len(p.Path)-1
		for i, id := range p.Path[:last] {
			key := strings.Join(p.Path[:i+1], "/")
			if scopes[key] == nil {
				scopes[key] = tf.Group(scope, id)
			}
			scope = scopes[key]
		}
		args := random_pet.Args{Length: tf.Num(p.Length), Keepers: map[string]string{"k": ids[p.Keeps]}}
		ids = append(ids, random_pet.New(scope, p.Path[last], args).ID())
	}
	app.Main()
}
`

const nodeParts = `const c = require("cdktf"), { Construct } = require("constructs"), random = require("@cdktf/provider-random");
const app = new c.App(), web = new c.TerraformStack(app, "web"), ids = ["none"];
new random.provider.RandomProvider(web, "random");
for (const p of require("./parts.json")) {
  const scope = p.Path.slice(0, -1).reduce((parent, id) => parent.node.tryFindChild(id) ?? new Construct(parent, id), web);
  ids.push(new random.pet.Pet(scope, p.Path.at(-1), { length: p.Length, keepers: { k: ids[p.Keeps] } }).id);
}
app.synth();
`

// reshape renames a pet or a group, wraps a pet in a group, or takes one out of its groups.
func reshape(random *rand.Rand, parts []part) {
	p, fresh := &parts[random.IntN(len(parts))], fmt.Sprint("n", random.IntN(1e6))
	switch last := len(p.Path) - 1; random.IntN(4) {
	case 0:
		p.Path[last] = fresh
	case 1:
		p.Path = slices.Insert(p.Path, 0, fresh)
	case 2:
		p.Path = p.Path[last:]
	default:
		old := p.Path[0]
		for _, other := range parts {
			if other.Path[0] == old {
				other.Path[0] = fresh
			}
		}
	}
}

func TestRandomRefactoringsDestroyNothing(t *testing.T) {
	t.Parallel()
	for i, language := range []string{"Go", "CDKTF"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			p := &team{Sandbox: testenv.New(t, testenv.Engines[i], "random 3.7.2")}
			p.Write("cdktf.json", `{"app": "node main.js"}`)
			p.Write("main.js", nodeParts)
			if language == "Go" {
				p.remove("cdktf.json")
				p.ok("init --module example.com/app")
				p.Write("main.go", goParts)
			}
			random, parts := rand.New(rand.NewPCG(19, uint64(i))), make([]part, 14)
			for j := range parts {
				parts[j] = part{[]string{fmt.Sprint("group", j%3), fmt.Sprint("pet", j)}, 1 + random.IntN(2),
					random.IntN(2) * random.IntN(j+1)}
			}
			p.Write("parts.json", asJSON(parts))
			p.ok("apply")
			const rounds = 5
			settled := 0
			for range rounds {
				for range 4 {
					reshape(random, parts)
				}
				p.Write("parts.json", asJSON(parts))
				if output, code := p.try("refactor --auto-approve"); code == 0 {
					settled++
					p.ok("apply", "0 added, 0 changed, 0 destroyed")
				} else if regexp.MustCompile(`error: stack web: .* may have become`).MatchString(output) &&
					strings.Count(output, "error:") == strings.Count(output, "may have become") {
					p.ok("apply")
				} else {
					t.Fatal(output)
				}
			}
			if settled <= rounds/2 {
				t.Errorf("only %d of %d rounds were free of ambiguity", settled, rounds)
			}
		})
	}
}

func TestRefactorAndApplyAsk(t *testing.T) {
	t.Parallel()
	s := testenv.New(t, "terraform")
	s.Write("cdktf.json", `{"stacks": {"web": "web.tf.json"}}`)
	s.Write("web.tf.json", `{"resource": {"terraform_data": {"a": {}}}}`)
	s.Run("tfsynth", "apply", "--auto-approve")
	s.Write("web.tf.json", `{"resource": {"terraform_data": {"b": {}}}}`)
	term := onTerminal(s, "tfsynth", "apply")
	term.answer("run `tfsynth refactor` to keep it.\r\nApply stack web", "no\n")
	term.end(1, "declined")
	term = onTerminal(s, "tfsynth", "refactor")
	term.answer("approves: ", "no\n")
	term.end(1, "they were not recorded")
	term = onTerminal(s, "tfsynth", "refactor")
	term.answer("approves: ", "yes\n")
	term.end(0, "Recorded in tfsynth.moved.json: 1")
}

// renamedStack has a key that follows its name, and a reader.
func renamedStack(p *team, s *servers) {
	name := fmt.Sprint("old", s.count.Add(1))
	old, next := s.s3.Backend("live/"+name+".tfstate"), s.s3.Backend("live/new"+name+".tfstate")
	reader := s.place("s3")
	p.stack(name, old)
	p.stack("reader", reader, reading(old))
	p.ok("apply")
	id := p.created(old, "default")

	delete(p.stacks, name)
	p.stack("new"+name, next)
	p.stack("reader", reader, reading(next))
	p.ok("plan new"+name, "Stack "+name+" is gone, but its state in the backend s3 .* holds resources")
	p.ok("refactor --auto-approve", "--move "+name+"=NEW")
	p.ok("refactor --move " + name + "=new" + name)
	p.ok("plan --detailed-exitcode")

	// A fresh clone knows nothing of the old name, so it has to be told.
	p.remove("cdktf.out")
	p.ok("plan --detailed-exitcode")
	p.remove("cdktf.out")
	p.remove("tfsynth.moved.json")
	p.refused("refactor --move other=new"+name, "no stack other is gone")
	p.ok("refactor --move " + name + "=new" + name)
	p.ok("apply", "reader +unchanged")
	p.holds(old, "default", id)
	p.holds(next, "default", "")
}
