package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/synth"
)

func validateCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "validate [STACK...]",
		Short:             "Run the engine's validate, with no backend and no credentials",
		Example:           "  tfsynth validate\n  tfsynth validate web --json",
		ValidArgsFunction: c.completion(stackNames),
	}
	options := c.pipelineFlags(cmd)
	variableFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, stacks []string) error {
		o := options()
		o.Stacks = stacks
		result, err := synth.Validate(cmd.Context(), o)
		if err != nil {
			return err
		}
		err = emit(c, result, func() {
			for _, s := range result.Stacks {
				for _, p := range s.Problems {
					summary := strings.TrimPrefix(p.Path+": "+p.Summary, ": ")
					c.printf("%s: %v\n", p.Severity, diag.Errorf(p.Where, "%s", summary).WithDetail(p.Detail))
				}
				title := strings.TrimSuffix(s.Name+" in "+s.Environment, " in ")
				if s.Valid {
					c.printf("%s: valid\n", title)
				} else {
					c.printf("%s: invalid\n", title)
				}
			}
		})
		invalid := slices.DeleteFunc(slices.Clone(result.Stacks), func(s synth.ValidatedStack) bool { return s.Valid })
		if len(invalid) > 0 {
			return fmt.Errorf("validation failed for %d of %d stacks", len(invalid), len(result.Stacks))
		}
		return err
	}
	return cmd
}
