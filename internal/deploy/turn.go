package deploy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/protocol"
)

// before lists the chosen stacks that must end before t starts, also through stacks that are not chosen.
func (r *run) before(t *target, seen map[*target]bool) (earlier []*target) {
	next := t.producers
	if r.Destroying {
		next = t.consumers
	}
	for _, other := range next {
		if r.action == Output || seen[other] {
			continue
		}
		seen[other] = true
		if other.chosen {
			earlier = append(earlier, other)
		} else {
			earlier = append(earlier, r.before(other, seen)...)
		}
	}
	return earlier
}

// schedule gives each stack its turn once those before it have ended well.
func (r *run) schedule(ctx context.Context) {
	limit := r.Parallelism
	if limit < 1 {
		limit = len(r.chosen)
	}
	slots := make(chan struct{}, limit)
	var all sync.WaitGroup
	for _, t := range r.chosen {
		all.Go(func() {
			defer close(t.done)
			for _, earlier := range r.before(t, map[*target]bool{}) {
				<-earlier.done
				if !earlier.status.OK() {
					t.status, t.detail = Skipped, "because "+earlier.name+" did not finish"
					return
				}
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			if ctx.Err() != nil {
				t.status, t.detail = Skipped, "the run was interrupted"
				return
			}
			var err error
			switch t.status, err = r.turn(ctx, t); {
			case ctx.Err() != nil && (err != nil || !t.status.OK()):
				t.status = Interrupted
			case err != nil:
				t.status, t.detail = Failed, diag.Flatten(err)[0].Message
				r.screen.report(diag.Locate("stack "+t.name, err))
			}
		})
	}
	all.Wait()
}

func (r *run) turn(ctx context.Context, t *target) (status Status, err error) {
	if t.initErr != nil {
		return Failed, t.initErr
	}
	if r.action != Output {
		if err := r.checkNotVanished(t); err != nil {
			return Failed, err
		}
		if err := r.moveInOtherInstances(t); err != nil {
			return Failed, err
		}
	}
	if r.Destroying {
		// With nothing left in it, planning would only fail on reading producers that are gone.
		if snapshot, err := t.snapshot(); err != nil {
			return Failed, err
		} else if snapshot.Empty() {
			t.detail, t.effect = "nothing to destroy", noEffect()
			return Unchanged, nil
		}
	}
	switch r.action {
	case Output:
		status = Read
	case Plan:
		return r.preview(ctx, t)
	case Destroy:
		return r.change(ctx, t)
	case Apply:
		if err := r.checkStateInOutput(t); err != nil {
			return Failed, err
		}
		if status, err = r.change(ctx, t); err != nil || !status.OK() || !r.WantOutputs {
			return status, err
		}
	}
	t.outputs, err = t.session.Outputs(ctx)
	if err == nil && len(t.outputs) == 0 && r.action == Output {
		err = r.checkNotVanished(t)
	}
	maps.DeleteFunc(t.outputs, func(name string, _ engine.Output) bool { return strings.HasPrefix(name, protocol.OutputPrefix) })
	return status, err
}

// change plans a stack, and applies exactly the plan that was shown if the backend can save one.
func (r *run) change(ctx context.Context, t *target) (Status, error) {
	// A plan that is to be approved is held back and shown whole, not mixed with other stacks' lines.
	var held bytes.Buffer
	var to io.Writer = r.screen
	if !r.AutoApprove {
		to = &held
		r.screen.write(r.screen.line(t.name, "Planning..."))
	}
	p, err := r.plan(ctx, t, to)
	defer os.Remove(p.saved)
	if err != nil || p.failed() || !p.changes {
		r.screen.write(held.Bytes())
	}
	switch {
	case err != nil:
		return Failed, err
	case p.failed():
		return Failed, r.explainFailure(t, p)
	case !p.changes:
		return r.writeState(ctx, t, p)
	}
	if err := r.checkDestroys(t); err != nil {
		return Failed, err
	}
	user := r.arguments.ForSavedPlan()
	args := append(r.commonArguments("apply"), p.saved)
	if p.saved == "" {
		r.screen.report(diag.Warningf("stack "+t.name, "its backend cannot save a plan, so applying plans again, and applies what that finds"))
		user = r.arguments
		args = slices.Concat(r.commonArguments("apply"), r.planArguments(), []string{"-auto-approve"})
	}
	if !r.AutoApprove && !r.screen.ask(ctx, held.Bytes(), r.action, t, append(r.runNotices(), t.notices()...)) {
		return Declined, nil
	}
	if err := r.sightings.suspect(t); err != nil {
		return Failed, err
	}
	applied, err := r.stream(ctx, t, r.screen, user, args)
	r.screen.write(applied.errors)
	r.noteChange(ctx, t)
	switch {
	case err != nil || applied.code != 0:
		return Failed, err
	case r.action == Destroy:
		return Destroyed, nil
	}
	return Applied, nil
}

// checkDestroys refuses a plan that destroys what the user has most likely not meant to.
func (r *run) checkDestroys(t *target) error {
	if len(t.endangered) > 0 {
		return r.protectedError(t, t.endangered)
	}
	if t.effect == nil || r.Destroying || t.effect.counts().Destroy == 0 {
		return nil
	}
	return errors.Join(r.refuseUnclaimedFiles(t), r.refuseUnclaimedMoves(t), r.refuseDestroyWithoutVariables())
}

// writeState applies a plan that changes nothing, as the engine does without asking. That stores what it has refreshed,
// and settings such as depends_on, by which a later run destroys what is no longer declared.
func (r *run) writeState(ctx context.Context, t *target, p planned) (Status, error) {
	if p.saved == "" || p.isRemoteRun() {
		return Unchanged, nil // HCP Terraform ends such a run by itself
	}
	applied, err := r.stream(ctx, t, io.Discard, r.arguments.ForSavedPlan(), append(r.commonArguments("apply"), p.saved))
	r.screen.write(applied.errors)
	if err != nil || applied.code != 0 {
		return Failed, err
	}
	t.detail = ""
	return Unchanged, nil
}
