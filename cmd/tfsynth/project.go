package main

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/bindings/scaffold"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/synth"
)

func initCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "init [DIR]",
		Short:   "Start a Go project",
		Example: "  tfsynth init\n  tfsynth init infra --module example.com/infra\n  tfsynth init infra --join",
		Args:    cobra.MaximumNArgs(1),
	}
	module := cmd.Flags().String("module", "", "the project's Go module `PATH` (default from the folder's name)")
	join := cmd.Flags().Bool("join", false, "add to the Go module above the folder, instead of starting one")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		named := "."
		if len(args) > 0 {
			named = args[0]
		}
		dir := fsutil.Abs(cmp.Or(c.dir, "."), named)
		made, err := scaffold.Init(dir, *module, *join, c.log.Report)
		if err != nil {
			return err
		}
		return emit(c, made, func() {
			c.printf("Created %s\n", strings.Join(made.Created, ", "))
			if len(made.Changed) > 0 {
				c.printf("Changed %s\n", strings.Join(made.Changed, ", "))
			}
			c.printf("\nNext")
			if dir != "." {
				c.printf(", in %s", dir)
			}
			c.printf(":\n  tfsynth synth    generate bindings, pin versions and write cdktf.out\n"+
				"  go test %-8s test the construct\n  tfsynth apply    create it\n", made.App)
		})
	}
	return cmd
}

func addCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add SOURCE[@CONSTRAINT]...",
		Short: "Declare a provider or module in cdktf.json, or change its constraint",
		Example: `  tfsynth add random@"~> 3.6"
  tfsynth add terraform-aws-modules/vpc/aws@"~> 6.0"
  tfsynth add ./modules/net --name network`,
		Args: cobra.MinimumNArgs(1),
	}
	name := cmd.Flags().String("name", "", "declare it under `NAME` instead of the one that its source implies")
	cmd.RunE = func(cmd *cobra.Command, entries []string) error {
		added, err := synth.Add(cmd.Context(), c.declaringOptions(), *name, entries...)
		if err != nil {
			return err
		}
		return emit(c, added, func() {
			for _, d := range added.Declared {
				c.printf("Declared %s in %s\n", strings.TrimSpace(d.Source+" "+d.Constraint), d.List)
			}
		})
	}
	return cmd
}

func (c *cli) getOptions() synth.Options {
	return synth.Options{Dir: c.dir, Engine: c.engine, Log: os.Stderr, Report: c.report}
}

// declaringOptions are for add and get, which have no --app but may run it.
func (c *cli) declaringOptions() synth.Options {
	o := c.getOptions()
	o.App = os.Getenv(variableOf("app"))
	return o
}

func getCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "get [PACKAGE...]",
		Short: "Lock the declared providers and modules, and generate their bindings",
		Long: `Lock the declared providers and modules, and generate their bindings at the locked versions.

For Go and TypeScript, synth does this by itself when an import is added or a version moves. In Go, name a package, or use --all, to let
an editor complete what is not imported yet. For Python, Java, C# and CDKTF's Go, get runs the
cdktn or cdktf generator that you have installed.`,
		Example: "  tfsynth get\n  tfsynth get aws_vpc aws/data_aws_ami\n  tfsynth get --all",
	}
	all := cmd.Flags().Bool("all", false, "generate every Go package, imported or not")
	cmd.RunE = func(cmd *cobra.Command, packages []string) error {
		o := c.declaringOptions()
		o.Packages = packages
		result, err := synth.Get(cmd.Context(), o, *all)
		if err != nil {
			return err
		}
		return emit(c, result, func() {
			var rows [][]string
			for _, name := range slices.Sorted(maps.Keys(result.Versions)) {
				rows = append(rows, []string{name, result.Versions[name]})
			}
			c.table("NAME LOCKED", rows)
			c.printf("Packages under %s: %d written, %d removed\n", result.ImportPath, len(result.Written), len(result.Removed))
		})
	}
	return cmd
}
