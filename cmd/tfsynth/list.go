package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsynth/tfsynth/internal/command/deploy"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/sys/glob"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

func listCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list [STACK...]",
		Short:   "List the stacks in dependency order",
		Example: "  tfsynth list\n  tfsynth list --json >base.json\n  tfsynth list --changed-since base.json --with-dependents --json",
	}
	d := c.deployingFlags(cmd)
	d.placeFlags(cmd)
	d.neighbourFlags(cmd)
	d.changedSinceFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, patterns []string) error {
		job := d.job(patterns)
		job.Settings.NeedsOne = false
		job.Options.WantDigests = c.json
		all := deploy.Listing{Stacks: []deploy.Listed{}}
		var names []string
		ask := func(_ *checkout.Checkout, o request.Options) (request.Request, error) {
			return request.New(request.List, o)
		}
		err := job.Within(cmd.Context(), ask, func(co *checkout.Checkout, r request.Request) error {
			listing, err := deploy.List(co, r)
			all.Stacks = append(all.Stacks, listing.Stacks...)
			all.LeftOut += listing.LeftOut
			all.Gone = sorted.Set(all.Gone, listing.Gone)
			names = append(names, co.Out.Stacks()...)
			return err
		})
		if err == nil {
			_, err = glob.Select(patterns, sorted.Set(names))
		}
		if err != nil {
			return err
		}
		return emit(c, all, func() { c.printListing(all) })
	}
	return cmd
}

func (c *cli) printListing(all deploy.Listing) {
	var rows [][]string
	for _, s := range all.Stacks {
		kind := "root"
		if s.ModuleMode {
			kind = "module"
		}
		rows = append(rows, []string{s.Environment, s.Name, kind, strings.Join(s.Dependencies, ","), s.Label})
	}
	c.table("ENV STACK KIND AFTER FOLDER", rows)
	c.printLeftOut(all.LeftOut, all.Gone)
}

func (c *cli) printLeftOut(count int, gone []string) {
	if count > 0 {
		c.printf("\nStacks left out as unchanged: %d.\n", count)
	}
	if len(gone) > 0 {
		c.printf("\nStacks that are gone since the list was made: %s. Nothing destroys what they have made.\n", strings.Join(gone, ", "))
	}
}
