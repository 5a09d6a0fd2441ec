package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/command/deploy"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/synth"
)

// deploying is the flags of a command that works on the output, which it brings up to date first.
type deploying struct {
	*cli
	flags    synth.DeployOptions
	pipeline func() synth.Options
}

func (c *cli) deployingFlags(cmd *cobra.Command) *deploying {
	cmd.ValidArgsFunction = c.completion(stackNames)
	d := &deploying{cli: c, pipeline: c.pipelineFlags(cmd)}
	forceFlag(cmd)
	frozenFlag(cmd)
	cmd.Flags().BoolVar(&d.flags.SkipSynth, "skip-synth", false, "use the output folder as it is")
	return d
}

// placeFlags adds what says where a stack's state is.
func (d *deploying) placeFlags(cmd *cobra.Command) {
	variableFlags(cmd)
	cmd.Flags().StringArrayVar(&d.flags.BackendConfig, "backend-config", nil, "complete the backend's settings with `KEY=VALUE|FILE`")
}

// stateFlags adds what it takes to reach that state.
func (d *deploying) stateFlags(cmd *cobra.Command) {
	d.placeFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&d.flags.MigrateState, "migrate-state", false, "if a backend changed, move the state to the new one")
	flags.BoolVar(&d.flags.Reconfigure, "reconfigure", false, "if a backend changed, switch to the new one and leave the state where it is")
	cmd.MarkFlagsMutuallyExclusive("migrate-state", "reconfigure")
}

func (d *deploying) parallelismFlag(cmd *cobra.Command) {
	cmd.Flags().IntVar(&d.flags.Parallelism, "parallelism", deploy.StacksAtOnce, "run at most `N` stacks side by side; -1 for no limit")
}

func (d *deploying) lockTimeoutFlag(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&d.flags.LockTimeout, "lock-timeout", 0, "wait up to `DURATION`, such as 5m, for a state that is locked")
}

func (d *deploying) neighbourFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&d.flags.WithDependencies, "with-dependencies", false, "also take the stacks that the chosen ones need")
	cmd.Flags().BoolVar(&d.flags.WithDependents, "with-dependents", false, "also take the stacks that need the chosen ones")
}

func (d *deploying) changedSinceFlag(cmd *cobra.Command) {
	fileFlag(cmd, "changed-since", &d.flags.ChangedSince, "take only what differs from the `FILE` that list --json has printed")
}

func fileFlag(cmd *cobra.Command, flag string, name *string, usage string) {
	nameFlag(cmd, flag, "a file", name, usage)
}

// progress is where text goes that is no result.
func (c *cli) progress() io.Writer {
	if c.json {
		return c.log
	}
	return c.stdout
}

// approval asks on the terminal, and is nil if there is none. It has no use for what it is asked about, which has been shown.
func approval[T any](c *cli) func(context.Context, string, T) bool {
	if !console.IsTerminal(os.Stdin) {
		return nil
	}
	answers := bufio.NewReader(os.Stdin)
	return func(ctx context.Context, question string, _ T) bool { return c.approves(ctx, answers, question) }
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

// how completes the flags with what the terminal decides.
func (d *deploying) how() synth.DeployOptions {
	how := d.flags
	how.Parallelism = cmp.Or(how.Parallelism, -1)
	how.Stream = d.progress()
	how.Color = console.Color(how.Stream) && !d.noColor
	return how
}

// job is for list, exec and refactor, which the library does not have.
func (d *deploying) job(stacks []string) deploy.Job {
	options := d.pipeline()
	options.Stacks = stacks
	how := d.how()
	how.Brief = true
	job := deploy.JobOf(options, how)
	job.Settings.NeedsOne = true
	job.Settings.Log = d.log
	job.Approve = approval[deploy.Report](d.cli)
	return job
}
