package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/synth"
)

const aboutBounds = `

A release accepts them if its schema has all that they set and read, and the engine's validate
passes with it, also with the variables' defaults and the given values in place. No lock changes.
In a folder of .tf files with no project, or with --folder, the subject is that root or module
with its children. With --recursive it is each one below, examples too.`

// boundFlags adds the flags that oldest and newest share.
func (c *cli) boundFlags(cmd *cobra.Command, checkUsage, writeUsage string) (options func() synth.Options, write *bool) {
	ofPipeline := c.pipelineFlags(cmd)
	variableFlags(cmd)
	check := cmd.Flags().Bool("check", false, checkUsage)
	write = cmd.Flags().Bool("write", false, writeUsage)
	folders := cmd.Flags().StringArray("folder", nil, "look at the Terraform in `DIR`, or a pattern, instead of a project (repeatable)")
	recursive := cmd.Flags().Bool("recursive", false, "look at every module and example below the folder")
	cmd.MarkFlagsMutuallyExclusive("check", "write")
	_ = cmd.MarkFlagDirname("folder")
	cmd.ValidArgsFunction = c.completion(declaredNames)
	return func() synth.Options {
		o := ofPipeline()
		o.Check, o.Folders = *check, *folders
		o.Recursive = *recursive
		return o
	}, write
}

func oldestCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "oldest [NAME...]",
		Short: "Find the oldest provider release that accepts the stacks, or a folder",
		Long: "Find the oldest provider release that accepts the stacks, by bisecting those up to the locked one,\n" +
			"and the oldest Terraform and OpenTofu that have all that is in use." + aboutBounds,
		Example: "  tfsynth oldest\n  tfsynth oldest google --write\n  tfsynth oldest terraform\n  tfsynth oldest --check --recursive",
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
		if result == nil {
			return err
		}
		isTooLow := slices.ContainsFunc(result.Engines, func(b synth.EngineBound) bool { return o.Check && b.Decides && !b.Holds })
		c.differs(isTooLow || slices.ContainsFunc(result.Providers, func(b synth.LowerBound) bool { return !b.Holds }))
		return errors.Join(err, emit(c, result, func() { c.printOldest(result, o.Check, write && !o.Lower && err == nil) }))
	}
	return cmd
}

func newestCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "newest [NAME...]",
		Short:   "Find the newest provider release that accepts the stacks, or a folder",
		Long:    "Find the newest provider release that accepts the stacks, looking past every ceiling." + aboutBounds,
		Example: "  tfsynth newest\n  tfsynth newest google --write\n  tfsynth newest --check --folder 'modules/*'",
	}
	options, write := c.boundFlags(cmd, "try the newest release that the constraints admit; exit 2 if it refuses",
		"move a declared ceiling to just below the first release that refuses, or else to the next major version")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		o := options()
		result, err := synth.Newest(cmd.Context(), o, *write, names...)
		if result == nil {
			return err
		}
		c.differs(slices.ContainsFunc(result.Providers, func(b synth.UpperBound) bool { return !b.Holds }))
		return errors.Join(err, emit(c, result, func() { c.printNewest(result, o.Check, *write && err == nil) }))
	}
	return cmd
}
