package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/synth"
)

func convertCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert DIR --to DIR",
		Short: "Make a Go project of existing Terraform, and prove that it says the same",
		Long: `Make a Go project of a folder of .tf or .tf.json files, synthesize it, and compare the result with the source.

Every address stays, and the project uses the source's state. The source is never changed, and nothing is overwritten.`,
		Example: `  tfsynth convert legacy --to infra
  tfsynth convert modules/network --to network --module-mode
  tfsynth convert cdktf.out/stacks/web --to web --stack web`,
		Args: cobra.ExactArgs(1),
	}
	var conversion synth.Conversion
	cmd.Flags().StringVar(&conversion.To, "to", "", "write the project into `DIR`")
	cmd.Flags().StringVar(&conversion.Stack, "stack", "main", "the stack's `NAME`")
	cmd.Flags().StringVar(&conversion.GoModule, "module", "", "the project's Go module `PATH` (default from the folder's name)")
	cmd.Flags().BoolVar(&conversion.ModuleMode, "module-mode", false, "the source is a module for others to call, not a root")
	_ = cmd.MarkFlagDirname("to")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		conversion.From = args[0]
		result, err := synth.Convert(cmd.Context(), c.getOptions(), conversion)
		if err != nil {
			return err
		}
		return emit(c, result, func() {
			next := "plan    it should show no changes"
			if result.ModuleMode {
				next = "validate"
			}
			c.printf("Wrote %s\n", strings.Join(result.GoFiles, ", "))
			c.printf("Escapes from the typed library: %d tf.Raw, %d Override\n", result.Raw, result.Overrides)
			c.printf("Next, in %s: tfsynth %s\nBlocks proved equal: %d\n", conversion.To, next, result.Proved)
		})
	}
	return cmd
}
