package deploy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
)

// Status is how a stack's step has ended.
type Status string

// The statuses.
const (
	Unchanged   Status = "unchanged"
	Changes     Status = "changes"
	Applied     Status = "applied"
	Destroyed   Status = "destroyed"
	Read        Status = "read"
	Waiting     Status = "waiting" // for a producer whose plan changes what it reads, in a way that cannot be previewed
	Declined    Status = "declined"
	Failed      Status = "failed"
	Skipped     Status = "skipped"
	Interrupted Status = "interrupted"
)

// OK reports whether stacks that come after may go on.
func (s Status) OK() bool {
	return !slices.Contains([]Status{Declined, Failed, Skipped, Interrupted}, s)
}

// Result is what a run came to.
type Result struct {
	Environment string   `json:"environment,omitempty"`
	Stacks      []Report `json:"stacks"`
	// Notices name the probable moves, and the stacks that are gone but have left resources.
	Notices []string `json:"notices,omitempty"`
}

// Report is a stack's line in the summary.
type Report struct {
	Name      string `json:"name"`
	Workspace string `json:"workspace,omitempty"`
	Status    Status `json:"status"`
	Detail    string `json:"detail,omitempty"`
	// Previewed says that it was planned against the planned outputs of its producers.
	Previewed bool `json:"previewed,omitempty"`
	// Changes and Resources are what was planned. They are absent where that is not known.
	Changes   *plan.Counts             `json:"changes,omitempty"`
	Resources []plan.Resource          `json:"resources,omitzero"`
	Outputs   map[string]engine.Output `json:"outputs,omitempty"`

	document func() *jsondoc.Node
}

func (p *prepared) result(ctx context.Context, ended []outcome) (*Result, error) {
	result := &Result{Environment: p.co.Environment.Name, Notices: p.goneNotices(p.gone...)}
	failed := 0
	for _, o := range ended {
		result.Stacks = append(result.Stacks, o.report())
		result.Notices = append(result.Notices, p.Notices(o.stack, o.review, p.arrivals[o.stack.Name])...)
		if !o.status.OK() {
			failed++
		}
	}
	if failed > 0 {
		return result, proc.OrInterrupted(ctx, fmt.Errorf("%s did not finish for %d of %d stacks", p.Request.Action, failed, len(ended)))
	}
	for _, warning := range strayAddresses(p.Request, ended) {
		p.co.Log.Report(warning)
	}
	return result, nil
}

func (o outcome) report() Report {
	report := Report{Name: o.stack.Name, Status: o.status, Detail: o.detail, Outputs: o.outputs, document: o.stack.Document}
	report.Previewed = o.isPreview
	maps.DeleteFunc(report.Outputs, func(name string, _ engine.Output) bool {
		return strings.HasPrefix(name, protocol.OutputPrefix) // it only carries a value to another stack
	})
	if o.stack.Workspace != state.DefaultWorkspace {
		report.Workspace = o.stack.Workspace
	}
	if o.effect != nil {
		report.Changes = new(o.effect.Counts())
		report.Resources = o.effect.Resources
	}
	return report
}

// goneNotices leaves out the stacks whose state another has taken.
func (p *prepared) goneNotices(gone ...target.Gone) (lines []string) {
	const message = "Stack %s is gone, but its state in %s %s. %s" +
		"If it was renamed, run `tfsynth refactor --move %[1]s=NEW` before you apply."
	ofStages := "If it belongs to another stage, give each stage its own --output. "
	if p.IsInEnvironment {
		ofStages = ""
	}
	for _, g := range gone {
		holds := "holds resources"
		if g.Snapshot.Empty() {
			holds = "cannot be read, and may hold resources"
		}
		if g.Heir == "" {
			lines = append(lines, fmt.Sprintf(message, g.Name, g.Location, holds, ofStages))
		}
	}
	return lines
}

// strayAddresses names those that came to nothing in every stack. The engines say nothing of a mistyped one.
func strayAddresses(r request.Request, ended []outcome) (warnings []*diag.Diagnostic) {
	var declared, changed []string
	for _, o := range ended {
		if o.effect == nil {
			return nil
		}
		for _, resource := range o.effect.Resources {
			changed = append(changed, resource.Address)
		}
		declared = slices.AppendSeq(declared, maps.Keys(o.stack.Config.Resources))
		for name := range o.stack.Config.Calls {
			declared = append(declared, "module."+name)
		}
	}
	for _, address := range r.Addresses() {
		acted := slices.ContainsFunc(changed, func(other string) bool { return addr.Within(other, address) })
		exists := slices.ContainsFunc(declared, func(other string) bool { return addr.Within(address, other) })
		switch {
		case !acted && !exists:
			warnings = append(warnings, diag.Warningf("", "no chosen stack has %s", address).WithFix("%s", diag.Choices(address, declared)))
		case !acted && slices.Contains(r.Replace, address):
			warnings = append(warnings, diag.Warningf("--replace", "%s is in no plan", address).
				WithFix("name one instance, as `tfsynth exec STACK -- state list` does"))
		}
	}
	return warnings
}
