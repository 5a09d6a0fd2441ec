package main

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy"
	"github.com/tfsynth/tfsynth/internal/command/deploy/report"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/synth"
)

func deployCommands(c *cli) []*cobra.Command {
	return []*cobra.Command{
		listCommand(c),
		execCommand(c),
		refactorCommand(c),
		actionCommand(c, request.Plan, &cobra.Command{
			Aliases: []string{"diff"},
			Short:   "Show what applying would change",
			Example: "  tfsynth plan\n  tfsynth plan web --var size=3 --detailed-exitcode\n  tfsynth plan --out plan.bin --report plan.md",
		}),
		actionCommand(c, request.Apply, &cobra.Command{
			Aliases: []string{"deploy"},
			Short:   "Plan each stack, ask, and apply exactly that plan",
			Example: "  tfsynth apply\n  tfsynth apply --plan plan.bin\n  tfsynth apply 'qa-*' --auto-approve --outputs-file outputs.json",
		}),
		actionCommand(c, request.Destroy, &cobra.Command{
			Short:   "Destroy stacks, those that depend on others first",
			Example: "  tfsynth destroy web\n  tfsynth destroy '*'",
		}),
		actionCommand(c, request.Output, &cobra.Command{
			Aliases: []string{"outputs"},
			Short:   "Show the stacks' outputs",
			Example: "  tfsynth output\n  tfsynth output web --json --show-sensitive",
		}),
	}
}

// acting is the flags of an action. Where one is absent its value stays zero.
type acting struct {
	*deploying
	action                                           request.Action
	showSensitive, sensitiveInFile, detailedExitCode bool
	outputsFile, reportFile                          string
}

func (a *acting) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	o := &a.flags
	a.parallelismFlag(cmd)
	a.stateFlags(cmd)
	a.neighbourFlags(cmd)
	if a.action == request.Plan || a.action == request.Apply {
		flags.StringArrayVar(&o.Replace, "replace", nil, "replace the resource at `ADDRESS`")
		flags.BoolVar(&o.RefreshOnly, "refresh-only", false, "only bring the state in line with what exists")
		a.changedSinceFlag(cmd)
	}
	if a.action != request.Output {
		a.lockTimeoutFlag(cmd)
		flags.StringArrayVar(&o.Targets, "target", nil, "plan only the resource or module at `ADDRESS`, and what it needs")
		flags.IntVar(&o.EngineParallelism, "terraform-parallelism", 0, "let the engine work on `N` resources of a stack at once")
		flags.BoolVar(&o.IgnoreMissingDependencies, "ignore-missing-stack-dependencies", false, "do not look at stacks that are not chosen")
	}
	if a.action == request.Apply || a.action == request.Destroy {
		flags.BoolVar(&o.AutoApprove, "auto-approve", false, "do not ask")
		fileFlag(cmd, "plan", &o.PlanFile, "carry out the `FILE` that plan --out has written, without asking")
	}
	if a.action == request.Apply || a.action == request.Output {
		flags.StringVar(&a.outputsFile, "outputs-file", "", "write the outputs to `FILE` as JSON")
		flags.BoolVar(&a.sensitiveInFile, "outputs-file-include-sensitive-outputs", false, "put sensitive outputs in that file too")
		flags.BoolVar(&a.showSensitive, "show-sensitive", false, "print sensitive outputs")
	}
	if a.action == request.Plan {
		flags.BoolVar(&o.Destroy, "destroy", false, "show what destroy would do")
		flags.BoolVar(&a.detailedExitCode, "detailed-exitcode", false, "exit 2 if any stack has changes")
		fileFlag(cmd, "out", &o.PlanFile, "save the plans in `FILE`, which holds secrets, for apply --plan")
		fileFlag(cmd, "report", &a.reportFile, "write Markdown for a pull request to `FILE`")
	}
}

var actions = map[request.Action]func(context.Context, synth.Options, synth.DeployOptions) (*synth.Deployment, error){
	request.Plan:    synth.Plan,
	request.Apply:   synth.Apply,
	request.Destroy: synth.Destroy,
	request.Output:  synth.Outputs,
}

func actionCommand(c *cli, action request.Action, cmd *cobra.Command) *cobra.Command {
	cmd.Use = string(action) + " [STACK...]"
	a := &acting{deploying: c.deployingFlags(cmd), action: action}
	a.addFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, patterns []string) error {
		o := a.pipeline()
		o.Stacks = patterns
		if a.flags.PlanFile == "" || action == request.Plan {
			o.Stacks = chosenStacks(patterns)
		}
		if a.reportFile != "" && filepath.Clean(a.reportFile) == filepath.Clean(a.flags.PlanFile) {
			return diag.Errorf(a.reportFile, "cannot take both the saved plan and the report").WithFix("give each its own file")
		}
		writeReport, err := reporting(&o, a.reportFile, report.Marker)
		if err != nil {
			return err
		}
		result, err := actions[action](cmd.Context(), o, a.options())
		if result != nil {
			err = a.deliver(result, err)
		}
		return errors.Join(err, writeReport())
	}
	return cmd
}

// options adds to the flags the process's standard streams.
func (a *acting) options() synth.DeployOptions {
	o := a.how()
	o.Brief = a.outputsFile == "" && !a.json && !a.showSensitive
	o.Approve = approval[synth.DeployedStack](a.cli)
	return o
}

// deliver writes and prints what a run came to. Err is the run's.
func (a *acting) deliver(result *synth.Deployment, err error) error {
	stacks := result.Stacks
	if a.outputsFile != "" && err == nil {
		err = writeOutputs(fsutil.Abs(cmp.Or(a.dir, "."), a.outputsFile), stacks, a.sensitiveInFile)
	}
	if !a.showSensitive {
		hideSensitive(stacks)
	}
	hasChanges := slices.ContainsFunc(stacks, func(s synth.DeployedStack) bool { return s.Status != string(deploy.Unchanged) })
	a.differs((a.detailedExitCode || result.DetailedExitCode) && hasChanges)
	return errors.Join(err, emit(a.cli, result, func() {
		if a.action == request.Output || a.showSensitive {
			a.printOutputs(stacks)
		}
		if a.action != request.Output {
			a.printSummary(result)
		}
	}))
}

func (c *cli) printSummary(result *synth.Deployment) {
	var rows [][]string
	for _, s := range result.Stacks {
		rows = append(rows, []string{s.Name, s.Status, s.Detail})
	}
	if len(rows) == 0 {
		c.printf("No stack has anything to do.")
	}
	c.printf("\n")
	c.table("STACK RESULT DETAIL", rows)
	c.printLeftOut(result.LeftOut, result.Gone)
	if len(result.Notices) > 0 {
		c.printf("\n%s\n", strings.Join(result.Notices, "\n"))
	}
}
