package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/synth"
)

const aboutBounds = `

A release accepts them if its schema has all that they set and read, and the engine's validate
passes with it, also with the variables' defaults and the given values in place. No lock changes.
In a folder of .tf files with no project, or with --folder, the subject is that root or module
with its children.`

// boundFlags adds the flags that oldest and newest share.
func (c *cli) boundFlags(cmd *cobra.Command, checkUsage, writeUsage string) (options func() synth.Options, write *bool) {
	ofPipeline := c.pipelineFlags(cmd)
	variableFlags(cmd)
	check := cmd.Flags().Bool("check", false, checkUsage)
	write = cmd.Flags().Bool("write", false, writeUsage)
	folders := cmd.Flags().StringArray("folder", nil, "look at the hand-written Terraform in `DIR` instead of a project (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("check", "write")
	_ = cmd.MarkFlagDirname("folder")
	cmd.ValidArgsFunction = c.completion(declaredNames)
	return func() synth.Options {
		o := ofPipeline()
		o.Check, o.Folders = *check, *folders
		return o
	}, write
}

func oldestCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "oldest [NAME...]",
		Short:   "Find the oldest provider release that accepts the stacks, or a folder",
		Long:    "Find the oldest provider release that accepts the stacks, by bisecting those up to the locked one." + aboutBounds,
		Example: "  tfsynth oldest\n  tfsynth oldest google --write\n  tfsynth oldest --check --folder modules/vpc",
	}
	options, write := c.boundFlags(cmd, "try the oldest release that the declared constraint admits; exit 2 if it refuses",
		"raise the declared lower bound to the answer, where it admits an older release")
	lower := cmd.Flags().Bool("lower", false, "write as --write does, and also lower a bound that is above the answer")
	cmd.MarkFlagsMutuallyExclusive("check", "lower")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		o := options()
		write := *write || *lower
		o.Lower = *lower
		result, err := synth.Oldest(cmd.Context(), o, write, names...)
		if err != nil {
			return err
		}
		c.differs(slices.ContainsFunc(result.Providers, func(b synth.LowerBound) bool { return !b.Holds }))
		return emit(c, result, func() {
			for _, bound := range result.Providers {
				c.printLower(bound, o.Check, write && !o.Lower)
			}
			c.printMeaning(len(result.Providers))
		})
	}
	return cmd
}

func newestCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "newest [NAME...]",
		Short:   "Find the newest provider release that accepts the stacks, or a folder",
		Long:    "Find the newest provider release that accepts the stacks, looking past every ceiling." + aboutBounds,
		Example: "  tfsynth newest\n  tfsynth newest google --write\n  tfsynth newest --check --folder modules/vpc",
	}
	options, write := c.boundFlags(cmd, "try the newest release that the constraints admit; exit 2 if it refuses",
		"move a declared ceiling to just below the first release that refuses, or else to the next major version")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		o := options()
		result, err := synth.Newest(cmd.Context(), o, *write, names...)
		if err != nil {
			return err
		}
		c.differs(slices.ContainsFunc(result.Providers, func(b synth.UpperBound) bool { return !b.Holds }))
		return emit(c, result, func() {
			for _, bound := range result.Providers {
				c.printUpper(bound, o.Check, *write)
			}
			c.printMeaning(len(result.Providers))
		})
	}
	return cmd
}

func subjectOf(folder string) string {
	switch folder {
	case "":
		return "the stacks"
	case ".":
		return "this folder"
	}
	return folder
}

func (c *cli) printLower(b synth.LowerBound, check, raise bool) {
	subject := subjectOf(b.Folder)
	switch {
	case !check && b.Folder == "":
		c.printf("%s: %s is the oldest release that accepts %s, of %d up to the locked one\n", b.Name, b.Oldest, subject, b.Available)
	case !check:
		c.printf("%s: %s is the oldest release that accepts %s\n", b.Name, b.Oldest, subject)
	case b.Holds:
		c.printf("%s: %s, the oldest available release that is admitted, accepts %s\n", b.Name, b.Oldest, subject)
	case b.Folder == "":
		c.printf("%s: %s is admitted, but refuses %s; `tfsynth oldest %[1]s --write` corrects the lower bound\n", b.Name, b.Oldest, subject)
	default:
		c.printf("%s: %s is admitted, but refuses %s; --write in place of --check corrects the lower bound\n", b.Name, b.Oldest, subject)
	}
	c.printTrials(b.Trials)
	if raise && b.Written == "" && b.Declared != "" {
		c.printf("  %q needs no raising, so nothing was written; --lower would make the answer its lower bound\n", b.Declared)
	}
	c.printOutcome(b.Together, b.Written, b.WrittenAt)
}

func (c *cli) printUpper(b synth.UpperBound, check, write bool) {
	subject := subjectOf(b.Folder)
	switch {
	case !check:
		c.printf("%s: %s is the newest release that accepts %s\n", b.Name, b.Newest, subject)
	case b.Holds:
		c.printf("%s: %s, the newest available release that is admitted, accepts %s\n", b.Name, b.Newest, subject)
	default:
		const advice = "adapt the code, or declare a ceiling where `tfsynth newest` says"
		c.printf("%s: %s is admitted, but refuses %s; "+advice+"\n", b.Name, b.Newest, subject)
	}
	c.printTrials(b.Trials)
	for _, ceiling := range b.Ceilings {
		c.printf("  held back by %q from %s\n", ceiling.Constraint, ceiling.From)
	}
	c.printFindings("breaks", b.Breaks)
	c.printFindings("deprecated", b.Deprecated)
	if write && b.Written == "" {
		c.printf("  nothing was written, since it has no ceiling of its own to move\n")
	}
	c.printOutcome(b.Together, b.Written, b.WrittenAt)
}

func (c *cli) printTrials(trials []synth.Trial) {
	for _, trial := range trials {
		c.printf("  %-8s  %s %s\n", trial.Verdict, trial.Version, cmp.Or(trial.Reason, "passes"))
	}
}

func (c *cli) printFindings(title string, findings []synth.Finding) {
	if len(findings) > 0 {
		c.printf("  %s:\n", title)
	}
	for _, f := range findings {
		c.printf("    %s: %s %s\n", f.Where, f.Version, f.Message)
	}
}

func (c *cli) printOutcome(together, written, at string) {
	if together != "" {
		c.printf("  for all the folders that use it, the answer is %s\n", together)
	}
	if written != "" {
		c.printf("  %s now declares %q\n", at, written)
	}
	c.printf("\n")
}

func (c *cli) printMeaning(answers int) {
	if answers == 0 {
		c.printf("No stack or folder uses a provider.\n")
		return
	}
	c.printf("Accepted means that the schema has all that is set and read, and that validate passes with the known values.\n" +
		"It says nothing of behaviour, and releases that are not listed were not tried.\n")
}
