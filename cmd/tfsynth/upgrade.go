package main

import (
	"slices"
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

NAME is a provider's local name, a module's or a call's name, or an address, with provider: or
module: in front where that is ambiguous. With no NAME everything moves.

With --prove each moves only as far as no stack's plan changes, and exit 2 says that one is held back.
With --env only that environment moves, and with --from it gets exactly the versions of another.
The locks keep what this run does not use, since another app may. --prune drops that.
With a module's NAME, --force also takes other content under the version that is locked.`,
		Example: `  tfsynth upgrade --dry-run
  tfsynth upgrade --prove --report upgrade.md
  tfsynth upgrade random module:vpc
  tfsynth upgrade --env prod --from dev`,
		ValidArgsFunction: c.completion(declaredNames),
	}
	d := &deploying{cli: c, pipeline: c.pipelineFlags(cmd)}
	forceFlag(cmd)
	d.placeFlags(cmd)
	d.parallelismFlag(cmd)
	proves := cmd.Flags().Bool("prove", false, "plan under the old and the new versions, and move only what changes no plan")
	dryRun := cmd.Flags().Bool("dry-run", false, "show what would move, and leave the locks alone")
	prune := cmd.Flags().Bool("prune", false, "drop the locks' entries that this run does not use")
	reportFile := cmd.Flags().String("report", "", "write Markdown for a pull request to `FILE`")
	var from string
	c.environmentFlag(cmd, "from", &from, "take the versions of the environment `NAME`, in place of the newest")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if !*proves && slices.ContainsFunc([]string{"backend-config", "parallelism"}, cmd.Flags().Changed) {
			return diag.Errorf("", "--backend-config and --parallelism are for the plans of --prove").WithFix("add that, or leave them out")
		}
		o := d.pipeline()
		o.Check, o.Prune = *dryRun, *prune
		o.From = from
		writeReport, err := reporting(&o, *reportFile, upgraded.Marker)
		if err != nil {
			return err
		}
		var result *synth.Result
		if *proves {
			result, err = synth.ProveUpgrade(cmd.Context(), o, d.flags, names...)
		} else {
			result, err = synth.Upgrade(cmd.Context(), o, names...)
		}
		if err != nil {
			return err
		}
		if err := writeReport(); err != nil {
			return err
		}
		if *dryRun {
			c.log.Report(diag.Notef("", "this was a dry run, so nothing has moved"))
		}
		c.differs(*proves && len(result.Proof.Held) > 0)
		return emit(c, result, func() {
			c.printUpgrade(result, from)
			if *proves {
				c.printProof(result.Proof)
			}
		})
	}
	return cmd
}

func (c *cli) printUpgrade(result *synth.Result, from string) {
	var rows [][]string
	for _, move := range result.Moves {
		switch {
		case move.Held == synth.HeldByPlan:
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
}

func (c *cli) printProof(proof *synth.Proof) {
	for _, held := range proof.Held {
		release := held.Source + " " + held.First
		if len(held.With) > 0 {
			release += ", with " + strings.Join(held.With, " and ") + ","
		}
		c.printf("\n%s is the first that is held back; the newest is %s:\n", release, held.Newest)
		for _, d := range held.Changes {
			c.printf("  %s\n", describeDifference(upgraded.Difference(d)))
		}
	}
	var stacks []string
	for _, s := range proof.Stacks {
		name := upgraded.Stack{Environment: s.Environment, Name: s.Name}.String()
		if !s.Deployed {
			name += " (not deployed)"
		}
		stacks = append(stacks, name)
	}
	const most = 8
	if len(stacks) > 0 {
		c.printf("\nThe same is planned as before in %s. Plans made: %d.\n", strings.Join(diag.Some(stacks, most), ", "), proof.Plans)
	}
}

func describeDifference(d upgraded.Difference) string {
	line := strings.Join(slices.DeleteFunc([]string{d.Where(), d.Address, d.Effect()}, func(part string) bool { return part == "" }), ": ")
	if len(d.Arguments) == 0 {
		return line
	}
	return line + " (" + strings.Join(d.Arguments, ", ") + ")"
}
