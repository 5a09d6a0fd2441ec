package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
)

func execCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "exec STACK -- ARGS...",
		Short: "Run any engine command in a stack",
		Long: `Run any engine command in a stack's folder, which is synthesized and initialised first.

The engine gets the terminal and the stack's variables, and its exit code becomes tfsynth's.
Relative paths in ARGS start in the stack's folder.`,
		Example: `  tfsynth exec web -- state list
  tfsynth exec web -- import aws_vpc.main vpc-0a1b
  tfsynth exec web --var-file prod.tfvars -- console`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case cmd.ArgsLenAtDash() != 1 || len(args) < 2:
				return diag.Errorf("", "exec takes one stack, then --, then the engine's arguments").
					WithFix("write it like `tfsynth exec web -- state list`")
			case c.json:
				return diag.Errorf("", "exec prints what the engine prints, so it has no --json").
					WithFix("put the engine's own -json after --")
			}
			return nil
		},
	}
	d := c.deployingFlags(cmd)
	d.stateFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		job := d.job(args[:1])
		job.Options.Color = !c.noColor && os.Getenv("NO_COLOR") == "" // the engine has the streams, and its own rules for them
		ask := func(_ *checkout.Checkout, o request.Options) (request.Request, error) {
			return request.ToExec(args[1], o)
		}
		terminal := engine.Terminal{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
		return job.Within(cmd.Context(), ask, func(co *checkout.Checkout, r request.Request) (err error) {
			c.exitCode, err = deploy.Exec(cmd.Context(), co, r, terminal, args[1:])
			return err
		})
	}
	return cmd
}
