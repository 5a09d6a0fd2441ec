package prove

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/command/upgraded"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// proofOf says what the plans have shown of the position at which the search has ended.
func (p *prover) proofOf(ctx context.Context, at position) (*upgraded.Proof, error) {
	proof := &upgraded.Proof{}
	reached := p.solve(ctx, at).variants
	for i, v := range reached {
		if !p.candidates.Concerns(i) || p.judge.opened[v.In] == nil {
			continue
		}
		stack := upgraded.Stack{Environment: v.In.Environment.Name, Name: v.Name}
		proof.Stacks = append(proof.Stacks, upgraded.Planned{Stack: stack, IsDeployed: p.judge.opened[v.In].IsDeployed(v.Name)})
		trial := p.judge.tried[keyOf(v)]
		proof.Uncompared = append(proof.Uncompared, differencesIn(v, trial.Unsteady)...)
		for _, u := range trial.Upgrades {
			proof.Upgrades = append(proof.Upgrades, upgraded.SchemaUpgrade{
				Stack:   stack,
				Source:  u.Provider.Short().String(),
				Version: v.Lock[u.Provider].Version.String(),
				Type:    u.Type,
				From:    u.From,
				To:      u.To,
			})
		}
	}
	for i := range p.subjects {
		if at[i] < p.top[i] {
			proof.Held = append(proof.Held, p.holdOf(ctx, at, i))
		}
	}
	for _, trials := range p.judge.opened {
		proof.Plans += trials.Plans
	}
	return proof, ctx.Err()
}

// holdOf says what a subject's next step has done.
func (p *prover) holdOf(ctx context.Context, at position, i int) upgraded.Hold {
	subject := p.subjects[i]
	reached := p.solve(ctx, at).variants
	next := p.solve(ctx, at.with(i, at[i]+1))
	steps := p.candidates.Steps[subject]
	newest := cmp.Or(steps[len(steps)-1].String(), newestIn(slices.Concat(p.candidates.Newest, next.variants), subject).String(), "latest")
	hold := upgraded.Hold{Subject: subject, First: cmp.Or(steps[at[i]].String(), newest), Newest: newest}
	if next.failure != nil {
		cause := diag.Flatten(next.failure)[0]
		hold.Differences = []upgraded.Difference{{Failure: secret.InText(cause.Message)}}
		note := diag.Notef(cause.Where, "%s %s cannot be had: %s", subject.Source, hold.First, cause.Message)
		p.candidates.Environments()[0].Log.In("").Report(note.WithDetail(cause.Detail))
	}
	for stack, v := range next.variants {
		trial := p.judge.tried[keyOf(v)]
		if !objects(trial) {
			continue
		}
		if trial.Failure != nil {
			note := diag.Notef(trial.Failure.Where, "cannot be planned with %s %s", subject.Source, hold.First)
			v.In.Log.Report(note.WithDetail(trial.Failure.Detail))
			failure := upgraded.Difference{Environment: v.In.Environment.Name, Stack: v.Name, Failure: trial.Failure.Message}
			hold.Differences = append(hold.Differences, failure)
		}
		hold.Differences = append(hold.Differences, differencesIn(v, trial.Differences)...)
		for _, m := range movesBetween(reached[stack], v) {
			if m.Subject != subject {
				hold.With = sorted.Set(hold.With, []string{m.String()})
			}
		}
	}
	return hold
}

func differencesIn(v synthesis.Variant, differences []plan.Difference) (all []upgraded.Difference) {
	for _, d := range differences {
		all = append(all, upgraded.Difference{
			Environment: v.In.Environment.Name,
			Stack:       v.Name,
			Address:     d.Address,
			Action:      string(d.Action),
			Otherwise:   string(d.Otherwise),
			Arguments:   d.Arguments,
		})
	}
	return all
}

func newestIn(variants []synthesis.Variant, subject resolve.Subject) (newest lock.Revision) {
	for _, v := range variants {
		for use, revision := range v.Uses {
			if use.Subject == subject && revision.Compare(newest) >= 0 {
				newest = revision
			}
		}
	}
	return newest
}

// move is a subject at another revision.
type move struct {
	resolve.Subject
	to lock.Revision
}

func (m move) String() string { return m.Source + " " + m.to.String() }

func movesBetween(from, to synthesis.Variant) (moves []move) {
	for use, revision := range to.Uses {
		if m := (move{Subject: use.Subject, to: revision}); from.Uses[use] != revision && !slices.Contains(moves, m) {
			moves = append(moves, m)
		}
	}
	return moves
}
