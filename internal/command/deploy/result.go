package deploy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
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
	// leftOut is never shown: such stacks are only counted.
	leftOut Status = "left out"
)

// OK reports whether stacks that come after may go on.
func (s Status) OK() bool {
	return !slices.Contains([]Status{Declined, Failed, Skipped, Interrupted}, s)
}

// Result is what a run came to.
type Result struct {
	Environment string
	Stacks      []Report
	// Notices name the probable moves, and the stacks that are gone but have left resources.
	Notices []string
	Rest
	// DetailedExitCode says that the user has asked for one, if only in the engine's variables.
	DetailedExitCode bool
}

// Report is a stack's line in the summary.
type Report struct {
	Name      string
	Workspace string
	Status    Status
	Detail    string
	// Previewed says that it was planned against the planned outputs of its producers.
	Previewed bool
	// Changes and Resources are what was planned. They are absent where that is not known.
	Changes   *plan.Counts
	Resources []plan.Resource
	Outputs   map[string]engine.Output

	// Dir is its folder.
	Dir string

	described []string
}

func (p *prepared) result(ctx context.Context, all []outcome) (*Result, error) {
	ended := slices.DeleteFunc(slices.Clone(all), func(o outcome) bool { return o.status == leftOut })
	result := &Result{
		Environment:      p.co.Environment.Name,
		Stacks:           []Report{},
		Notices:          p.goneNotices(p.gone...),
		Rest:             Rest{LeftOut: p.rest.LeftOut + len(all) - len(ended), Gone: p.rest.Gone},
		DetailedExitCode: p.Request.DetailedExitCode,
	}
	var unfinished []string
	for _, o := range ended {
		result.Stacks = append(result.Stacks, o.report())
		result.Notices = append(result.Notices, p.Notices(o.stack, o.review, p.arrivals[o.stack.Name])...)
		if !o.status.OK() {
			unfinished = append(unfinished, o.stack.Name)
		}
	}
	if len(unfinished) > 0 {
		stopped := diag.Errorf("", "%s did not finish for %d of %d stacks", p.Request.Action, len(unfinished), len(ended))
		stopped.Fix = p.wayOn(unfinished)
		if ctx.Err() != nil && stopped.Fix != "" {
			p.co.Log.Report(diag.Notef("", "%s", stopped.Message).WithFix("%s", stopped.Fix))
		}
		return result, proc.OrInterrupted(ctx, stopped)
	}
	for _, warning := range strayAddresses(p.Request, ended) {
		p.co.Log.Report(warning)
	}
	if p.Request.Saves() {
		return result, p.save(ended)
	}
	return result, nil
}

// wayOn says how to finish a change that the same command would not.
func (p *prepared) wayOn(unfinished []string) string {
	switch {
	case p.reviewed != nil:
		words := slices.Concat(unfinished, p.Request.Scope().Flags())
		if name := p.co.Environment.Name; name != "" {
			words = append(words, "--env", name)
		}
		return "what was applied stays. To go on, run `tfsynth plan " + engine.Arguments(words).Quoted() + " --out FILE` " +
			"with the first plan's variables and settings, review that, and run `tfsynth apply --plan FILE`"
	case p.Request.Action == request.Apply && p.Request.ChangedSince != "":
		return "to go on, run this again with --with-dependents, since outputs that have changed now will show in no later plan"
	}
	return ""
}

func (o outcome) report() Report {
	r := Report{Name: o.stack.Name, Status: o.status, Detail: o.detail, Outputs: o.outputs, Dir: o.stack.Folder, described: o.described}
	r.Previewed = o.isPreview
	maps.DeleteFunc(r.Outputs, func(name string, _ engine.Output) bool {
		return strings.HasPrefix(name, protocol.OutputPrefix) // it only carries a value to another stack
	})
	if o.stack.Workspace != state.DefaultWorkspace {
		r.Workspace = o.stack.Workspace
	}
	if o.effect != nil {
		r.Changes = new(o.effect.Counts())
		r.Resources = o.effect.Resources
	}
	return r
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
	if r.ChangedSince != "" || r.Reviewed != nil {
		return nil // the stack that has one may be left out
	}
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
