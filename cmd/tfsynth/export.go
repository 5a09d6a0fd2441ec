package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/synth"
)

func exportCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [STACK...] --to DIR",
		Short: "Write the stacks as HCL, to review, scan or publish",
		Long: `Write the stacks as HCL, pinned as synth would pin them, once the text is proved to mean what the JSON does.

One stack named in full goes into DIR itself. Otherwise each goes into DIR/STACK.`,
		Example: `  tfsynth export --to hcl
  tfsynth export network --module-mode --to ../terraform-aws-network
  tfsynth export --to hcl --check`,
		ValidArgsFunction: c.completion(stackNames),
	}
	options := c.pipelineFlags(cmd)
	forceFlag(cmd)
	frozenFlag(cmd)
	to := cmd.Flags().String("to", "", "write into `DIR`")
	check := cmd.Flags().Bool("check", false, "write nothing; show what differs, and exit 2 if anything does")
	includeIgnored := cmd.Flags().Bool("include-ignored", false, "also take the files that git ignores")
	_ = cmd.MarkFlagDirname("to")
	cmd.RunE = func(cmd *cobra.Command, stacks []string) error {
		o := options()
		o.Stacks, o.Check, o.IncludeIgnored = stacks, *check, *includeIgnored
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(250) // the HCL parser makes much garbage, and collecting it as often as usual is slow
		}
		result, err := synth.Export(cmd.Context(), o, *to)
		if err != nil {
			return err
		}
		outdated := diag.Warningf("", "the export or the locks are out of date").WithFix("run this without --check, and commit the result")
		return c.showResult(result, *check, outdated)
	}
	return cmd
}
