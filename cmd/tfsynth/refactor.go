package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/console"
	"github.com/tfsynth/tfsynth/internal/deploy"
	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/refactor"
)

// refactoring is one run of the command. It may take several rounds, since a stack cannot be planned until
// its own new name, or the moves in what it reads, are on record.
type refactoring struct {
	*cli
	open                opener
	options             *deploy.Options
	autoApprove, dryRun bool
	answers             *bufio.Reader
	// given are those of --move that are not recorded yet.
	given  []refactor.Move
	result refactored
}

type refactored struct {
	deploy.Proposal
	Recorded bool `json:"recorded"`
}

func (c *cli) refactorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "refactor [STACK...]",
		Short: "Record what was renamed or moved, so that nothing is destroyed",
		Long: `Find the resources and module calls that were renamed or moved, and record them in ` + refactor.FileName + `.

Commit that file: synth turns it into moved blocks. A root is compared with its state, and a module with
its last output. A stack's new name is never guessed: give it with --move. No state is changed.`,
		Example: "  tfsynth refactor --dry-run\n  tfsynth refactor web --move random_pet.a=random_pet.b",
	}
	r := &refactoring{cli: c, options: &deploy.Options{}, answers: bufio.NewReader(os.Stdin)}
	r.open = c.synthFirst(cmd, r.options)
	stateFlags(cmd, r.options)
	lockTimeoutFlag(cmd, r.options)
	flags := cmd.Flags()
	flags.IntVar(&r.options.Parallelism, "parallelism", 4, "look at up to `N` stacks side by side; -1 for no limit")
	flags.BoolVar(&r.autoApprove, "auto-approve", false, "do not ask")
	flags.BoolVar(&r.dryRun, "dry-run", false, "show what is found, and record nothing")
	moves := flags.StringArray("move", nil, "record that an address or a stack has moved, as `OLD=NEW` (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("auto-approve", "dry-run")
	cmd.RunE = func(cmd *cobra.Command, patterns []string) error {
		for _, text := range *moves {
			m, err := refactor.ParseMove(text)
			if err != nil {
				return diag.Locate("--move", err)
			}
			r.given = append(r.given, m)
		}
		if !r.autoApprove && !r.dryRun && len(r.given) == 0 && !console.IsTerminal(os.Stdin) {
			return diag.Errorf("", "refactor asks for approval, but standard input is not a terminal").WithFix("pass --auto-approve or --dry-run")
		}
		return r.run(cmd.Context(), patterns)
	}
	return cmd
}

func (r *refactoring) run(ctx context.Context, patterns []string) (err error) {
	all := &r.result
	all.Renames, all.Moves = []refactor.Rename{}, []refactor.Move{}
	for again := true; again; {
		if again, err = r.round(ctx, patterns); err != nil {
			return err
		}
	}
	if all.Recorded {
		_, leave, err := r.open(ctx, patterns) // so that the output has them
		if err != nil {
			return err
		}
		leave()
	}
	for _, name := range all.Waiting {
		r.log.Report(diag.Notef("stack "+name, "was not looked at, since it reads what another stack has yet to record or apply"))
	}
	return errors.Join(emit(r.cli, all, r.printRest), r.unsettled())
}

// round reports whether another could find more.
func (r *refactoring) round(ctx context.Context, patterns []string) (again bool, err error) {
	w, leave, err := r.open(ctx, patterns)
	if err != nil {
		return false, err
	}
	defer leave()
	p, err := deploy.Propose(ctx, w, *r.options, r.given)
	if err != nil {
		return false, err
	}
	all := &r.result
	all.Ambiguous, all.Crossings = append([]refactor.Ambiguity{}, p.Ambiguous...), append([]refactor.Crossing{}, p.Crossings...)
	all.Rekeyed = append([]refactor.Ambiguity{}, p.Rekeyed...)
	all.Gone = p.Gone
	all.Waiting = append([]string{}, p.Waiting...)
	// Under --skip-synth a later round would find the same again.
	p.Renames = slices.DeleteFunc(p.Renames, func(found refactor.Rename) bool {
		return slices.ContainsFunc(all.Renames, func(known refactor.Rename) bool { return known.From == found.From })
	})
	known := map[[2]string]bool{}
	for _, m := range all.Moves {
		known[[2]string{m.Stack, m.From}] = true
	}
	p.Moves = slices.DeleteFunc(p.Moves, func(m refactor.Move) bool { return known[[2]string{m.Stack, m.From}] })
	again = len(p.Renames)+len(p.Waiting) > 0 || p.Unfinished
	named := r.takeGiven(p)
	if len(r.given) > 0 && (!again || len(p.Renames)+len(p.Moves) == 0) {
		return false, diag.Errorf("--move", "no chosen stack has %s in its state and is about to create %s", r.given[0].From, r.given[0].To).
			WithFix("take both addresses from `tfsynth plan`")
	}
	if len(p.Renames)+len(p.Moves) == 0 {
		return false, nil
	}
	r.printFound(p)
	if !r.dryRun && !r.autoApprove && len(p.Renames)+len(p.Moves) > len(named.Renames)+len(named.Moves) {
		if !console.IsTerminal(os.Stdin) {
			r.log.Report(diag.Notef("", "only what --move names is recorded").WithFix("pass --auto-approve for the rest"))
			p.Renames, p.Moves, again = named.Renames, named.Moves, false
		} else if !deploy.Approves(ctx, r.log, r.answers, "Record these in "+refactor.FileName+"?") {
			return false, cmp.Or(ctx.Err(), errors.New("they were not recorded"))
		}
	}
	all.Renames, all.Moves = append(all.Renames, p.Renames...), append(all.Moves, p.Moves...)
	if r.dryRun {
		return false, nil
	}
	all.Recorded = true
	return again, p.Record()
}

