package deploy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/state"
)

// exitChanges is the exit code of a plan that has changes, unless a wrapper hides it.
const exitChanges = 2

// planned is a run of the engine's plan.
type planned struct {
	streamed
	saved   string // the plan's file, or ""
	changes bool
	// part is the engine's JSON of what it had planned when it failed, or nil.
	part []byte
}

// isRemoteRun reports whether the saved plan only names a run in HCP Terraform.
func (p planned) isRemoteRun() bool {
	saved, _ := os.ReadFile(p.saved) // applying it says what is wrong
	return json.Valid(saved) && gjson.GetBytes(saved, "remote_plan_format").Exists()
}

func (p planned) failed() bool { return p.code != 0 && p.code != exitChanges }

func (r *run) commonArguments(command string) []string {
	args := []string{command, "-input=false"}
	if !r.screen.color {
		args = append(args, "-no-color")
	}
	if r.EngineParallelism > 0 {
		args = append(args, fmt.Sprint("-parallelism=", r.EngineParallelism))
	}
	return append(args, r.lockArguments()...)
}

// planArguments say what to plan.
func (r *run) planArguments() (args []string) {
	if r.Destroying {
		args = append(args, "-destroy")
	}
	if r.RefreshOnly {
		args = append(args, "-refresh-only")
	}
	if r.proposing {
		args = append(args, "-refresh=false")
	}
	for _, address := range r.Targets {
		args = append(args, "-target="+address)
	}
	for _, address := range r.Replace {
		args = append(args, "-replace="+address)
	}
	return args
}

// plan runs the engine's, and sets the stack's effect where that is wanted.
func (r *run) plan(ctx context.Context, t *target, to io.Writer) (planned, error) {
	wanted := r.WantChanges || r.lacksVariablesOfPlan() || r.RefreshOnly ||
		r.isNarrowed() || len(r.Replace) > 0 ||
		r.action == Plan && slices.ContainsFunc(t.consumers, func(other *target) bool { return other.chosen && len(other.reads[t]) > 0 })
	p, err := r.runPlan(ctx, t, to, wanted)
	if err != nil {
		return p, err
	}
	if p.failed() {
		p.part = r.lookThroughFailed(ctx, t, p)
		return p, nil
	}
	r.screen.write(p.errors)
	// An exit code of 0 proves nothing, since a wrapper may have made it. Unless the engine also says so, the saved plan decides.
	if p.code == 0 && p.saidNoChanges {
		t.effect = noEffect()
		return p, nil
	}
	p.changes = true
	if t.detail == "" && !r.RefreshOnly {
		t.detail = "no resource is added, changed or destroyed"
	}
	mayMove := !r.Destroying && !r.RefreshOnly && (!p.saidNoneDestroyed || r.isNarrowed())
	if p.saved == "" || p.code == exitChanges && !wanted && !mayMove {
		return p, nil
	}
	shown, err := t.session.ShowPlan(ctx, p.saved)
	if err == nil {
		t.effect, err = parseEffect(shown, r.RefreshOnly)
	}
	if err == nil && mayMove && (t.effect.counts().Destroy > 0 || r.isNarrowed()) {
		r.findMoves(t, shown)
	}
	if err != nil && t.place.Type == state.Cloud && ctx.Err() == nil {
		return p, nil // reading a remote plan takes more rights than making it
	}
	// Terraform's exit code takes each read of a remote state for drift.
	p.changes = err == nil && (p.code == exitChanges && !r.RefreshOnly || t.effect.any)
	return p, err
}

func (r *run) runPlan(ctx context.Context, t *target, to io.Writer, wanted bool) (p planned, err error) {
	// In HCP Terraform a saved plan is a run that waits to be applied, not a speculative one.
	if r.action != Plan || wanted || t.place.Type != state.Cloud {
		if p.saved, err = r.planFile(t); err != nil {
			return p, err
		}
	}
	generated, err := r.generatedFile(t)
	if err != nil {
		return p, err
	}
	defer r.showGenerated(t, generated)
	for {
		args := slices.Concat(r.commonArguments("plan"), []string{"-detailed-exitcode"}, r.planArguments())
		if generated != "" {
			args = append(args, "-generate-config-out="+generated)
		}
		if p.saved != "" {
			args = append(args, "-out="+p.saved)
		}
		if p.streamed, err = r.stream(ctx, t, to, r.arguments.ForPlan(), args); err != nil || !p.failed() || ctx.Err() != nil {
			return p, err
		}
		// The engines have no other way to say these two things.
		switch said := strings.Join(strings.Fields(p.plainErrors), " "); {
		case p.saved != "" && cannotSave.MatchString(said):
			p.saved = ""
		case !t.initialised && asksForInit.MatchString(said):
			r.outsideTurns.Lock()
			err = r.initialise(ctx, t)
			r.outsideTurns.Unlock()
			if err = cmp.Or(err, r.checkWorkspace(t)); err != nil {
				return p, err
			}
		default:
			return p, nil
		}
	}
}

var (
	cannotSave  = regexp.MustCompile(`Saving a generated plan is currently not supported|Saved plans not allowed for workspaces with a VCS`)
	asksForInit = regexp.MustCompile(`\b(terraform|tofu) init\b|[Rr]equired plugins are not installed`)
)

// planFile returns where to save a plan: where the user has the engine put it, or else a private file, since it holds secrets.
func (r *run) planFile(t *target) (string, error) {
	if chosen := r.usersPlanFile(t); chosen != "" {
		return chosen, nil
	}
	// The engine keeps the permissions of a file that exists.
	path := filepath.Join(r.Engine.Scratch, t.name+".tfplan")
	return path, os.WriteFile(path, nil, 0o600)
}

func (r *run) usersPlanFile(t *target) string {
	chosen, _ := r.arguments.Take("out")
	if len(chosen) == 0 || r.action != Plan {
		return ""
	}
	return fsutil.Abs(t.folder, chosen[len(chosen)-1])
}

func (r *run) refuseSharedPlanFile() error {
	owners := map[string]string{}
	for _, t := range r.chosen {
		file := r.usersPlanFile(t)
		if file != "" && owners[file] != "" {
			return diag.Errorf("$TF_CLI_ARGS_plan", "-out would have stacks %s and %s save their plans in one file", owners[file], t.name).
				WithFix("plan one stack, or give a bare file name, which is put in each stack's folder")
		}
		owners[file] = t.name
	}
	return nil
}
