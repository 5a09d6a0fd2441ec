package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/deploy"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
	"github.com/tfsynth/tfsynth/synth"
)

// deploying is the flags of a command that works on the output, which it brings up to date first.
type deploying struct {
	*cli
	flags    request.Options
	pipeline func() synth.Options
}

func (c *cli) deployingFlags(cmd *cobra.Command) *deploying {
	cmd.ValidArgsFunction = c.completion(stackNames)
	d := &deploying{cli: c, pipeline: c.pipelineFlags(cmd)}
	forceFlag(cmd)
	frozenFlag(cmd)
	cmd.Flags().BoolVar(&d.flags.SkippedSynth, "skip-synth", false, "use the output folder as it is")
	return d
}

// options adds to the flags what the process has to say: its environment, and its standard streams.
func (d *deploying) options(stacks []string) request.Options {
	o := d.flags
	o.Stacks = stacks
	ofPipeline := d.pipeline()
	o.Vars = ofPipeline.Vars
	o.VarFiles = ofPipeline.VarFiles
	o.Workspace = os.Getenv("TF_WORKSPACE")
	o.Env = os.Environ()
	o.Stream = d.progress()
	o.Color = console.Color(o.Stream) && !d.noColor
	if console.IsTerminal(os.Stdin) {
		answers := bufio.NewReader(os.Stdin)
		o.Approve = func(ctx context.Context, question string) bool { return d.approves(ctx, answers, question) }
	}
	return o
}

// progress is where text goes that is no result.
func (c *cli) progress() io.Writer {
	if c.json {
		return c.log
	}
	return c.stdout
}

func (c *cli) approves(ctx context.Context, answers *bufio.Reader, question string) bool {
	fmt.Fprintf(c.log, "\n%s Only 'yes' approves: ", question)
	answer := make(chan string, 1)
	go func() {
		line, _ := answers.ReadString('\n')
		answer <- line
	}()
	defer fmt.Fprintln(c.log)
	select {
	case line := <-answer:
		return strings.TrimSpace(line) == "yes"
	case <-ctx.Done():
		return false
	}
}

// within does work in the project once its output is up to date. No other run gets between the two.
func (d *deploying) within(ctx context.Context, work func(*checkout.Checkout) error) error {
	o := d.pipeline()
	settings := checkout.Settings{Dir: d.dir, Engine: d.engine, Output: o.Output, Log: d.log, Env: os.Environ()}
	return checkout.Within(ctx, settings, func(co *checkout.Checkout) error {
		if d.flags.SkippedSynth {
			return work(co)
		}
		_, err := synthesis.Run(ctx, co, synthesis.Options{
			App:        o.App,
			Overrides:  o.Overrides,
			Policy:     o.Policy,
			ModuleMode: o.ModuleMode,
			Versions:   o.Versions,
			Sources:    o.Sources,
			Context:    o.Context,
			Vars:       o.Vars,
			VarFiles:   o.VarFiles,
			Force:      o.Force,
			Frozen:     o.Frozen,
		})
		if err != nil {
			return proc.OrInterrupted(ctx, err)
		}
		if err := co.Reread(); err != nil {
			return err
		}
		return work(co)
	})
}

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
		r, err := request.New(request.List, d.options(patterns))
		if err != nil {
			return err
		}
		var stacks []deploy.Listed
		err = d.within(cmd.Context(), func(co *checkout.Checkout) (err error) {
			stacks, err = deploy.List(co, r)
			return err
		})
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
				rows = append(rows, []string{s.Name, kind, strings.Join(s.Dependencies, ","), s.Label})
			}
			c.table("STACK KIND AFTER FOLDER", rows)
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
		r, err := request.New(action, o)
		if err != nil {
			return err
		}
		return d.within(cmd.Context(), func(co *checkout.Checkout) error {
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
