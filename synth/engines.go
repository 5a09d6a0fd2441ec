package synth

import (
	"fmt"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/bounds"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/sys/console"
)

// EngineBound is the oldest release of one engine that has every block, argument and function in use.
type EngineBound struct {
	// Name is "terraform" or "opentofu".
	Name string `json:"name"`
	// Folder is empty for a project, and Declared is a folder's own required_version.
	Folder   string `json:"folder,omitempty"`
	Declared string `json:"declared"`
	// Oldest is empty if no release will do.
	Oldest string `json:"oldest"`
	// Needs are the parts in use that came last, or that the engine lacks. Each Message is a part's name.
	Needs []Finding `json:"needs"`
	// TooLow has each required_version that admits a release without one of them. Holds says that there is none.
	// For the engine that does not decide, it has only those for which the other's floor would not do.
	TooLow []Finding `json:"tooLow"`
	Holds  bool      `json:"holds"`
	// Decides is set for the engine by which a check and a write go, since one required_version serves both.
	// That is the one that runs.
	Decides bool `json:"decides"`
	// Raised has each required_version that was written, and its place.
	Raised []Constraint `json:"raised,omitempty"`
}

// engineAnswers gathers them. A nil one does nothing.
type engineAnswers struct {
	// mustRun is for a check or a write, which needs some release of the engine to do.
	mustRun bool
	all     []EngineBound
	// deciding has the floors that a write goes by, and answerOf the index of each one's answer.
	deciding []*bounds.EngineFloor
	answerOf map[*bounds.EngineFloor]int
}

func (a *engineAnswers) ofFolder(f validate.HandWritten, tofu bool) error {
	return a.add(f.Label, tofu, func(tofu bool) ([]bounds.EngineFloor, error) {
		floor, err := bounds.FloorOfFolder(f, tofu)
		return []bounds.EngineFloor{floor}, err
	})
}

func (a *engineAnswers) ofStacks(stacks []synthesis.Subject, tofu bool) error {
	return a.add("", tofu, func(tofu bool) (floors []bounds.EngineFloor, _ error) {
		for _, s := range stacks {
			floor, err := bounds.FloorOfStack(s.Subject, tofu)
			if err != nil {
				return nil, err
			}
			floors = append(floors, floor)
		}
		return floors, nil
	})
}

func (a *engineAnswers) add(folder string, runsTofu bool, floorsFor func(tofu bool) ([]bounds.EngineFloor, error)) error {
	if a == nil {
		return nil
	}
	floors := map[bool][]bounds.EngineFloor{}
	for _, tofu := range []bool{false, true} {
		var err error
		if floors[tofu], err = floorsFor(tofu); err != nil || len(floors[tofu]) == 0 {
			return err
		}
	}
	if last, lacking := bounds.Joined(floors[runsTofu]).Needs(); a.mustRun && last.IsZero() && len(lacking) > 0 {
		return diag.Errorf(lacking[0].Where, "no release of %s has %s, so no bound holds", engineName(runsTofu), lacking[0].Part).
			WithFix("if this is meant for the other engine, choose that with --engine")
	}
	for _, tofu := range []bool{false, true} {
		a.all = append(a.all, engineBound(folder, floors[tofu], floors[runsTofu]))
	}
	for i := range floors[runsTofu] {
		floor := &floors[runsTofu][i]
		a.deciding = append(a.deciding, floor)
		a.answerOf[floor] = slices.IndexFunc(a.all, func(b EngineBound) bool { return b.Folder == folder && b.Decides })
	}
	return nil
}

func engineName(tofu bool) string {
	if tofu {
		return "opentofu"
	}
	return "terraform"
}

// engineBound takes the same stacks' floors for the engine that decides too.
func engineBound(folder string, floors, deciding []bounds.EngineFloor) EngineBound {
	joined := bounds.Joined(floors)
	b := EngineBound{Name: engineName(joined.Tofu), Folder: folder, Needs: []Finding{}, TooLow: []Finding{}}
	b.Oldest = joined.Oldest().String()
	b.Decides = joined.Tofu == deciding[0].Tofu
	last, parts := joined.Needs()
	for _, u := range parts {
		b.Needs = append(b.Needs, Finding{Version: last.String(), Where: u.Where, Message: u.Part})
	}
	for i, f := range floors {
		if folder != "" {
			b.Declared = f.Declared().String()
		}
		last, parts := f.Needs()
		if enough, _ := deciding[i].Needs(); !f.IsTooLow() || !b.Decides && last.Compare(enough) <= 0 {
			continue
		}
		message := fmt.Sprintf("%q admits releases without %s, used at %s", f.Declared(), parts[0].Part, parts[0].Where)
		if finding := (Finding{Version: last.String(), Where: f.Own[0].Where, Message: message}); !slices.Contains(b.TooLow, finding) {
			b.TooLow = append(b.TooLow, finding)
		}
	}
	b.Holds = len(b.TooLow) == 0
	return b
}

// raises also notes them in the answers.
func (a *engineAnswers) raises(log *console.Console) ([]bounds.Raise, error) {
	if a == nil {
		return nil, nil
	}
	raises, err := bounds.Raises(a.deciding, log.Report)
	for _, r := range raises {
		answer := &a.all[a.answerOf[r.From]]
		if raised := (Constraint{Constraint: r.To, From: r.Where}); !slices.Contains(answer.Raised, raised) {
			answer.Raised = append(answer.Raised, raised)
		}
	}
	return raises, err
}
