// Package report writes a plan as Markdown for a pull request: what a reviewer must not miss first, and as much detail as a comment holds.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/sys/markdown"
)

// Marker is a report's first line.
const Marker = "<!-- Written by tfsynth plan. -->\n"

// Limit is the most bytes that it has. GitHub takes 65,536 characters, and a workflow may add a line.
const Limit = 65_000

// Plan is what a run came to. It holds no secrets.
type Plan struct {
	Environment     string
	Stacks          []Stack
	Errors, Notices []string
	LeftOut         int
	Gone            []string
}

// Stack is one that has had its turn.
type Stack struct {
	Name, Status, Detail string
	// IsWhole says that Resources has all that the apply will do.
	IsPreview, IsWhole bool
	Resources          []plan.Resource
	// Lines describe the plan, as those of a diff.
	Lines []string
}

// Markdown gives each section a share of the room, so that a long one leaves some for the next.
func (p Plan) Markdown() string {
	title := "## Plan"
	if p.Environment != "" {
		title += " for " + markdown.Code(p.Environment)
	}
	text := Marker + title + "\n\n" + p.headline() + "\n"
	text += section("### Errors", "", bullets(p.Errors), Limit/16)
	text += section("### Destroyed or replaced", tableHead("Stack", "Resource", "Action"), p.losses(), Limit/3)
	text += section("### Stacks", tableHead("Stack", "Result", "Detail"), p.rows(), Limit/3)
	text += section("### Notices", "", bullets(slices.Concat(p.goneNotices(), p.Notices)), Limit/10)
	return text + p.details(Limit-len(text))
}

func (p Plan) headline() string {
	counts := map[plan.ResourceAction]int{}
	partial := 0
	for _, s := range p.Stacks {
		for _, r := range s.Resources {
			counts[r.Action]++
		}
		if !s.IsWhole {
			partial++
		}
	}
	if len(p.Errors) > 0 {
		return "**The plan has failed, and cannot be applied.**"
	}
	line := fmt.Sprintf("**%d to destroy, %d to replace**, %d to update and %d to create, in %s.",
		counts[plan.Delete], counts[plan.Replace], counts[plan.Update], counts[plan.Create], stacks(len(p.Stacks)))
	if partial > 0 {
		line += fmt.Sprintf(" **For %s not all is known, so more may follow.**", stacks(partial))
	}
	if p.LeftOut > 0 {
		line += fmt.Sprintf(" Left out as unchanged: %s.", stacks(p.LeftOut))
	}
	return line
}

func stacks(n int) string {
	if n == 1 {
		return "1 stack"
	}
	return fmt.Sprint(n, " stacks")
}

func (p Plan) losses() (rows []string) {
	for _, action := range []plan.ResourceAction{plan.Delete, plan.Replace} {
		verb := map[plan.ResourceAction]string{plan.Delete: "destroy", plan.Replace: "replace"}[action]
		for _, s := range p.Stacks {
			for _, r := range s.Resources {
				if r.Action == action {
					address := markdown.Code(markdown.Shortened(r.Address, longestCell))
					rows = append(rows, markdown.Row(markdown.Code(s.Name), address, verb))
				}
			}
		}
	}
	return rows
}

// rows has the unchanged stacks last, so that those are the first to be cut.
func (p Plan) rows() []string {
	var changed, unchanged []string
	for _, s := range p.Stacks {
		status := s.Status
		if s.IsPreview && s.IsWhole {
			status += ", previewed"
		}
		line := markdown.Row(markdown.Code(s.Name), status, markdown.Text(markdown.Shortened(s.Detail, longestCell)))
		if s.Status == "unchanged" {
			unchanged = append(unchanged, line)
		} else {
			changed = append(changed, line)
		}
	}
	return append(changed, unchanged...)
}

func (p Plan) goneNotices() (lines []string) {
	for _, name := range p.Gone {
		lines = append(lines, "Stack "+name+" is gone. This plan does not destroy what it has made.")
	}
	return lines
}

const longestCell = 400

func tableHead(names ...string) string { return markdown.Table(names) }

func bullets(texts []string) (lines []string) {
	for _, text := range texts {
		lines = append(lines, "- "+markdown.Text(markdown.Shortened(text, longestCell))+"\n")
	}
	return lines
}

// section has as many lines as fit into some bytes, and counts the others.
func section(title, head string, lines []string, room int) string {
	if len(lines) == 0 {
		return ""
	}
	shown := fitting(lines, room)
	text := "\n" + title + "\n\n" + head + strings.Join(lines[:shown], "")
	if shown < len(lines) {
		text += fmt.Sprintf("\n**And %d more, for which a comment has no room.** The job's log has all.\n", len(lines)-shown)
	}
	return text
}

func fitting(lines []string, room int) int {
	for i, line := range lines {
		if room -= len(line); room < 0 {
			return i
		}
	}
	return len(lines)
}
