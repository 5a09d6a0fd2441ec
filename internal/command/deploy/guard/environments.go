package guard

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Rivals stops a run in which a chosen stack would use a state that another environment has.
func Rivals(e project.Environment, chosen target.Stacks, rivalOf func(*target.Stack) *target.Claim) error {
	var errs []error
	for _, s := range chosen {
		rival := rivalOf(s)
		if rival == nil {
			continue
		}
		const message = "environments %s and %s would share one state, so each would destroy what the other made"
		d := diag.Errorf(s.Where(), message, e.Name, rival.Environment).
			WithDetail(fmt.Sprintf("stack %s of %s has %s too", rival.Stack, rival.Environment, s.Location())).
			WithFix("%s", s.Place.PartingFix())
		if rival.File != "" {
			d.Fix += "; if " + rival.Environment + " has given that state up, take it out of " + rival.File
		}
		errs = append(errs, d)
	}
	return errors.Join(errs...)
}

// DataOfOthers stops a run whose data folders other environments would get too, and with them its backends.
func DataOfOthers(e project.Environment, output string, r request.Request, chosen target.Stacks) error {
	if e.Name == "" || filepath.IsAbs(r.Env.Get("TF_DATA_DIR")) || e.Env.Get("TF_DATA_DIR") != "" {
		return nil
	}
	for _, s := range chosen {
		if !fsutil.Contains(output, string(s.Data)) {
			return diag.Errorf("$TF_DATA_DIR", "would have every environment share the folder %s", s.Data).
				WithFix("give a path inside a stack's folder, or an absolute one, in which each gets its own")
		}
	}
	return nil
}

// Successors stops a stack that has an empty state while another is gone and has left resources, since it may be the same one renamed.
// Without environments, one that was run from this output folder is as likely another stage's, and so only gets its notice.
func Successors(f Facts, gone []target.Gone) error {
	i := slices.IndexFunc(gone, func(g target.Gone) bool {
		return g.IsListed && g.Heir == "" && (f.IsInEnvironment || !g.WasRunHere)
	})
	if i < 0 {
		return nil
	}
	var errs []error
	for _, s := range f.Graph.Order {
		if s.History.IsNew || len(s.Listed.States) > 0 || f.InitFailed[s.Name] || len(s.Config.Resources)+len(s.Config.Calls) == 0 {
			continue
		}
		if snapshot, err := f.StateOf(s.Name); err != nil || !snapshot.Empty() {
			errs = append(errs, err)
			continue
		}
		errs = append(errs, successorError(s, gone[i]))
	}
	return errors.Join(errs...)
}

func successorError(s *target.Stack, g target.Gone) error {
	renaming := fmt.Sprintf("run `tfsynth refactor --move %s=%s`", g.Name, s.Name)
	if g.OrphanedIn != "" {
		renaming = "give that file this environment's folder and this stack's name, and pass --migrate-state"
	}
	const message = "its state is empty while stack %s is gone, so it may be about to make that stack's resources again"
	return diag.Errorf(s.Where(), message, g.Name).
		WithDetail(fmt.Sprintf("%s has the state of %s in %s", cmp.Or(g.OrphanedIn, protocol.StatesFolder), g.Name, g.Location)).
		WithFix("if it was renamed, %s; if it is new, pass --reconfigure", renaming)
}
