package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/pinning"
	"github.com/tfsynth/tfsynth/synth"
)

// pipelineFlags adds the flags that shape a synthesis, and returns how to read them once they are parsed.
func (c *cli) pipelineFlags(cmd *cobra.Command) func() synth.Options {
	var o synth.Options
	flags := cmd.Flags()
	c.environmentFlag(cmd, "env", &o.Environment, "work in the environment `NAME` (default $TFSYNTH_ENV)")
	flags.StringVar((*string)(&o.Policy), "pinning", "", "pin providers by `POLICY`: constraint, floor or exact")
	moduleMode := flags.Bool("module-mode", false, "write child modules: no upper bounds, backend or provider blocks")
	flags.StringVar(&o.Overrides, "overrides", "", "read overrides from `FILE` instead of tfsynth.overrides.json")
	flags.StringVar(&o.Versions, "versions", "", "`WHERE` required_providers goes: inline, file or none")
	noVersions := flags.Bool("no-versions", false, "short for --versions none: the versions file is yours")
	flags.StringArrayVar(&o.Sources, "source", nil, "swap a module for this run: `NAME=PATH|VERSION` (default $TFSYNTH_SOURCE)")
	flags.StringVarP(&o.App, "app", "a", "", "run `COMMAND` instead of the project's app")
	flags.StringVarP(&o.Output, "output", "o", "", "use `DIR` instead of the project's output folder")
	o.Context = map[string]string{}
	flags.Func("context", "give the app a context value, as `KEY=VALUE`", func(pair string) error {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return errors.New("a value is not of the form KEY=VALUE")
		}
		o.Context[key] = value
		return nil
	})
	cmd.MarkFlagsMutuallyExclusive("versions", "no-versions")
	completeFlag(cmd, "pinning", string(pinning.PolicyConstraint), string(pinning.PolicyFloor), string(pinning.PolicyExact))
	completeFlag(cmd, "versions", synth.VersionsInline, synth.VersionsFile, synth.VersionsNone)
	return func() synth.Options {
		o.Dir = c.dir
		o.Engine = c.engine
		o.Log = os.Stderr
		o.Report = c.report
		if flags.Changed("module-mode") {
			o.ModuleMode = moduleMode
		}
		if *noVersions {
			o.Versions = synth.VersionsNone
		}
		if fromEnv := os.Getenv("TFSYNTH_SOURCE"); len(o.Sources) == 0 && fromEnv != "" {
			o.Sources = strings.Split(fromEnv, ",")
		}
		// Each is zero where the command does not have it.
		o.Force, _ = flags.GetBool("force")
		o.Frozen, _ = flags.GetBool("frozen")
		o.Vars = repeated(flags, "var")
		o.VarFiles = repeated(flags, "var-file")
		return o
	}
}

// nameFlag refuses an empty name, as an unset variable in a script gives, since the run would go on as if there were no flag.
func nameFlag(cmd *cobra.Command, flag, of string, name *string, usage string) {
	cmd.Flags().Func(flag, usage, func(given string) error {
		*name = given
		if given == "" {
			return errors.New("it needs the name of " + of)
		}
		return nil
	})
}

func (c *cli) environmentFlag(cmd *cobra.Command, flag string, name *string, usage string) {
	nameFlag(cmd, flag, "an environment", name, usage)
	_ = cmd.RegisterFlagCompletionFunc(flag, c.completion((*project.Project).EnvironmentNames))
}

// repeated returns a flag's values as they were typed. GetStringArray would take them through CSV, which drops a lone empty one.
func repeated(flags *pflag.FlagSet, name string) []string {
	if flag := flags.Lookup(name); flag != nil {
		return flag.Value.(pflag.SliceValue).GetSlice()
	}
	return nil
}

func variableFlags(cmd *cobra.Command) {
	cmd.Flags().StringArray("var", nil, "set a variable, as `NAME=VALUE`, in the stacks that have it")
	cmd.Flags().StringArray("var-file", nil, "read variables from `FILE`, after the project's terraform.tfvars and *.auto.tfvars")
}

func forceFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("force", false, "overwrite edited output, and a stack's lock that the engine moved ahead")
}

func frozenFlag(cmd *cobra.Command) { cmd.Flags().Bool("frozen", false, "fail if a lock would change") }

func synthCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "synth [STACK...]",
		Aliases: []string{"synthesize"},
		Short:   "Run the app and write pinned Terraform JSON",
		Example: `  tfsynth synth
  tfsynth synth 'lib-*' --module-mode --pinning constraint --output dist
  tfsynth synth --check --frozen`,
		ValidArgsFunction: c.completion(stackNames),
	}
	options := c.pipelineFlags(cmd)
	forceFlag(cmd)
	frozenFlag(cmd)
	check := cmd.Flags().Bool("check", false, "write neither output nor locks; show what differs, and exit 2 if anything does")
	cmd.RunE = func(cmd *cobra.Command, stacks []string) error {
		o := options()
		o.Stacks, o.Check = stacks, *check
		result, err := synth.Run(cmd.Context(), o)
		if err != nil {
			return err
		}
		outdated := diag.Warningf("", "the output or the locks are out of date").WithFix("run `tfsynth synth`, and commit the result")
		return c.showResult(result, *check, outdated)
	}
	return cmd
}

// showResult prints the pins, or for a check that has found a difference the warning and each change.
func (c *cli) showResult(result *synth.Result, check bool, warning *diag.Diagnostic) error {
	outdated := check && len(result.Changes) > 0
	c.differs(outdated)
	if outdated {
		c.log.Report(warning)
	}
	return emit(c, result, func() {
		if !outdated {
			c.printPins(result)
			return
		}
		for _, change := range result.Changes {
			c.printf("would %s %s\n%s", change.Action, change.Path, change.Diff)
		}
	})
}

func (c *cli) printPins(result *synth.Result) {
	var rows [][]string
	for _, s := range result.Stacks {
		for _, pin := range pinsOf(s) {
			rows = append(rows, []string{s.Environment, s.Name, pin.Name, pin.Resolved, pin.Written})
		}
		if len(s.Providers)+len(s.Modules) == 0 {
			rows = append(rows, []string{s.Environment, s.Name, "", "", ""})
		}
	}
	c.table("ENV STACK PROVIDER RESOLVED WRITTEN", rows)
}

// pinsOf lists a stack's providers and then its modules, named so that they cannot be confused.
func pinsOf(s synth.Stack) []synth.Pin {
	pins := append([]synth.Pin{}, s.Providers...)
	for _, pin := range s.Modules {
		pin.Name = "module:" + pin.Name
		pins = append(pins, pin)
	}
	return pins
}

func brief(names []string) string {
	const most = 4
	if len(names) > most {
		names = append(names[:most:most], "...")
	}
	return strings.Join(names, ",")
}