// takeGiven returns the part of a proposal that --move has named.
func (r *refactoring) takeGiven(p *deploy.Proposal) (named deploy.Proposal) {
	open := slices.Clone(r.given)
	isGiven := func(from, to string) bool {
		same := func(m refactor.Move) bool { return m.From == from && m.To == to }
		open = slices.DeleteFunc(open, same)
		return slices.ContainsFunc(r.given, same)
	}
	named.Renames = slices.DeleteFunc(slices.Clone(p.Renames), func(rename refactor.Rename) bool { return !isGiven(rename.From, rename.To) })
	named.Moves = slices.DeleteFunc(slices.Clone(p.Moves), func(m refactor.Move) bool { return !isGiven(m.From, m.To) })
	for _, m := range p.OnRecord {
		open = slices.DeleteFunc(open, func(other refactor.Move) bool { return other.From == m.From })
		r.log.Report(diag.Notef("--move", "it is already on record that stack %s has become %s", m.From, m.To))
	}
	r.given = open
	return named
}

func (r *refactoring) printFound(p *deploy.Proposal) {
	var rows [][]string
	for _, rename := range p.Renames {
		rows = append(rows, []string{rename.To, "stack " + rename.From, "stack " + rename.To, ""})
	}
	for _, m := range p.Moves {
		rows = append(rows, []string{m.Stack, m.From, m.To, strings.Join(m.Edited, ",")})
	}
	var out io.Writer = r.stdout
	if r.json {
		out = r.log
	}
	writeTable(out, "STACK FROM TO EDITED", rows)
}

func (r *refactoring) printRest() {
	all := r.result
	for _, c := range all.Crossings {
		removed, imports := c.Blocks()
		r.printf("\n%s seems to have moved from stack %s to stack %s, which no moved block can say.\n", c.From, c.FromStack, c.ToStack)
		r.printf("Add this to stack %s:\n\n%s\nAnd this to stack %s:\n\n%s", c.FromStack, removed, c.ToStack, imports)
		r.printf("\nSome types are imported by another id, so apply only if the plan imports it and replaces nothing.\n")
	}
	for _, a := range all.Rekeyed {
		r.printf("\nIn stack %s, %s.\n", a.Stack, a.AsRekeyed())
	}
	for _, notice := range all.Gone {
		r.printf("\n%s\n", notice)
	}
	switch found := len(all.Renames) + len(all.Moves); {
	case all.Recorded:
		r.printf("\nRecorded in %s: %d. Commit it.\n", refactor.FileName, found)
	case found > 0:
		r.printf("\nThis was a dry run, so nothing was recorded.\n")
	case len(all.Crossings)+len(all.Ambiguous)+len(all.Rekeyed)+len(all.Gone) == 0:
		r.printf("Nothing has moved.\n")
	}
}

// unsettled fails a run that leaves an ambiguity, so that no script goes on to apply.
func (r *refactoring) unsettled() error {
	var errs []error
	for _, a := range r.result.Ambiguous {
		d := diag.Errorf("stack "+a.Stack, "%s; they fit equally, so this ambiguous move is not recorded", a).
			WithFix("say which with --move OLD=NEW")
		if r.dryRun {
			d.Severity = diag.Warning
			r.log.Report(d)
		} else {
			errs = append(errs, d)
		}
	}
	return errors.Join(errs...)
}
