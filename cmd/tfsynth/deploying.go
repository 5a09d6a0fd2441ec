package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/console"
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

// options adds to the flags the process's standard streams.
func (d *deploying) options(stacks []string) request.Options {
	o := d.flags
	o.Stacks = stacks
	ofPipeline := d.pipeline()
	o.Vars = ofPipeline.Vars
	o.VarFiles = ofPipeline.VarFiles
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

// job is what a command does with the output.
type job struct {
	options request.Options
	ask     func(request.Options) (request.Request, error)
	// isStateless lets it cover all environments.
	isStateless bool
}

func asking(action request.Action) func(request.Options) (request.Request, error) {
	return func(o request.Options) (request.Request, error) { return request.New(action, o) }
}

// within does work in each environment of the run once the outputs are up to date. No other run gets between the two.
func (d *deploying) within(ctx context.Context, j job, work func(*checkout.Checkout, request.Request) error) error {
	o := d.pipeline()
	settings := checkout.Settings{
		Dir:         d.dir,
		Engine:      d.engine,
		Output:      o.Output,
		Environment: o.Environment,
		NeedsOne:    !j.isStateless,
		Log:         d.log,
		Env:         os.Environ(),
	}
	return checkout.Within(ctx, settings, func(all []*checkout.Checkout) (err error) {
		requests := make([]request.Request, len(all))
		for i, co := range all {
			if requests[i], err = j.ask(d.inEnvironment(j.options, co)); err != nil {
				return err
			}
		}
		if err := d.synthesize(ctx, all); err != nil {
			return proc.OrInterrupted(ctx, err)
		}
		for i, co := range all {
			if err := work(co, requests[i]); err != nil {
				return co.Log.Locate(err)
			}
		}
		return nil
	})
}

func (d *deploying) inEnvironment(o request.Options, co *checkout.Checkout) request.Options {
	o.Env = co.Engine.Env
	o.Workspace = o.Env.Get(project.WorkspaceVariable)
	if !o.SkippedSynth {
		o.Configurations = func(ctx context.Context, other *checkout.Checkout) (map[string][]config.File, error) {
			return synthesis.Configurations(ctx, co, other, d.synthesisOptions())
		}
	}
	return o
}

func (d *deploying) synthesize(ctx context.Context, all []*checkout.Checkout) error {
	if d.flags.SkippedSynth {
		return nil
	}
	if _, err := synthesis.Run(ctx, all, d.synthesisOptions()); err != nil {
		return err
	}
	for _, co := range all {
		if err := co.Reread(); err != nil {
			return err
		}
	}
	return nil
}

func (d *deploying) synthesisOptions() synthesis.Options {
	o := d.pipeline()
	return synthesis.Options{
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
	}
}
