package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/release"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "tfsynth",
		Short: "Synthesize Terraform JSON, pinned the way you choose",
		Long: `tfsynth runs a CDKTF or Go app, asks terraform or tofu which provider versions resolve,
and writes Terraform JSON with the pinning policy that you choose.

Exit codes: 0 done, 1 failed, 2 a difference was found.`,
		Example:       "  tfsynth synth --pinning floor",
		Version:       release.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&c.dir, "chdir", "C", "", "start in `DIR` instead of the current folder")
	flags.BoolVar(&c.json, "json", false, "print one JSON document on stdout")
	flags.StringVar(&c.engine, "engine", "",
		"`ENGINE` to run: terraform, tofu or a path (default $TFSYNTH_ENGINE, $TERRAFORM_BINARY_NAME, then what is on PATH)")
	flags.BoolVar(&c.noColor, "no-color", false, "print no colour, as NO_COLOR does")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Hidden {
			return nil
		}
		err := c.readCDKTFVariables(cmd)
		if c.noColor {
			c.log.NoColor()
		}
		c.noteUnreadVariables(cmd)
		return err
	}
	_ = root.MarkPersistentFlagDirname("chdir")
	completeFlag(root, "engine", "terraform", "tofu")
	root.SetFlagErrorFunc(flagError)
	root.AddCommand(synthCommand(c), versionsCommand(c), upgradeCommand(c))
	root.AddCommand(oldestCommand(c), newestCommand(c), validateCommand(c), exportCommand(c))
	root.AddCommand(initCommand(c), convertCommand(c), addCommand(c), getCommand(c))
	root.AddCommand(deployCommands(c)...)
	addCDKTFHints(root)
	return root
}

func completeFlag(cmd *cobra.Command, name string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// completion offers names that need no run of the app to be known.
func (c *cli) completion(names func(*project.Project) []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, given []string, _ string) ([]string, cobra.ShellCompDirective) {
		var offered []string
		if dir, err := project.Find(c.dir); err == nil {
			if p, err := project.Load(dir); err == nil {
				offered = sorted.Set(names(p))
			}
		}
		offered = slices.DeleteFunc(offered, func(name string) bool { return slices.Contains(given, name) })
		return offered, cobra.ShellCompDirectiveNoFileComp
	}
}

func stackNames(p *project.Project) (names []string) {
	for _, e := range append([]project.Environment{{}}, p.Environments...) {
		if out, err := outdir.Open(p.Dir, p.OutputOf(e), nil, console.New(nil)); err == nil {
			names = append(names, out.Stacks()...)
		}
	}
	for _, plain := range p.Stacks {
		names = append(names, plain.Name)
	}
	return names
}

func declaredNames(p *project.Project) (names []string) {
	for _, provider := range p.Providers {
		names = append(names, provider.Name)
	}
	for _, module := range p.Modules {
		names = append(names, module.Name)
	}
	return names
}
