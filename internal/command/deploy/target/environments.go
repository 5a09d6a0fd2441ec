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
	// Others are by environment.
	Others map[string]*inventory.Inventory
	// Orphans are those of environments that are not declared, and the project's from before it had any.
	Orphans []*inventory.Inventory
	// before is what the project's own output folder knows of that time.
	before outdir.Histories
}

func loadInventories(co *checkout.Checkout, stacks []string, moved *refactor.Record) (all Inventories, err error) {
	var errs []error
	load := func(folder string) *inventory.Inventory {
		loaded, err := inventory.Load(co.Project.Dir, folder, moved.NamesAmong(stacks))
		errs = append(errs, err)
		return loaded
	}
	all.Own = load(inventory.FolderFor(co.Project, co.Environment, co.Out.Path))
	all.Others = map[string]*inventory.Inventory{}
	for _, e := range co.OtherEnvironments() {
		all.Others[e.Name] = load(e.Name)
	}
	for _, folder := range inventory.OrphanedFolders(co.Project) {
		all.Orphans = append(all.Orphans, load(folder))
	}
	all.before, err = historiesBefore(co)
	return all, errors.Join(append(errs, err)...)
}

func historiesBefore(co *checkout.Checkout) (outdir.Histories, error) {
	common, err := co.CommonOutput()
	if common == nil {
		return nil, err
	}
	states, err := outdir.Records{Previous: common}.States()
	return states.Histories, err
}

// takeRecord adds to the stack's history what other clones know of it, and what is known from before it was in this environment.
func (s *Stack) takeRecord(all Inventories) {
	s.Listed = all.Own.Stacks[s.Name]
	if len(s.Listed.States) == 0 {
		for _, orphans := range all.Orphans {
			s.Unclaimed = s.Unclaimed.Joined(orphans.Stacks[s.Name])
		}
		s.Unclaimed = s.Unclaimed.Joined(asRecord(all.before[s.Name], s.Workspace))
	}
	s.History.Protected = sorted.Set(s.History.Protected, s.Listed.Protected, s.Unclaimed.Protected)
	s.History.Suspects = sorted.Set(s.History.Suspects, s.Listed.Suspects, s.Unclaimed.Suspects)
}

// asRecord has the workspaces that a history is likely to be about. It does not say which of them held anything.
func asRecord(history outdir.History, workspace string) inventory.Record {
	r := inventory.Record{Protected: history.Protected, Suspects: history.Suspects}
	for _, name := range []string{state.DefaultWorkspace, history.Selected, history.Workspace, workspace} {
		group := history.Places[state.Default].GroupOf(name)
		if entry := (inventory.Entry{Place: history.Places[group], Workspace: name}); name != "" && entry.Location().Key() != "" {
			r = r.Declaring(entry)
		}
	}
	return r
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

// HasOldCopyAt reports whether another environment has moved a state away from a location.
func (all Inventories) HasOldCopyAt(stack string, l state.Location) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(all.Others)), func(inv *inventory.Inventory) bool {
		return inv.Stacks[stack].HasOldCopyAt(l)
	})
}

// Foresee returns where another environment's stacks would have their states in a run without flags. It leaves out a backend
// that takes a required setting from this run's variables, since the job that runs that environment may have others.
func Foresee(ctx context.Context, other *checkout.Checkout, r request.Request) ([]Claim, error) {
	configurations, err := configurationsOf(ctx, other, r)
	if err != nil {
		return nil, err
	}
	values, _ := other.Variables(nil, nil) // a backend that needs a missing one stays unknown
	shared := newModules(other)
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
