package resolve_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
)

// Stages of one app have the same stack with different constraints. They run in any order, while releases come out.
func TestStagesThatShareANameKeepTheirVersions(t *testing.T) {
	constraints := []string{"", "~> 1.0", "~> 2.0", ">= 1.1", "< 1.1", ">= 2", ">= 1, != 2.0.0", "1.1.0"}
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 22))
		who, settings := "web=", ""
		if seed%2 == 1 {
			who = "web:m="
		}
		w := &world{isApp: true}
		had := map[string]string{}
		w.publish("1.0.0 1.1.0 2.0.0")
		var log []string
		for step := range 16 {
			if step == 8 { // it allows all, and so must move nothing
				settings = `"terraformProviders": ["random@> 0.1"], "terraformModules": ["acme/vpc/aws@> 0.1"]`
			}
			stage := constraints[(int(seed)+random.IntN(3))%len(constraints)]
			before := fmt.Sprint(w.locks)
			s, err := w.solve(t, settings, stacks(who+stage), resolve.Question{})
			log = append(log, who+stage+" -> "+versions(s))
			last, known := had[stage]
			if err != nil || known && (versions(s) != last || step < 8 && fmt.Sprint(w.locks) != before) {
				t.Fatalf("seed %d: %v, with the locks %v after:\n%s", seed, err, w.locks, strings.Join(log, "\n"))
			}
			had[stage] = versions(s)
			w.publish(fmt.Sprintf("1.%d.0 2.%[1]d.0", step+2))
		}
	}
}

// Each story is runs in turn, with 1.0.0 and 2.0.0 published for the first, and newer releases before each of the others.
func TestAnAppsConstraintChanges(t *testing.T) {
	type run struct{ constraint, command, want string }
	for name, runs := range map[string][]run{
		"an upgrade moves one stage": {
			{constraint: "< 2", command: "", want: "1.0.0"},
			{constraint: ">= 2", command: "", want: "2.1.0"},
			{constraint: ">= 2", command: "upgrade", want: "2.2.0"},
			{constraint: "< 2", command: "", want: "1.0.0"},
			{constraint: ">= 2", command: "", want: "2.2.0"},
		},
		"so does one with an edit": {
			{constraint: "< 2", command: "", want: "1.0.0"},
			{constraint: ">= 2", command: "", want: "2.1.0"},
			{constraint: ">= 2.1", command: "upgrade", want: "2.2.0"},
			{constraint: "< 2", command: "", want: "1.0.0"},
		},
		"an upgrade passes a stage": {
			{constraint: "< 2", command: "", want: "1.0.0"},
			{constraint: ">= 1", command: "", want: "1.0.0"},
			{constraint: ">= 1", command: "upgrade", want: "2.2.0"},
			{constraint: "< 2", command: "", want: "1.0.0"},
		},
		"an edit moves nothing": {
			{constraint: "< 2", command: "", want: "1.0.0"},
			{constraint: ">= 2", command: "", want: "2.1.0"},
			{constraint: ">= 2.1", command: "", want: "2.1.0"},
		},
		"pruning forgets the other": {
			{constraint: "< 2", command: "", want: "1.0.0"},
			{constraint: ">= 2", command: "", want: "2.1.0"},
			{constraint: ">= 2", command: "prune", want: "2.2.0"},
			{constraint: ">= 1", command: "", want: "2.2.0"},
		},
	} {
		for _, who := range []string{"web=", "web:m="} {
			t.Run(name+"/"+who, func(t *testing.T) {
				w := &world{isApp: true}
				w.publish("1.0.0")
				for i, r := range runs {
					w.publish(fmt.Sprintf("2.%d.0 1.%d.0", i, max(0, i-1)))
					q := map[string]resolve.Question{
						"upgrade": {Upgrade: resolve.Select()},
						"prune":   {Upgrade: resolve.Select(), Prune: resolve.Select()},
					}[r.command]
					s, err := w.solve(t, "", stacks(who+r.constraint), q)
					if stagetest.Mentions(t, err, ""); versions(s) != "web:"+r.want {
						t.Fatalf("run %d: got %s, want %s", i, versions(s), r.want)
					}
				}
			})
		}
	}
}
