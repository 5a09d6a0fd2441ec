package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/upgraded"
	"github.com/tfsynth/tfsynth/synth"
)

func upgradeCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "upgrade [NAME...]",
		Short: "Move locked versions up, within the declared constraints",
		Long: `Move locked versions up, within the declared constraints, and synthesize again.

NAME is a provider's local name, a terraformModules name or an address, with provider: or module:
in front where that is ambiguous. With no NAME everything moves.

With --env only that environment moves, and with --from it gets exactly the versions of another.
The locks keep what this run does not use, since another app may. --prune drops that.`,
		Example: `  tfsynth upgrade --dry-run
  tfsynth upgrade random module:vpc --report upgrade.md
  tfsynth upgrade --env prod --from dev`,
		ValidArgsFunction: c.completion(declaredNames),
	}
	options := c.pipelineFlags(cmd)
	forceFlag(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "show what would move, and write nothing")
	prune := cmd.Flags().Bool("prune", false, "drop the locks' entries that this run does not use")
	reportFile := cmd.Flags().String("report", "", "write Markdown for a pull request to `FILE`")
	var from string
	c.environmentFlag(cmd, "from", &from, "take the versions of the environment `NAME`, in place of the newest")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		o := options()
		o.Check, o.Prune = *dryRun, *prune
		o.From = from
		writeReport, err := reporting(&o, *reportFile, upgraded.Marker)
		if err != nil {
			return err
		}
		result, err := synth.Upgrade(cmd.Context(), o, names...)
		if err != nil {
			return err
		}
		if err := writeReport(); err != nil {
			return err
		}
		if *dryRun {
			c.log.Report(diag.Notef("", "this was a dry run, so no lock or output was written"))
		}
		return emit(c, result, func() {
			var rows [][]string
			for _, move := range result.Moves {
				switch {
				case move.Held == synth.HeldByBindings:
					move.Held += ": " + move.HeldBy
				case from != "":
					move.Held = "as in " + from
				case move.From == move.To:
					move.Held = strings.TrimSpace("newest " + move.Held)
				}
				rows = append(rows, []string{move.Environment, move.Kind, move.Source, move.From, move.To, brief(move.Stacks), move.Held})
			}
			for _, entry := range result.Pruned {
				rows = append(rows, []string{entry.Environment, entry.Kind, entry.Source, entry.Version, "", entry.Key, "pruned"})
			}
			c.table("ENV KIND SOURCE OLD NEW STACKS NOTE", rows)
			if len(rows) == 0 {
				c.printf("No stack uses anything to upgrade.\n")
			}
		})
	}
	return cmd
}
