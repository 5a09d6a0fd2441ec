// Package deploy runs the engine across synthesized stacks in dependency order.
// State, locking and remote runs are the engine's. What this package adds is knowing which state each stack means.
package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/state"
	"github.com/tfsynth/tfsynth/internal/workspace"
)

// Action is what to do with each stack.
type Action string

// The actions.
const (
	Plan    Action = "plan"
	Apply   Action = "apply"
	Destroy Action = "destroy"
	Output  Action = "output"

	list Action = "list"
	exec Action = "exec"
)

// Status is how a stack's turn ended.
type Status string

// The statuses.
const (
	Unchanged   Status = "unchanged"
	Changes     Status = "changes"
	Applied     Status = "applied"
	Destroyed   Status = "destroyed"
	Read        Status = "read"
	Waiting     Status = "waiting" // for a producer whose plan changes what it reads
	Declined    Status = "declined"
	Failed      Status = "failed"
	Skipped     Status = "skipped"
	Interrupted Status = "interrupted"
)

// OK reports whether stacks that come after may go on.
func (s Status) OK() bool {
	return !slices.Contains([]Status{Declined, Failed, Skipped, Interrupted}, s)
}

// Report is a stack's line in the summary.
type Report struct {
	Name      string `json:"name"`
	Workspace string `json:"workspace,omitempty"`
	Status    Status `json:"status"`
	Detail    string `json:"detail,omitempty"`
	// Changes and Resources are what was planned. They are absent where that is not known.
	Changes   *Counts                  `json:"changes,omitempty"`
	Resources []Resource               `json:"resources,omitzero"`
	Outputs   map[string]engine.Output `json:"outputs,omitempty"`

	document func() *jsondoc.Node
}

// Listed is a stack in the output folder.
type Listed struct {
	Name         string   `json:"name"`
	Dir          string   `json:"dir"`
	ModuleMode   bool     `json:"moduleMode"`
	Dependencies []string `json:"dependencies"`
	Label        string   `json:"-"`
}

// List returns the stacks in dependency order.
func List(w *workspace.Workspace, o Options) ([]Listed, error) {
	r, err := open(w, o, list)
	if err != nil {
		return nil, err
	}
	r.link()
	var all []Listed
	for _, t := range r.chosen {
		dependencies := slices.Concat(w.Out.Manifest.Stacks[t.name].Dependencies, names(t.certainProducers()))
		dependencies = append([]string{}, slices.Compact(slices.Sorted(slices.Values(dependencies)))...)
		all = append(all, Listed{t.name, t.folder, t.module, dependencies, w.Out.Label(t.name)})
	}
	return all, nil
}

// Result is what a run came to.
type Result struct {
	Stacks []Report `json:"stacks"`
	// Notices name the probable moves, and the stacks that are gone but have left resources.
	Notices []string `json:"notices,omitempty"`
}

// Run carries out an action. If it gets as far as the stacks, it returns a result, also with an error.
func Run(ctx context.Context, w *workspace.Workspace, action Action, o Options) (*Result, error) {
	if action == Apply || action == Destroy {
		if err := w.Project.CheckProved(); err != nil {
			return nil, err
		}
	}
	r, err := open(w, o, action)
	if err != nil {
		return nil, err
	}
	defer r.clean()
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	if r.Destroying {
		slices.Reverse(r.chosen)
	}
	r.screen = newScreen(r)
	r.schedule(ctx)
	result := &Result{Notices: r.runNotices()}
	for _, t := range r.chosen {
		result.Notices = append(result.Notices, t.notices()...)
	}
	result.Stacks, err = r.reports(ctx)
	return result, err
}

// prepare does all that comes before the first plan.
func (r *run) prepare(ctx context.Context) error {
	if err := r.start(ctx); err != nil {
		return err
	}
	for _, check := range []func() error{r.requireNameToDestroy, r.refuseSharedPlanFile, r.refuseClashes} {
		if err := check(); err != nil {
			return err
		}
	}
	if err := r.checkPaths(ctx); err != nil {
		return err
	}
	r.noteArgumentsForPlan()
	if err := r.settle(ctx); err != nil {
		return err
	}
	r.link()
	if err := r.requireNameForAddresses(); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	if err := r.checkNeighbours(); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	if err := r.checkCrossings(); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	if r.action != Output && !r.Destroying {
		r.gone = r.findGone(ctx)
	}
	if err := r.checkHeirs(); err != nil {
		return err
	}
	for _, t := range r.chosen {
		if err := r.leadToProducers(t); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) reports(ctx context.Context) ([]Report, error) {
	var reports []Report
	failed := 0
	for _, t := range r.chosen {
		report := Report{Name: t.name, Status: t.status, Detail: t.detail, Outputs: t.outputs}
		report.document = func() *jsondoc.Node { return r.Out.Document(t.name) }
		if t.workspace != state.DefaultWorkspace {
			report.Workspace = t.workspace
		}
		if t.effect != nil {
			report.Changes, report.Resources = new(t.effect.counts()), t.effect.resources
		}
		reports = append(reports, report)
		if !t.status.OK() {
			failed++
		}
	}
	if failed > 0 {
		return reports, cmp.Or(ctx.Err(), fmt.Errorf("%s did not finish for %d of %d stacks", r.action, failed, len(reports)))
	}
	r.warnOfStrayAddresses()
	return reports, nil
}
