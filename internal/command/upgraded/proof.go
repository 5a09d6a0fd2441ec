package upgraded

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/sys/markdown"
)

// Proof is what plans under the locked versions and under newer ones have shown.
type Proof struct {
	// Stacks are those that use something which might have moved. The versions that were taken change none of their plans.
	Stacks   []Planned
	Plans    int
	Held     []Hold
	Upgrades []SchemaUpgrade
	// Uncompared has the values that differ from plan to plan under any versions.
	Uncompared []Difference
}

// Holds reports whether it holds a subject back. A nil one holds none.
func (p *Proof) Holds(s resolve.Subject) bool {
	return p != nil && slices.ContainsFunc(p.Held, func(h Hold) bool { return h.Subject == s })
}

// Stack is one in an environment.
type Stack struct{ Environment, Name string }

func (s Stack) String() string {
	if s.Environment == "" {
		return s.Name
	}
	return s.Name + " in " + s.Environment
}

// Planned is a stack that was.
type Planned struct {
	Stack
	IsDeployed bool
}

// Hold is a provider or a module that stops before its First release that changes a plan, or that has none.
type Hold struct {
	resolve.Subject
	First, Newest string
	// With names what that release brings along.
	With        []string
	Differences []Difference
}

// Difference is a synth.PlanDifference.
type Difference struct {
	Environment, Stack, Failure string
	Address, Action, Otherwise  string
	Arguments                   []string
}

// Where names its stack, if it has one.
func (d Difference) Where() string { return Stack{Environment: d.Environment, Name: d.Stack}.String() }

// Effect says what the release plans, beside what the locked one does.
func (d Difference) Effect() string {
	switch {
	case d.Stack == "":
		return "it cannot be had: " + d.Failure
	case d.Failure != "":
		return "its plan fails: " + d.Failure
	case d.Otherwise == "":
		return d.Action
	case d.Otherwise == d.Action:
		return d.Action + ", with other values"
	}
	return cmp.Or(d.Action, "nothing") + ", in place of " + d.Otherwise
}

func (d Difference) uncompared() string {
	const message = "%s: %s is not compared in %s, which differs from plan to plan"
	return fmt.Sprintf(message, d.Where(), d.Address, cmp.Or(strings.Join(d.Arguments, ", "), "its value"))
}

// SchemaUpgrade is a plan.SchemaUpgrade by a release that was taken.
type SchemaUpgrade struct {
	Stack
	Source, Version, Type string
	From, To              int
}

// Warnings has one for each value that is not proved, and for each type of resource whose state cannot go back.
func (p *Proof) Warnings() (warnings []*diag.Diagnostic) {
	for _, d := range p.Uncompared {
		warnings = append(warnings, diag.Warningf("", "%s", d.uncompared()))
	}
	for _, u := range p.Upgrades {
		const message = "%s %s upgrades the state of %s from schema %d to %d; after the next apply, the older release cannot read it"
		warnings = append(warnings, diag.Warningf("", message, u.Source, u.Version, u.Type, u.From, u.To))
	}
	return warnings
}

func (p *Proof) write(b *strings.Builder) {
	b.WriteString("\n## Proof\n\n" + p.summary() + "\n")
	for _, d := range p.Uncompared {
		b.WriteString("\n" + markdown.Text(d.uncompared()) + ".\n")
	}
	header := []string{"Source", "First release", "Stack", "Resource", "Its plan", "Arguments"}
	section(b, "Held back by a plan", "No release was held back by a plan.", header, p.holdRows())
	if len(p.Upgrades) == 0 {
		return
	}
	var rows [][]string
	for _, u := range p.Upgrades {
		rows = append(rows, []string{
			markdown.Code(u.Source),
			markdown.Text(u.Version),
			markdown.Code(u.Type),
			strconv.Itoa(u.From) + " to " + strconv.Itoa(u.To),
			markdown.Text(u.String()),
		})
	}
	section(b, "No way back", "", []string{"Source", "Version", "Resource type", "State's schema", "Stack"}, rows)
	b.WriteString("\nThe next apply writes these in a form that the older release cannot read, even if it changes nothing else.\n")
}

func (p *Proof) summary() string {
	if len(p.Stacks) == 0 {
		return "No root stack could get other versions, so nothing was planned."
	}
	const most = 20
	var names []string
	for _, s := range p.Stacks {
		name := markdown.Text(s.String())
		if !s.IsDeployed {
			name += " (not deployed)"
		}
		names = append(names, name)
	}
	return fmt.Sprintf("These stacks plan the same after the upgrade as before it: %s. Plans made: %d.",
		strings.Join(diag.Some(names, most), ", "), p.Plans)
}

func (p *Proof) holdRows() (rows [][]string) {
	const mostArguments = 8
	for _, h := range p.Held {
		release := markdown.Text(h.First)
		if len(h.With) > 0 {
			release += ", with " + markdown.Code(strings.Join(h.With, ", "))
		}
		for _, d := range h.Differences {
			rows = append(rows, []string{
				markdown.Code(h.Source),
				release,
				markdown.Text(d.Where()),
				markdown.Code(d.Address),
				markdown.Text(d.Effect()),
				markdown.Code(strings.Join(diag.Some(d.Arguments, mostArguments), ", ")),
			})
		}
	}
	return rows
}
