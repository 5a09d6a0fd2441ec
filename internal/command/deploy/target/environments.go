package target

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/project/inventory"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Inventories are the committed records that a run goes by.
type Inventories struct {
	Own *inventory.Inventory
	// Common is the project's from before it had environments, and Others are by environment. A run without one has neither.
	Common *inventory.Inventory
	Others map[string]*inventory.Inventory
}

func loadInventories(co *checkout.Checkout, stacks []string, moved *refactor.Record) (all Inventories, err error) {
	var errs []error
	load := func(folder string) *inventory.Inventory {
		loaded, err := inventory.Load(co.Project.Dir, folder, moved.NamesAmong(stacks))
		errs = append(errs, err)
		return loaded
	}
	all.Own = load(inventory.FolderFor(co.Project, co.Environment, co.Out.Path))
	if co.Environment.Name != "" {
		all.Common = load("")
		all.Others = map[string]*inventory.Inventory{}
		for _, e := range co.OtherEnvironments() {
			all.Others[e.Name] = load(e.Name)
		}
	}
	return all, errors.Join(errs...)
}

// takeRecord adds to the stack's history what other clones know of its resources.
func (s *Stack) takeRecord(all Inventories) {
	s.Listed = all.Own.Stacks[s.Name]
	if all.Common != nil && len(s.Listed.States) == 0 {
		s.Unclaimed = all.Common.Stacks[s.Name]
	}
	s.History.Protected = sorted.Set(s.History.Protected, s.Listed.Protected, s.Unclaimed.Protected)
	s.History.Suspects = sorted.Set(s.History.Suspects, s.Listed.Suspects, s.Unclaimed.Suspects)
}

// Claim is a state that a stack has in another environment.
type Claim struct {
	Environment, Stack string
	Location           state.Location
	// File is the record that says so, or "" if the environment's settings do.
	File string
}

// Claims returns those that are on record.
func (all Inventories) Claims() (claims []Claim) {
	for _, environment := range slices.Sorted(maps.Keys(all.Others)) {
		inv := all.Others[environment]
		for _, stack := range slices.Sorted(maps.Keys(inv.Stacks)) {
			for _, entry := range inv.Stacks[stack].States {
				claims = append(claims, Claim{Environment: environment, Stack: stack, Location: entry.Location(), File: inv.Label(stack)})
			}
		}
	}
	return claims
}

// Foresee returns where another environment's stacks would have their states in a run without flags. It leaves out a backend
// that takes a required setting from this run's variables, since the job that runs that environment may have others.
func Foresee(ctx context.Context, other *checkout.Checkout, r request.Request) ([]Claim, error) {
	configurations, err := configurationsOf(ctx, other, r)
	if err != nil {
		return nil, err
	}
	values, _ := other.Variables(nil, nil) // a backend that needs a missing one stays unknown
	shared := newModules(other.Engine.Tofu)
	env := request.Environment{Workspace: other.Environment.Workspace, Env: other.Engine.Env}
	var stacks Stacks
	for _, name := range slices.Sorted(maps.Keys(configurations)) {
		s := readFolder(other.Out, name, env, outdir.History{})
		s.IsModule = false
		s.modules = shared
		if err := s.readConfiguration(configurations[name], values, nil); err != nil {
			return nil, err
		}
		stacks = append(stacks, s)
	}
	if err := completeBackends(stacks, request.Request{}, other); err != nil {
		return nil, err
	}
	var claims []Claim
	for _, s := range stacks {
		declared := s.Around
		declared.Getenv = other.Environment.Env.Get
		if !s.Settings().Place(declared).Partial {
			claims = append(claims, Claim{Environment: other.Environment.Name, Stack: s.Name, Location: s.Location()})
		}
	}
	return claims, nil
}

func configurationsOf(ctx context.Context, other *checkout.Checkout, r request.Request) (map[string][]config.File, error) {
	if r.Configurations != nil {
		return r.Configurations(ctx, other)
	}
	written := map[string][]config.File{}
	for name, s := range other.Out.Manifest.Stacks {
		if !s.ModuleMode {
			written[name] = summary.Files(other.Out.Folder(name), other.Out.Label(name), other.Engine.Tofu)
		}
	}
	return written, nil
}
