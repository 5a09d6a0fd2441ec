package deploy

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/command/deploy/graph"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/preview"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// show plans a stack as it will be planned once its producers are applied, or else says that it waits for them, and why.
func (s step) show(ctx context.Context) (plan.Planned, outcome, error) {
	awaited := s.awaited()
	if len(awaited) == 0 {
		planned, o, err := s.plan(ctx, s.screen, nil)
		return planned, o, s.orExplained(planned, err)
	}
	reads, obstacle := s.plannedReads(awaited)
	if obstacle != "" {
		return s.wait(ctx, obstacle)
	}
	// Only a plan tells whether such a workspace has its plans made here.
	if s.folder.Place.Type == state.Cloud || s.folder.Place.Type == state.Remote {
		var held bytes.Buffer
		if planned, o, err := s.plan(ctx, &held, nil); err != nil || !planned.RanHere() {
			return s.waiting(planned, o, err, held.String(), "it is planned remotely")
		}
	}
	return s.preview(ctx, awaited, reads)
}

// wait plans against today's outputs. That may fail only for want of a producer, so its text is held back until that is known.
func (s step) wait(ctx context.Context, reason string) (plan.Planned, outcome, error) {
	var held bytes.Buffer
	planned, o, err := s.plan(ctx, &held, nil)
	return s.waiting(planned, o, err, held.String(), reason)
}

func (s step) waiting(planned plan.Planned, o outcome, err error, text, reason string) (plan.Planned, outcome, error) {
	if err == nil {
		o = s.withWaiting(o, planned).because(reason)
	}
	s.showHeld(text, o, planned)
	if o.status == Waiting {
		return planned, o, nil
	}
	return planned, o, s.orExplained(planned, err)
}

func (s step) showHeld(text string, o outcome, planned plan.Planned) {
	if hasNothingToShow := o.status == Waiting && planned.Failed && planned.Summary == ""; !hasNothingToShow {
		s.screen.Show([]byte(text))
	}
}

// plannedReads returns the reads that the producers' plans change, or else why what they will give is not known.
func (s step) plannedReads(awaited []*graph.Edge) (reads []preview.Read, obstacle string) {
	for _, e := range awaited {
		producer := s.earlier[e.Producer.Name]
		for _, read := range e.Reads {
			if read.IsGuess {
				return nil, fmt.Sprintf("which state data.%s.%s reads cannot be told beforehand", grammar.RemoteState, read.Name)
			}
			if !producer.hasSettled(read.Outputs()) {
				return nil, fmt.Sprintf("the planned outputs of %s are not known", e.Producer.Name)
			}
			changing := maps.Clone(producer.planned.Among(read.Outputs()))
			maps.DeleteFunc(changing, func(_ string, output engine.PlannedOutput) bool { return !output.Changes })
			reads = append(reads, preview.Read{Read: read, Planned: changing, IsFirst: producer.isFirst})
		}
	}
	return reads, ""
}

// preview plans a copy of the stack in which some reads give what is planned.
func (s step) preview(ctx context.Context, awaited []*graph.Edge, reads []preview.Read) (plan.Planned, outcome, error) {
	copied, remove, err := preview.Copy(s.co, s.folder, reads)
	if err != nil {
		remove()
		return s.wait(ctx, "its copy for a preview cannot be made: "+err.Error())
	}
	var held bytes.Buffer
	inCopy := s
	inCopy.folder = copied
	planned, o, err := inCopy.plan(ctx, &held, nil)
	remove()
	if err == nil && planned.Failure.AsksForInit() && !s.folder.IsInitialised {
		if s.folder, err = s.folder.InitialiseAgain(ctx); err == nil {
			return s.preview(ctx, awaited, reads)
		}
	}
	if err != nil {
		return planned, o, err
	}
	if file := s.Request.PlanFile(); file != "" {
		_ = os.Remove(fsutil.Abs(s.folder.Folder, file)) // an earlier plan must not pass for this one
		s.screen.Report(diag.Notef(s.folder.Where(), "is only previewed, so -out saves no plan of it").WithFix("use --out"))
	}
	o.isPreview = true
	producers := producersOf(awaited)
	hide := s.hiderForCopy()
	if planned.Failed && s.isOnlyPreviewsFailure(planned, reads) {
		o = o.lacking(producers, planned).because(hide(planned.Detail))
	} else {
		s.screen.Show(s.screen.Line(s.folder.Name, "Previewed against the planned outputs of "+producers+"."))
	}
	s.showHeld(hide(held.String()), o, planned)
	if o.status != Failed {
		return planned, o, nil
	}
	planned.Errors = []byte(hide(string(planned.Errors)))
	s.earlier = nil // nothing is lacking that they will give
	err = s.explainFailure(planned)
	if err == nil && slices.ContainsFunc(reads, preview.Read.HasUnknown) {
		s.screen.Report(diag.Notef(s.folder.Where(), "its preview has failed, in which each unknown value counts as changed").
			WithFix("if that is the cause, as it may be for prevent_destroy, plan and apply %s first", producers))
	}
	return planned, o, err
}

// isOnlyPreviewsFailure reports whether the stack's own plan, which gets neither unknown nor marked values, may succeed.
func (s step) isOnlyPreviewsFailure(planned plan.Planned, reads []preview.Read) bool {
	if planned.Failure.IsForSensitive() && slices.ContainsFunc(reads, preview.Read.HidesAny) {
		return true
	}
	// A provider says in words of its own that it cannot work without a setting.
	hasUnknown := slices.ContainsFunc(reads, preview.Read.HasUnknown)
	return hasUnknown && (planned.Failure.IsForUnknown() || preview.ConfiguresProviders(s.folder.Stack))
}
