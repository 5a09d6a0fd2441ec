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
		last := Stack{Name: "last", Resources: []plan.Resource{{Address: "a.lost", Action: plan.Delete}}, Lines: []string{"- a.lost: delete"}}
		p.Stacks = append(p.Stacks, last)
		text := p.Markdown()
		if len(text) > Limit || !utf8.ValidString(text) || strings.Count(text, "\n<details>") != strings.Count(text, "\n</details>") {
			t.Errorf("%v: %d bytes, or cut in the wrong place", size, len(text))
		}
		for _, want := range []string{"|\n| `last` | `a.lost` | destroy |", "- a.lost: delete", fmt.Sprint(size.stacks*size.resources, " to replace")} {
			if !strings.Contains(text, want) {
				t.Errorf("%v: it lacks %q", size, want)
			}
		}
	}
}
