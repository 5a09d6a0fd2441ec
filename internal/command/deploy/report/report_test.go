package report

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
)

func TestAnyPlanFitsAComment(t *testing.T) {
	for _, size := range []struct{ stacks, resources, width int }{{1, 20000, 5}, {2000, 3, 5}, {30, 300, 50}, {2, 2, 100000}} {
		var p Plan
		wide := strings.Repeat("é`<", size.width)
		for i := range size.stacks {
			s := Stack{Name: fmt.Sprint("s", i), Status: "changes", Detail: wide}
			for range size.resources {
				s.Resources = append(s.Resources, plan.Resource{Address: "a.replaced" + wide, Action: plan.Replace})
				s.Lines = append(s.Lines, "! "+wide)
			}
			p.Stacks = append(p.Stacks, s)
			p.Notices = append(p.Notices, wide)
		}
		lost := []plan.Resource{{Address: "a.lost", Action: plan.Delete}}
		p.Stacks = append(p.Stacks, Stack{Name: "last", Resources: lost, Lines: []string{"- a.lost: delete"}})
		text := p.Markdown()
		if len(text) > Limit || !utf8.ValidString(text) || strings.Count(text, "\n<details>") != strings.Count(text, "\n</details>") {
			t.Errorf("%v: %d bytes, or cut in the wrong place", size, len(text))
		}
		count := fmt.Sprint(size.stacks*size.resources, " to replace")
		for _, want := range []string{"---|\n| `last` | `a.lost` | destroy |", "- a.lost: delete", count} {
			if !strings.Contains(text, want) {
				t.Errorf("%v: it lacks %q", size, want)
			}
		}
	}
}
