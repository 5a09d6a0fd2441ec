package deploy

import (
	"context"
	"os"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/workspace"
)

// Exec runs any engine command in one stack's folder, with our own standard streams, and returns its exit code.
func Exec(ctx context.Context, w *workspace.Workspace, o Options, args []string) (int, error) {
	if err := o.standFor(args[0]); err != nil {
		return 0, err
	}
	r, err := open(w, o, exec)
	if err != nil {
		return 0, err
	}
	defer r.clean()
	if len(r.chosen) != 1 {
		return 0, diag.Errorf("", "exec works in one stack, but %q matches %d", o.Stacks[0], len(r.chosen)).WithFix("name one of them")
	}
	if err := r.start(ctx); err != nil {
		return 0, err
	}
	t := r.chosen[0]
	if err := r.prepareExec(ctx, t); err != nil {
		return 0, err
	}
	session := t.session
	session.Workspace = os.Getenv("TF_WORKSPACE") // so that `workspace select` works
	code, err := session.Attach(ctx, !r.NoColor && os.Getenv("NO_COLOR") == "", args...)
	if r.standsForAChange() || r.command == "import" {
		r.noteChange(ctx, t)
	}
	if trail := r.trails[t.name]; err == nil && trail.Selected != t.chosenWorkspace() {
		trail.Selected = t.chosenWorkspace()
		r.trails[t.name] = trail
		err = r.records.SaveStates(r.sightings.states)
	}
	return code, err
}

func (r *run) prepareExec(ctx context.Context, t *target) error {
	// The user's own init is for what ours would refuse, such as a migration that the engine must ask about.
	if r.command == "init" {
		return nil
	}
	// Only a change is guarded. The other commands are how two stacks on one state are taken apart, and a lost one is restored.
	if r.standsForAChange() {
		if err := r.refuseClashes(); err != nil {
			return err
		}
	}
	if err := r.settle(ctx); err != nil {
		return err
	}
	if t.initErr != nil {
		return diag.Locate("stack "+t.name, t.initErr)
	}
	if err := r.moveInOtherInstances(t); err != nil && r.standsForAChange() {
		return err
	}
	if !r.standsForAChange() {
		return nil
	}
	if err := r.checkNotVanished(t); err != nil {
		return err
	}
	return diag.Locate("stack "+t.name, r.checkStateInOutput(t))
}
