package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/deploy"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/glob"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// stateFlags adds what it takes to reach a stack's state.
func stateFlags(cmd *cobra.Command, o *request.Options) {
	variableFlags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&o.BackendConfig, "backend-config", nil, "complete the backend's settings with `KEY=VALUE|FILE`")
	flags.BoolVar(&o.MigrateState, "migrate-state", false, "if a backend changed, move the state to the new one")
	flags.BoolVar(&o.Reconfigure, "reconfigure", false, "if a backend changed, switch to the new one and leave the state where it is")
	cmd.MarkFlagsMutuallyExclusive("migrate-state", "reconfigure")
}

func lockTimeoutFlag(cmd *cobra.Command, o *request.Options) {
	cmd.Flags().DurationVar(&o.LockTimeout, "lock-timeout", 0, "wait up to `DURATION`, such as 5m, for a state that is locked")
}

func listCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list [STACK...]",
		Short:   "List the stacks in dependency order",
		Example: "  tfsynth list\n  tfsynth list 'prod-*' --json",
	}
	d := c.deployingFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, patterns []string) error {
		var stacks []deploy.Listed
		var names []string
		listing := job{options: d.options(patterns), ask: asking(request.List), isStateless: true}
		err := d.within(cmd.Context(), listing, func(co *checkout.Checkout, r request.Request) error {
			listed, err := deploy.List(co, r)
			stacks = append(stacks, listed...)
			names = append(names, co.Out.Stacks()...)
			return err
		})
		if err == nil {
			_, err = glob.Select(patterns, sorted.Set(names))
		}
		if err != nil {
			return err
		}
		return emit(c, map[string][]deploy.Listed{"stacks": stacks}, func() {
			var rows [][]string
			for _, s := range stacks {
				kind := "root"
				if s.ModuleMode {
					kind = "module"
				}
				rows = append(rows, []string{s.Environment, s.Name, kind, strings.Join(s.Dependencies, ","), s.Label})
			}
			c.table("ENV STACK KIND AFTER FOLDER", rows)
		})
	}
	return cmd
}

