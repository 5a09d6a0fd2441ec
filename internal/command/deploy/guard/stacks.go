package guard

import (
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Left returns the places that a stack is on record to have left.
type Left func(*target.Stack) []state.EarlierPlace

// BeforeInit returns the first refusal that needs no state.
func BeforeInit(r request.Request, all target.Stacks, left Left) error {
	if err := unnamedDestroy(r, all.Chosen()); err != nil {
		return err
	}
	if err := sharedPlanFile(r, all.Chosen()); err != nil {
		return err
	}
	return SharedState(r, all, left)
}

// unnamedDestroy keeps the rule that no name means all stacks from destroying more than was meant.
func unnamedDestroy(r request.Request, chosen target.Stacks) error {
	if r.Action != request.Destroy || len(r.Stacks) > 0 || len(chosen) < 2 {
		return nil
	}
	return diag.Errorf("", "destroy needs to be told which stacks, since there are several: %s", strings.Join(chosen.Names(), ", ")).
		WithFix("name them, or pass '*' for all")
}

func sharedPlanFile(r request.Request, chosen target.Stacks) error {
	if r.PlanFile() == "" {
		return nil
	}
	owners := map[string]string{}
	for _, s := range chosen {
		file := fsutil.Abs(s.Folder, r.PlanFile())
		if owners[file] != "" {
			return diag.Errorf("$TF_CLI_ARGS_plan", "-out would have stacks %s and %s save their plans in one file", owners[file], s.Name).
				WithFix("plan one stack, or give a bare file name, which is put in each stack's folder")
		}
		owners[file] = s.Name
	}
	return nil
}

// SharedData stops a run in which two stacks have one data folder, and so each other's backend and selected workspace.
func SharedData(all target.Stacks) error {
	owners := map[engine.Data]string{}
	for _, s := range all {
		if s.IsModule {
			continue
		}
		if other := owners[s.Data]; other != "" {
			return diag.Errorf("$TF_DATA_DIR", "would have stacks %s and %s share the folder %s", other, s.Name, s.Data).
				WithFix("give a path inside a stack's folder, or an absolute one, in which each stack gets its own")
		}
		owners[s.Data] = s.Name
	}
	return nil
}

// SharedState stops a run in which a chosen stack would use another's state.
func SharedState(r request.Request, all target.Stacks, left Left) error {
	if r.Action == request.Output {
		return nil
	}
	chosen := all.Chosen()
	locations := map[string]state.Location{}
	for _, s := range all {
		locations[s.Name] = s.Location()
	}
	var errs []error
	for _, clash := range state.Clashes(locations) {
		if slices.ContainsFunc(chosen, func(s *target.Stack) bool { return slices.Contains(clash.Stacks, s.Name) }) {
			errs = append(errs, clash.Diagnostic(diag.Error))
		}
	}
	if len(errs) > 0 {
		return errors.Join(errs...)
	}
	for _, owner := range all {
		if owner.Group() == state.Named {
			errs = append(errs, takeover(chosen, owner, owner.Place.In(state.DefaultWorkspace), "give each its own key or prefix"))
		}
		if r.CourseFor(owner.Chosen) != request.Reconfigure { // which gives its old places up
			errs = append(errs, takeoverOfLeft(chosen, owner, left(owner)))
		}
	}
	return errors.Join(errs...)
}

func takeoverOfLeft(chosen target.Stacks, owner *target.Stack, places []state.EarlierPlace) error {
	fix := "choose another place, or first run `tfsynth plan " + owner.Name + "` with --migrate-state or --reconfigure"
	var errs []error
	for _, o := range places {
		workspace := state.DefaultWorkspace
		if o.Group == state.Named {
			workspace = owner.Workspace
		}
		if !o.Doubtful && o.Place.GroupOf(workspace) == o.Group {
			errs = append(errs, takeover(chosen, owner, o.Place.In(workspace), fix))
		}
	}
	return errors.Join(errs...)
}

// takeover keeps the chosen stacks out of a location in which another has state.
func takeover(chosen target.Stacks, owner *target.Stack, l state.Location, fix string) error {
	const message = "stack %s would take over the state of stack %s in %s, and destroy what that has made"
	var errs []error
	for _, s := range chosen {
		if s != owner && s.Location().Same(l) {
			errs = append(errs, diag.Errorf("", message, s.Name, owner.Name, l).WithFix("%s", fix))
		}
	}
	return errors.Join(errs...)
}
