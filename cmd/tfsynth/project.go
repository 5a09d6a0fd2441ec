package main

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/synth"
)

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

For Go, TypeScript and Python, synth does this by itself when an import is added or a version moves.
In Go, name a package, or use --all, to let an editor complete what is not imported yet.
For Java, C# and CDKTF's Go, get runs the cdktn or cdktf generator that you have installed.

--replace-prebuilt takes a TypeScript, JavaScript or Python app off its prebuilt provider packages. It declares
each provider, generates the bindings and rewrites the imports. Unless the JSON is then unchanged, it undoes all that.`,
		Example: "  tfsynth get\n  tfsynth get aws_vpc aws/data_aws_ami\n  tfsynth get --all\n  tfsynth get --replace-prebuilt",
	}
	all := cmd.Flags().Bool("all", false, "generate every Go package, imported or not")
	replace := cmd.Flags().Bool("replace-prebuilt", false, "put bindings in the place of the prebuilt provider packages")
	cmd.RunE = func(cmd *cobra.Command, packages []string) error {
		o := c.declaringOptions()
		if *replace && (*all || len(packages) > 0) {
			return diag.Errorf("--replace-prebuilt", "takes neither --all nor a package's name").
				WithFix("leave that out: it replaces them all")
		}
		if *replace {
			return c.replacePrebuilt(cmd.Context(), o)
		}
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

func (c *cli) replacePrebuilt(ctx context.Context, o synth.Options) error {
	result, err := synth.ReplacePrebuilt(ctx, o)
	if err != nil {
		return err
	}
	return emit(c, result, func() {
		var rows [][]string
		for _, p := range result.Packages {
			if p.Provider != "" {
				rows = append(rows, []string{p.Name, p.Provider, p.Version, p.Constraint})
			}
		}
		c.table("REPLACED PROVIDER LOCKED DECLARED", rows)
		if len(rows) == 0 {
			c.printf("The app imports no prebuilt package.\n")
		} else {
			const most = 10
			c.printf("Rewrote the imports in %s\n", strings.Join(diag.Some(result.Rewritten, most), ", "))
			c.printf("The JSON is unchanged: %s\n", strings.Join(diag.Some(result.Proved, most), ", "))
			c.printf("The bindings are in %s. Commit that, or have git ignore it "+
				"and run `tfsynth get` before a clone's first build or test.\n",
				result.Folder)
		}
		if result.Uninstall != "" {
			c.printf("Now run: %s\n", result.Uninstall)
		}
		for _, p := range result.Packages {
			if len(p.NeededBy) > 0 {
				c.printf("%s is still needed by %s\n", p.Name, strings.Join(p.NeededBy, ", "))
			} else if !p.Listed {
				c.printf("Uninstall %s where it is declared, unless other code there imports it\n", p.Name)
			}
		}
	})
}
