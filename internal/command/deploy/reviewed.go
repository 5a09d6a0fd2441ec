package deploy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/backend"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/saved"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Carrying out a saved plan. Each check runs as early as it can, and all of them before anything is applied.

const planAgain = "nothing was applied; plan again, and review that"

// checkJob needs no output.
func checkJob(co *checkout.Checkout, file *saved.Plan, name string) error {
	if file.Environment != co.Environment.Name {
		return diag.Errorf(name, "was planned %s, and this run is %s", inEnvironment(file.Environment), inEnvironment(co.Environment.Name)).
			WithFix("give the plan of this environment")
	}
	engine, err := engineOf(co)
	if err == nil && engine != file.Engine {
		return diag.Errorf(name, "was planned with the engine %s, and this is %s", file.Engine, engine).
			WithFix("use that version, or plan again")
	}
	return err
}

func inEnvironment(name string) string {
	if name == "" {
		return "without an environment"
	}
	return "in environment " + name
}

// checkPlaces comes before any init, which could make a workspace or move a state.
func checkPlaces(file *saved.Plan, all target.Stacks) error {
	const fix = "nothing was applied; give the workspace and the backend settings that the plan had, or plan again"
	var errs []error
	for _, s := range all {
		was, isSaved := file.States[s.Name]
		switch planned := was.Place.In(was.Workspace); {
		case !isSaved:
		case was.Workspace != s.Workspace:
			errs = append(errs, diag.Errorf(s.Where(), "its workspace is %s, and was %s when it was planned", s.Workspace, was.Workspace).
				WithFix(fix))
		case !planned.SpeltLike(s.Location()):
			errs = append(errs, diag.Errorf(s.Where(), "its state is in %s, and was in %s when it was planned", s.Location(), planned).
				WithFix(fix))
		}
	}
	return errors.Join(errs...)
}

// checkUnchanged returns the stacks whose own plans the engine can apply here.
func (p *prepared) checkUnchanged(file *saved.Plan) (fits map[string]bool, err error) {
	type verdict struct {
		fits bool
		err  error
	}
	known := slices.DeleteFunc(slices.Clone(p.Stacks), func(s *target.Stack) bool { return file.States[s.Name].Workspace == "" })
	verdicts := sideBySide(known, func(s *target.Stack) verdict {
		fits, err := p.checkStack(file, p.folders.Named(s.Name))
		return verdict{fits: fits, err: diag.Locate(s.Where(), err)}
	})
	fits = map[string]bool{}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(verdicts)) {
		fits[name] = verdicts[name].fits
		errs = append(errs, verdicts[name].err)
	}
	return fits, errors.Join(errs...)
}

func (p *prepared) checkStack(file *saved.Plan, f backend.Folder) (fits bool, err error) {
	if f.InitErr != nil {
		return false, f.InitErr
	}
	snapshot, err := p.states.Of(f.Name)
	if err != nil {
		return false, err
	}
	entry, isPlanned := file.Stacks[f.Name]
	version := versionOfOutputs(snapshot)
	if isPlanned {
		version = snapshot.Version()
	}
	if version != file.States[f.Name].Version {
		return false, diag.Errorf("", "its state has changed since the plan was made, so that is stale or has been applied").
			WithFix(planAgain)
	}
	if !isPlanned {
		return false, nil
	}
	in, err := p.inputs.Of(f.Stack, true)
	if err != nil {
		return false, err
	}
	if missing := entry.Missing(in); len(missing) > 0 {
		return false, diag.Errorf("", "the saved plan does not keep the value of %s", strings.Join(missing, ", ")).
			WithFix("nothing was applied; give that again, with --var, --var-file or TF_VAR_NAME")
	}
	differences := entry.Differences(in, saved.Here{
		Label: func(name string) string { return p.co.Project.Label(fsutil.Abs(f.Folder, name)) },
		Moved: func(data []byte) []byte { return p.inputs.Moved(data, file.Homes) },
	})
	if len(differences) > 0 {
		detail := strings.Join(diag.Some(differences, 20), "\n")
		return false, diag.Errorf("", "it differs from what was planned").WithDetail(detail).WithFix(planAgain)
	}
	return entry.IsWhole && entry.Setting == settingOf(f, entry.Setting.Folder != "") && in.Has(entry.Made), nil
}

// reviewedPlan returns the saved plan if the engine can apply that. Otherwise it plans again, and fails unless that stays within it.
func (s step) reviewedPlan(ctx context.Context) (planned plan.Planned, o outcome, err error) {
	entry := s.reviewed.Stacks[s.folder.Name]
	reviewed := plan.Planned{Said: plan.Said{Detail: entry.Detail}, HasChanges: entry.HasChanges}
	if !entry.HasChanges {
		reviewed.Effect = plan.NoEffect()
	}
	if len(entry.Plan) > 0 {
		reviewed.File = filepath.Join(s.co.Engine.Scratch, s.folder.Name+".reviewed")
		if err := os.WriteFile(reviewed.File, entry.Plan, 0o600); err != nil {
			return planned, o, err
		}
	}
	if s.fits[s.folder.Name] {
		return s.judge(ctx, reviewed, nil)
	}
	if !entry.HasChanges && entry.IsWhole {
		reviewed.File = "" // what it would only store can wait for the next apply
		return s.judge(ctx, reviewed, nil)
	}
	s.screen.Show(s.screen.Line(s.folder.Name, "Planning again, to compare with what was reviewed..."))
	if planned, o, err = s.plan(ctx, io.Discard, nil); err != nil || planned.Failed || !planned.HasChanges {
		return planned, o, err
	}
	return planned, o, s.checkWithin(ctx, reviewed, planned)
}

func (s step) checkWithin(ctx context.Context, reviewed, planned plan.Planned) (err error) {
	if reviewed, err = s.planner.Read(ctx, s.folder, reviewed); err != nil {
		return err
	}
	if planned.Shown == nil {
		return diag.Errorf("", "its backend hands out no plan, so the new one cannot be compared with what was reviewed")
	}
	shown := cmp.Or(reviewed.Shown, &engine.Plan{})
	shown.EachValue(func(value json.RawMessage) json.RawMessage { return s.inputs.Moved(value, s.reviewed.Homes) })
	if beyond := plan.Beyond(shown, planned.Shown, s.secrets()); len(beyond) > 0 {
		detail := strings.Join(diag.Some(beyond, 200), "\n")
		return diag.Errorf("", "its plan now goes beyond what was reviewed, so it was not applied").WithDetail(detail)
	}
	return nil
}