func deployCommands(c *cli) []*cobra.Command {
	return []*cobra.Command{
		listCommand(c),
		execCommand(c),
		refactorCommand(c),
		actionCommand(c, request.Plan, &cobra.Command{
			Aliases: []string{"diff"},
			Short:   "Show what applying would change",
			Example: "  tfsynth plan\n  tfsynth plan web --var size=3 --detailed-exitcode",
		}),
		actionCommand(c, request.Apply, &cobra.Command{
			Aliases: []string{"deploy"},
			Short:   "Plan each stack, ask, and apply exactly that plan",
			Example: "  tfsynth apply\n  tfsynth apply 'staging-*' --auto-approve --outputs-file outputs.json",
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

// actionFlags are those that not every action has. Where one is absent its value stays zero.
type actionFlags struct {
	showSensitive, sensitiveInFile bool
	outputsFile                    string
}

func (f *actionFlags) add(cmd *cobra.Command, action request.Action, o *request.Options) {
	flags := cmd.Flags()
	flags.IntVar(&o.Parallelism, "parallelism", 4, "run at most `N` stacks side by side; -1 for no limit")
	stateFlags(cmd, o)
	if action == request.Plan || action == request.Apply {
		flags.StringArrayVar(&o.Replace, "replace", nil, "replace the resource at `ADDRESS`")
		flags.BoolVar(&o.RefreshOnly, "refresh-only", false, "only bring the state in line with what exists")
	}
	if action != request.Output {
		lockTimeoutFlag(cmd, o)
		flags.StringArrayVar(&o.Targets, "target", nil, "plan only the resource or module at `ADDRESS`, and what it needs")
		flags.IntVar(&o.EngineParallelism, "terraform-parallelism", 0, "let the engine work on `N` resources of a stack at once")
		flags.BoolVar(&o.IgnoreMissing, "ignore-missing-stack-dependencies", false, "do not look at stacks that are not chosen")
	}
	if action == request.Apply || action == request.Destroy {
		flags.BoolVar(&o.AutoApprove, "auto-approve", false, "do not ask")
	}
	if action == request.Apply || action == request.Output {
		flags.StringVar(&f.outputsFile, "outputs-file", "", "write the outputs to `FILE` as JSON")
		flags.BoolVar(&f.sensitiveInFile, "outputs-file-include-sensitive-outputs", false, "put sensitive outputs in that file too")
		flags.BoolVar(&f.showSensitive, "show-sensitive", false, "print sensitive outputs")
	}
	if action == request.Plan {
		flags.BoolVar(&o.Destroying, "destroy", false, "show what destroy would do")
		flags.BoolVar(&o.DetailedExitCode, "detailed-exitcode", false, "exit 2 if any stack has changes")
	}
}

func actionCommand(c *cli, action request.Action, cmd *cobra.Command) *cobra.Command {
	cmd.Use = string(action) + " [STACK...]"
	d := c.deployingFlags(cmd)
	var f actionFlags
	f.add(cmd, action, &d.flags)
	cmd.RunE = func(cmd *cobra.Command, patterns []string) error {
		o := d.options(chosenStacks(patterns))
		o.WantOutputs = f.outputsFile != "" || c.json || f.showSensitive
		o.WantChanges = c.json
		return d.within(cmd.Context(), job{options: o, ask: asking(action)}, func(co *checkout.Checkout, r request.Request) error {
			defer context.AfterFunc(cmd.Context(), c.noteInterrupt)()
			result, err := deploy.Run(cmd.Context(), co, r)
			if result == nil {
				return err
			}
			return f.deliver(c, r, result, err)
		})
	}
	return cmd
}

// deliver writes and prints what a run came to. Err is the run's.
func (f *actionFlags) deliver(c *cli, asked request.Request, result *deploy.Result, err error) error {
	reports := result.Stacks
	if f.outputsFile != "" && err == nil {
		err = deploy.WriteOutputs(fsutil.Abs(cmp.Or(c.dir, "."), f.outputsFile), reports, f.sensitiveInFile)
	}
	if !f.showSensitive {
		deploy.HideSensitive(reports)
	}
	hasChanges := slices.ContainsFunc(reports, func(r deploy.Report) bool { return r.Status != deploy.Unchanged })
	c.differs(asked.DetailedExitCode && hasChanges)
	return errors.Join(err, emit(c, result, func() {
		if asked.Action == request.Output || f.showSensitive {
			c.printOutputs(reports)
		}
		if asked.Action != request.Output {
			c.printSummary(result)
		}
	}))
}

func (c *cli) noteInterrupt() {
	const message = "waiting for the engine to stop and save its state; a second Ctrl-C stops it at once, which may lose state"
	c.log.Report(diag.Notef("", message))
}

func (c *cli) printSummary(result *deploy.Result) {
	var rows [][]string
	for _, r := range result.Stacks {
		rows = append(rows, []string{r.Name, string(r.Status), r.Detail})
	}
	c.printf("\n")
	c.table("STACK RESULT DETAIL", rows)
	if len(result.Notices) > 0 {
		c.printf("\n%s\n", strings.Join(result.Notices, "\n"))
	}
}

func (c *cli) printOutputs(reports []deploy.Report) {
	for _, r := range reports {
		for _, name := range slices.Sorted(maps.Keys(r.Outputs)) {
			value := "(sensitive)"
			if raw := r.Outputs[name].Value; raw != nil {
				value = string(jsondoc.FromValid(raw).Compact())
			}
			c.printf("%s.%s = %s\n", r.Name, name, value)
		}
		if r.Status.OK() && len(r.Outputs) == 0 {
			c.log.Report(diag.Notef("", "stack %s has no outputs, or is not applied yet", r.Name))
		}
	}
}
