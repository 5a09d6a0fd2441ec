package synthesis

import (
	"context"
	"errors"
	"io"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/command/upgraded"
	"github.com/tfsynth/tfsynth/internal/pipeline/app"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/pinning"
)

// Upgrading is what an upgrade takes beside its options. Summary and Prover may be nil.
type Upgrading struct {
	// Names are those of the providers and modules that are to move. None means all.
	Names   []string
	Summary io.Writer
	Prover  Prover
}

// Upgrade moves locked versions up.
func Upgrade(ctx context.Context, checkouts []*checkout.Checkout, o Options, how Upgrading) ([]Outcome, error) {
	if err := checkPromotion(checkouts[0], o.From); err != nil {
		return nil, err
	}
	var p purpose
	if how.Prover != nil {
		p.installer = installs{}.installer
	}
	return perform(checkouts, o, p, func(r run) (_ []Outcome, err error) {
		u := upgrading{run: r, names: how.Names, summary: how.Summary, report: &upgraded.Report{DryRun: o.Check, From: o.From}}
		if how.Prover != nil {
			if u.limits, u.report.Proof, err = u.prove(ctx, how.Prover); err != nil {
				return nil, err
			}
		}
		return u.all(ctx)
	})
}

type upgrading struct {
	run
	names   []string
	summary io.Writer
	report  *upgraded.Report
	limits  resolve.Limits
}

func (u upgrading) prove(ctx context.Context, prover Prover) (resolve.Limits, *upgraded.Proof, error) {
	if len(u.options.Sources) > 0 {
		return nil, nil, diag.Errorf("--prove", "compares with what is locked, so it cannot go with --source or TFSYNTH_SOURCE")
	}
	candidates, err := u.candidates(ctx)
	if err != nil {
		return nil, nil, err
	}
	limits, proof, err := prover(ctx, candidates)
	if err != nil {
		return nil, nil, err
	}
	for _, warning := range proof.Warnings() {
		u.checkouts[0].Log.In("").Report(warning)
	}
	return limits, proof, nil
}

func (u upgrading) all(ctx context.Context) ([]Outcome, error) {
	parts, err := u.each(ctx, u.whatIsThere)
	if err != nil {
		return nil, err
	}
	if err := u.checkNames(parts); err != nil {
		return nil, err
	}
	if u.options.Prune {
		if parts, err = u.prune(ctx, parts); err != nil {
			return nil, err
		}
	}
	final := last(parts)
	if len(u.names) == 0 {
		noteUnused(parts)
	}
	if final.Check {
		if err := errors.Join(ctx.Err(), leaveLocks(final)); err != nil {
			return nil, err
		}
		return describe(parts), u.report.Write(u.summary)
	}
	versions := final.solution.Bindings.Newest(final.locks.Others())
	if final.onlyBindings {
		if _, err := final.bindings.Follow(ctx, versions, true); err != nil {
			return nil, err
		}
	}
	outcomes, err := write(ctx, parts)
	if err != nil {
		return nil, err
	}
	reportMoves(parts, outcomes, true)
	if final.onlyBindings {
		return outcomes, u.report.Write(u.summary)
	}
	// The upgrade stands even if the app no longer compiles, since the user needs the new bindings to mend it.
	if err := u.rebuild(ctx, final.bindings, versions); err != nil {
		broken := diag.Warningf("", "the locks have moved, but the app does not synthesize with the new bindings")
		u.report.Warnings = append(u.report.Warnings, broken.Message)
		final.log.In("").Report(broken.WithDetail(err.Error()).
			WithFix("adapt the app and run `tfsynth synth`, or restore the locks from version control"))
	}
	return outcomes, u.report.Write(u.summary)
}

func (u upgrading) checkNames(parts []part) error {
	var candidates []resolve.Candidate
	for _, p := range parts {
		candidates = append(candidates, p.solution.Candidates...)
	}
	return resolve.Select(u.names...).Check(candidates, "this project has no provider or remote module %q")
}

// whatIsThere also serves a project of bindings whose app is only a placeholder, since CDKTF demands one.
// Such an app may also just be broken, so nothing is pruned on its word.
func (u upgrading) whatIsThere(ctx context.Context, in input) (part, error) {
	p, err := u.pass(ctx, in.allowingOnlyBindings())
	if !errors.As(err, new(app.NoStacksError)) || in.project.App == "" || in.Prune {
		return p, err
	}
	in.project = new(*in.project)
	in.project.App = ""
	if in = in.allowingOnlyBindings(); !in.onlyBindings {
		return p, err
	}
	p, failed := u.pass(ctx, in)
	if errors.As(failed, new(app.NoStacksError)) {
		return p, err
	}
	in.log.Report(diag.Notef("", "the app writes no stack, so this was about the bindings alone").
		WithFix(`a project that only makes bindings needs no "app" in %s`, project.FileName))
	return p, failed
}

func (u upgrading) pass(ctx context.Context, in input) (p part, err error) {
	in.proof = u.report.Proof
	p.input = in
	folder, bound, err := bind(ctx, in)
	if err != nil {
		return p, err
	}
	q, err := u.question(ctx, in, bound)
	if err != nil {
		return p, err
	}
	if p.solved, err = solve(ctx, in, folder, q); err != nil {
		return p, err
	}
	if p.stacks, err = pinAndRender(in, p.solved, toOutput); err != nil {
		return p, err
	}
	if err := assess(ctx, in, p.solved, p.stacks, u.report); err != nil {
		return p, err
	}
	if u.summary != nil {
		lastOf := func(a resolve.Answer) pinning.Version { return lastUsed(in, a) }
		u.report.List(ctx, in.co.Environment.Name, p.solution.All, lastOf, in.registry)
	}
	return p, nil
}

func (u upgrading) question(ctx context.Context, in input, bound resolve.Answers) (q resolve.Question, err error) {
	q = resolve.Question{Bindings: bound, Upgrade: resolve.Select(u.names...), Limits: u.limits}
	if in.Prune {
		q.Prune = q.Upgrade
	}
	if in.Force && len(u.names) > 0 && in.From == "" {
		q.Trusted = q.Upgrade
	}
	q.Promotion, err = promotion(ctx, in)
	return q, err
}

// rebuild moves the bindings after the locks, and if that changes them makes a run of its own with them.
func (u upgrading) rebuild(ctx context.Context, folder *bindings.Folder, versions resolve.Answers) error {
	if len(u.options.Sources) > 0 {
		return nil // the locks have not moved
	}
	changes, err := folder.Follow(ctx, versions, true)
	if err != nil {
		return errors.Join(err, folder.Journal.Undo())
	}
	if !changes.Any() {
		return nil
	}
	for _, co := range u.checkouts {
		if err := co.Reread(); err != nil {
			return err
		}
	}
	_, err = Run(ctx, u.checkouts, u.options)
	return err
}
