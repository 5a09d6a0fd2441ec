package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/deploy"
	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/workspace"
	"github.com/tfsynth/tfsynth/synth"
)

// opener opens the project with its output up to date. The caller must call leave when it is done.
type opener func(ctx context.Context, stacks []string) (w *workspace.Workspace, leave func(), err error)

// synthFirst adds the flags of a command that works on the output. Opening also completes o.
func (c *cli) synthFirst(cmd *cobra.Command, o *deploy.Options) opener {
	cmd.ValidArgsFunction = c.completion(stackNames)
	options := c.pipelineFlags(cmd)
	forceFlag(cmd)
	frozenFlag(cmd)
	skip := cmd.Flags().Bool("skip-synth", false, "use the output folder as it is")
	return func(ctx context.Context, stacks []string) (*workspace.Workspace, func(), error) {
		pipeline := options()
		o.Stacks, o.Vars, o.VarFiles, o.NoColor, o.Stream = stacks, pipeline.Vars, pipeline.VarFiles, c.noColor, c.stdout
		o.SkippedSynth = *skip
		if c.json {
			o.Stream = c.log
		}
		w, leave, err := workspace.Open(ctx, workspace.Settings{Dir: c.dir, Engine: c.engine, Output: pipeline.Output, Log: c.log})
		if err != nil || *skip {
			return w, leave, err
		}
		if _, err = synth.Run(w.Lend(ctx), pipeline); err == nil {
			err = w.Reread()
		}
		if err != nil {
			leave()
		}
		return w, leave, err
	}
}

// stateFlags adds what it takes to reach a stack's state.
func stateFlags(cmd *cobra.Command, o *deploy.Options) {
	variableFlags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&o.BackendConfig, "backend-config", nil, "complete the backend's settings with `KEY=VALUE|FILE`")
	flags.BoolVar(&o.MigrateState, "migrate-state", false, "if a backend changed, move the state to the new one")
	flags.BoolVar(&o.Reconfigure, "reconfigure", false, "if a backend changed, switch to the new one and leave the state where it is")
	cmd.MarkFlagsMutuallyExclusive("migrate-state", "reconfigure")
}

func lockTimeoutFlag(cmd *cobra.Command, o *deploy.Options) {
	cmd.Flags().DurationVar(&o.LockTimeout, "lock-timeout", 0, "wait up to `DURATION`, such as 5m, for a state that is locked")
}

func (c *cli) listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list [STACK...]", Short: "List the stacks in dependency order", Example: "  tfsynth list\n  tfsynth list 'prod-*' --json"}
	var o deploy.Options
	open := c.synthFirst(cmd, &o)
	cmd.RunE = func(cmd *cobra.Command, patterns []string) error {
		w, leave, err := open(cmd.Context(), patterns)
		if err != nil {
			return err
		}
		defer leave()
		stacks, err := deploy.List(w, o)
		if err != nil {
			return err
		}
		return emit(c, map[string][]deploy.Listed{"stacks": stacks}, func() {
			var rows [][]string
			for _, s := range stacks {
				rows = append(rows, []string{s.Name, map[bool]string{false: "root", true: "module"}[s.ModuleMode], strings.Join(s.Dependencies, ","), s.Label})
			}
			c.table("STACK KIND AFTER FOLDER", rows)
		})
	}
	return cmd
}

func (c *cli) deployCommands() []*cobra.Command {
	return []*cobra.Command{
		c.listCommand(),
		c.execCommand(),
		c.refactorCommand(),
		c.actionCommand(deploy.Plan, &cobra.Command{
			Aliases: []string{"diff"}, Short: "Show what applying would change",
			Example: "  tfsynth plan\n  tfsynth plan web --var size=3 --detailed-exitcode",
		}),
		c.actionCommand(deploy.Apply, &cobra.Command{
			Aliases: []string{"deploy"}, Short: "Plan each stack, ask, and apply exactly that plan",
			Example: "  tfsynth apply\n  tfsynth apply 'staging-*' --auto-approve --outputs-file outputs.json",
		}),
		c.actionCommand(deploy.Destroy, &cobra.Command{
			Short: "Destroy stacks, those that depend on others first", Example: "  tfsynth destroy web\n  tfsynth destroy '*'",
		}),
		c.actionCommand(deploy.Output, &cobra.Command{
			Aliases: []string{"outputs"}, Short: "Show the stacks' outputs", Example: "  tfsynth output\n  tfsynth output web --json --show-sensitive",
		}),
	}
}

