package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/sys/sorted"
	"github.com/tfsynth/tfsynth/synth"
)

func versionsCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "versions [STACK...]",
		Short:             "Show each version and what decided it, or those of the environments side by side",
		Example:           "  tfsynth versions\n  tfsynth versions web --env prod --pinning floor",
		ValidArgsFunction: c.completion(stackNames),
	}
	options := c.pipelineFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, stacks []string) error {
		o := options()
		o.Stacks = stacks
		result, err := synth.Versions(cmd.Context(), o)
		if err != nil {
			return err
		}
		return emit(c, result, func() {
			switch {
			case !slices.ContainsFunc(result.Stacks, func(s synth.Stack) bool { return len(pinsOf(s)) > 0 }):
				c.printf("No stack uses a provider or a registry module.\n")
			case len(result.Environments) > 1:
				c.printSideBySide(result)
			default:
				c.printReasons(result.Stacks)
			}
		})
	}
	return cmd
}

func (c *cli) printReasons(stacks []synth.Stack) {
	var rows, reasons [][]string
	for _, s := range stacks {
		for _, pin := range pinsOf(s) {
			rows = append(rows, []string{s.Name, pin.Name, pin.Declared, pin.Resolved, pin.Written, pin.Rule})
			for _, constraint := range pin.Constraints {
				reasons = append(reasons, []string{s.Name, pin.Name, constraint.Constraint, constraint.From})
			}
		}
	}
	c.table("STACK NAME DECLARED RESOLVED WRITTEN RULE", rows)
	if len(reasons) > 0 {
		c.printf("\n")
	}
	c.table("STACK NAME CONSTRAINT FROM", reasons)
}

// printSideBySide has a row for each provider and module, whatever the stacks are called in each environment.
func (c *cli) printSideBySide(result *synth.Result) {
	type subject struct{ name, source string }
	var subjects []subject
	resolved := map[subject]map[string][]string{}
	for _, s := range result.Stacks {
		for _, pin := range pinsOf(s) {
			key := subject{name: pin.Name, source: pin.Source}
			if resolved[key] == nil {
				resolved[key] = map[string][]string{}
				subjects = append(subjects, key)
			}
			resolved[key][s.Environment] = sorted.Set(resolved[key][s.Environment], []string{pin.Resolved})
		}
	}
	header := "NAME SOURCE"
	rows := make([][]string, len(subjects))
	for i, s := range subjects {
		rows[i] = []string{s.name, s.source}
	}
	for _, e := range result.Environments {
		header += " " + e.Name
		for i, s := range subjects {
			rows[i] = append(rows[i], strings.Join(resolved[s][e.Name], ","))
		}
	}
	c.table(header, rows)
}
