package main

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/bindings/scaffold"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

func initCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a project in Go, TypeScript or Python",
		Example: `  tfsynth init
  tfsynth init --language typescript
  tfsynth init infra --module example.com/infra
  tfsynth init infra --join`,
		Args: cobra.MaximumNArgs(1),
	}
	o := scaffold.Options{Report: c.log.Report}
	cmd.Flags().StringVar(&o.Language, "language", "",
		"`LANGUAGE` of the app: go, typescript or python (default go, or typescript beside a package.json)")
	cmd.Flags().StringVar(&o.Module, "module", "", "the project's Go module `PATH` (default from the folder's name)")
	cmd.Flags().BoolVar(&o.Join, "join", false, "add to the Go module above the folder, instead of starting one")
	completeFlag(cmd, "language", project.Go, project.TypeScript, project.Python)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		named := "."
		if len(args) > 0 {
			named = args[0]
		}
		dir := fsutil.Abs(cmp.Or(c.dir, "."), named)
		made, err := scaffold.Init(dir, o)
		if err != nil {
			return err
		}
		return emit(c, made, func() { c.printMade(dir, made) })
	}
	return cmd
}

func (c *cli) printMade(dir string, made *scaffold.Made) {
	c.printf("Created %s\n", strings.Join(made.Created, ", "))
	if len(made.Changed) > 0 {
		c.printf("Changed %s\n", strings.Join(made.Changed, ", "))
	}
	c.printf("\nNext")
	if dir != "." {
		c.printf(", in %s", dir)
	}
	c.printf(":\n")
	w := tabwriter.NewWriter(c.stdout, 0, 0, 4, ' ', 0)
	for _, step := range made.Next {
		fmt.Fprintf(w, "  %s\t%s\n", step.Command, step.Purpose)
	}
	_ = w.Flush()
}