// actionFlags are those that not every action has. Where one is absent its value stays zero.
type actionFlags struct {
	detailedExitCode, showSensitive, sensitiveInFile bool
	outputsFile                                      string
}

func (f *actionFlags) add(cmd *cobra.Command, action deploy.Action, o *deploy.Options) {
	flags := cmd.Flags()
	flags.IntVar(&o.Parallelism, "parallelism", 4, "run at most `N` stacks side by side; -1 for no limit")
	stateFlags(cmd, o)
	if action == deploy.Plan || action == deploy.Apply {
		flags.StringArrayVar(&o.Replace, "replace", nil, "replace the resource at `ADDRESS`")
		flags.BoolVar(&o.RefreshOnly, "refresh-only", false, "only bring the state in line with what exists")
	}
	if action != deploy.Output {
		lockTimeoutFlag(cmd, o)
		flags.StringArrayVar(&o.Targets, "target", nil, "plan only the resource or module at `ADDRESS`, and what it needs")
		flags.IntVar(&o.EngineParallelism, "terraform-parallelism", 0, "let the engine work on `N` resources of a stack at once")
		flags.BoolVar(&o.IgnoreMissing, "ignore-missing-stack-dependencies", false, "do not look at stacks that are not chosen")
	}
	if action == deploy.Apply || action == deploy.Destroy {
		flags.BoolVar(&o.AutoApprove, "auto-approve", false, "do not ask")
	}
	if action == deploy.Apply || action == deploy.Output {
		flags.StringVar(&f.outputsFile, "outputs-file", "", "write the outputs to `FILE` as JSON")
		flags.BoolVar(&f.sensitiveInFile, "outputs-file-include-sensitive-outputs", false, "put sensitive outputs in that file too")
		flags.BoolVar(&f.showSensitive, "show-sensitive", false, "print sensitive outputs")
	}
	if action == deploy.Plan {
		flags.BoolVar(&o.Destroying, "destroy", false, "show what destroy would do")
		flags.BoolVar(&f.detailedExitCode, "detailed-exitcode", false, "exit 2 if any stack has changes")
	}
}

func (c *cli) actionCommand(action deploy.Action, cmd *cobra.Command) *cobra.Command {
	cmd.Use = string(action) + " [STACK...]"
	var o deploy.Options
	var f actionFlags
	open := c.synthFirst(cmd, &o)
	f.add(cmd, action, &o)
	cmd.RunE = func(cmd *cobra.Command, patterns []string) error {
		action, err := o.Settle(action)
		if err != nil {
			return err
		}
		w, leave, err := open(cmd.Context(), chosenStacks(patterns))
		if err != nil {
			return err
		}
		defer leave()
		defer context.AfterFunc(cmd.Context(), c.noteInterrupt)()
		o.WantOutputs, o.WantChanges = action == deploy.Apply && (f.outputsFile != "" || c.json || f.showSensitive), c.json
		result, err := deploy.Run(cmd.Context(), w, action, o)
		if result == nil {
			return err
		}
		reports := result.Stacks
		if f.outputsFile != "" && err == nil {
			err = deploy.WriteOutputs(fsutil.Abs(cmp.Or(c.dir, "."), f.outputsFile), reports, f.sensitiveInFile)
		}
		if !f.showSensitive {
			deploy.HideSensitive(reports)
		}
		c.differs(f.detailedExitCode && slices.ContainsFunc(reports, func(r deploy.Report) bool { return r.Status != deploy.Unchanged }))
		return errors.Join(err, emit(c, result, func() {
			if action == deploy.Output || f.showSensitive {
				c.printOutputs(reports)
			}
			if action != deploy.Output {
				c.printSummary(result)
			}
		}))
	}
	return cmd
}

func (c *cli) noteInterrupt() {
	c.log.Report(diag.Notef("", "waiting for the engine to stop and save its state; a second Ctrl-C stops it at once, which may lose state"))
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
