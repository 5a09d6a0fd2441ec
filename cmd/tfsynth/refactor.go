package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
)

func refactorCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "refactor [STACK...]",
		Short: "Record what was renamed or moved, so that nothing is destroyed",
		Long: `Find the resources and module calls that were renamed or moved, and record them in ` + refactor.FileName + `.

Commit that file: synth turns it into moved blocks. A root is compared with its state, and a module with
its last output. A stack's new name is never guessed: give it with --move. No state is changed.`,
		Example: "  tfsynth refactor --dry-run\n  tfsynth refactor web --move random_pet.a=random_pet.b",
	}
	d := c.deployingFlags(cmd)
	d.stateFlags(cmd)
	d.lockTimeoutFlag(cmd)
	flags := cmd.Flags()
	flags.IntVar(&d.flags.Parallelism, "parallelism", deploy.StacksAtOnce, "look at up to `N` stacks side by side; -1 for no limit")
	flags.BoolVar(&d.flags.AutoApprove, "auto-approve", false, "do not ask")
	dryRun := flags.Bool("dry-run", false, "show what is found, and record nothing")
	moves := flags.StringArray("move", nil, "record that an address or a stack has moved, as `OLD=NEW` (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("auto-approve", "dry-run")
	cmd.RunE = func(cmd *cobra.Command, patterns []string) error {
		r := deploy.Refactoring{Job: d.job(patterns), DryRun: *dryRun, Show: c.printMoves}
		for _, text := range *moves {
			m, err := refactor.ParseMove(text)
			if err != nil {
				return diag.Locate("--move", err)
			}
			r.Given = append(r.Given, m)
		}
		if !d.flags.AutoApprove && !r.DryRun && len(r.Given) == 0 && r.Job.Approve == nil {
			return diag.Errorf("", "refactor asks for approval, but standard input is not a terminal").
				WithFix("pass --auto-approve or --dry-run")
		}
		found, err := deploy.Refactor(cmd.Context(), r)
		if err != nil {
			return err
		}
		for _, name := range found.Waiting {
			c.log.Report(diag.Notef("stack "+name, "was not looked at, since it reads what another stack has yet to record or apply"))
		}
		if err := emit(c, found, func() { c.printRest(found) }); err != nil {
			return err
		}
		return c.refuseAmbiguities(found.Ambiguous, r.DryRun)
	}
	return cmd
}

func (c *cli) printMoves(renames []refactor.Rename, moves []refactor.Move) {
	var rows [][]string
	for _, rename := range renames {
		rows = append(rows, []string{rename.To, "stack " + rename.From, "stack " + rename.To, ""})
	}
	for _, m := range moves {
		rows = append(rows, []string{m.Stack, m.From, m.To, strings.Join(m.Edited, ",")})
	}
	writeTable(c.progress(), "STACK FROM TO EDITED", rows)
}

func (c *cli) printRest(all deploy.Found) {
	for _, x := range all.Crossings {
		if x.Doubt != "" {
			c.printf("\n%s.\nIf it has, give its old stack a removed block, and its new one an import block.\n", x)
			continue
		}
		removed, imports := x.Blocks()
		c.printf("\n%s seems to have moved from stack %s to stack %s, which no moved block can say.\n", x.From, x.FromStack, x.ToStack)
		c.printf("Add this to stack %s:\n\n%s\nAnd this to stack %s:\n\n%s", x.FromStack, removed, x.ToStack, imports)
		c.printf("\nSome types are imported by another id, so apply only if the plan imports it and replaces nothing.\n")
	}
	for _, a := range all.Rekeyed {
		c.printf("\nIn stack %s, %s.\n", a.Stack, a.AsRekeyed())
	}
	for _, notice := range all.Gone {
		c.printf("\n%s\n", notice)
	}
	switch found := all.Count(); {
	case all.Recorded:
		c.printf("\nRecorded in %s: %d. Commit it.\n", refactor.FileName, found)
	case found > 0:
		c.printf("\nThis was a dry run, so nothing was recorded.\n")
	case len(all.Crossings)+len(all.Ambiguous)+len(all.Rekeyed)+len(all.Gone) == 0:
		c.printf("Nothing has moved.\n")
	}
}

// refuseAmbiguities fails a run that leaves any, so that no script goes on to apply.
func (c *cli) refuseAmbiguities(all []refactor.Ambiguity, dryRun bool) error {
	var errs []error
	for _, a := range all {
		d := diag.Errorf("stack "+a.Stack, "%s; they fit equally, so this ambiguous move is not recorded", a).
			WithFix("say which with --move OLD=NEW")
		if dryRun {
			d.Severity = diag.Warning
			c.log.Report(d)
		} else {
			errs = append(errs, d)
		}
	}
	return errors.Join(errs...)
}
