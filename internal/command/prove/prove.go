// Package prove finds out how far an upgrade can go without changing any stack's plan.
//
//	candidates (synthesis) -> search -> plans in copies (deploy) -> limits and a proof -> the upgrade itself
package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/command/deploy"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/command/upgraded"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/pinning"
)

// By returns a prover that plans as a job would.
func By(job deploy.Job) synthesis.Prover {
	return func(ctx context.Context, c *synthesis.Candidates) (resolve.Limits, *upgraded.Proof, error) {
		p := newProver(job, c)
		defer p.judge.close()
		at, err := p.search(ctx)
		if err != nil {
			return nil, nil, err
		}
		proof, err := p.proofOf(ctx, at)
		return p.limits(at), proof, err
	}
}

type prover struct {
	candidates *synthesis.Candidates
	// subjects are those that may move, in the order of a position.
	subjects []resolve.Subject
	top      position
	judge    *judge
	solved   map[string]solved
}

// solved is the root stacks at a position, or else why its versions cannot be had.
type solved struct {
	variants []synthesis.Variant
	failure  error
}

func newProver(job deploy.Job, c *synthesis.Candidates) *prover {
	p := &prover{candidates: c, judge: newJudge(job, c), solved: map[string]solved{}}
	// Providers go first, since a module's newer release may need theirs.
	inOrder := func(a, b resolve.Subject) int {
		return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(a.Source, b.Source))
	}
	for _, subject := range slices.SortedFunc(maps.Keys(c.Steps), inOrder) {
		if steps := len(c.Steps[subject]); steps > 0 {
			p.subjects = append(p.subjects, subject)
			p.top = append(p.top, steps)
		}
	}
	p.solved[fmt.Sprint(p.top)] = solved{variants: c.Newest, failure: c.Unsolved}
	return p
}

// limits is nil at the top. Anywhere else it holds what does not move there too, which an older module might set free.
func (p *prover) limits(at position) resolve.Limits {
	if slices.Equal(at, p.top) {
		return nil
	}
	limits := resolve.Limits{}
	for subject := range p.candidates.Steps {
		limits[subject] = pinning.Version{}
	}
	for i, subject := range p.subjects {
		if at[i] == p.top[i] {
			delete(limits, subject)
		} else if at[i] > 0 {
			limits[subject] = p.candidates.Steps[subject][at[i]-1]
		}
	}
	return limits
}

func (p *prover) solve(ctx context.Context, at position) solved {
	key := fmt.Sprint(at)
	if _, isSolved := p.solved[key]; !isSolved {
		variants, err := p.candidates.Within(ctx, p.limits(at))
		p.solved[key] = solved{variants: variants, failure: err}
	}
	return p.solved[key]
}

// search bisects with only the stacks that have objected so far, and then has the others confirm.
func (p *prover) search(ctx context.Context) (position, error) {
	at := p.top
	suspects := map[int]bool{}
	passes := func(at position) (bool, error) {
		s := p.solve(ctx, at)
		if s.failure != nil {
			return false, ctx.Err()
		}
		objecting, err := p.judge.objecting(ctx, s.variants, suspects)
		return len(objecting) == 0, err
	}
	narrow := func() (err error) {
		if at, err = highest(p.top, passes); err != nil {
			return err
		}
		return p.solve(ctx, at).failure
	}
	if p.candidates.Unsolved != nil {
		if err := narrow(); err != nil {
			return nil, err
		}
	}
	for {
		objecting, err := p.judge.objecting(ctx, p.solve(ctx, at).variants, nil)
		if err != nil || len(objecting) == 0 {
			return at, err
		}
		known := len(suspects)
		for _, stack := range objecting {
			suspects[stack] = true
		}
		if len(suspects) == known {
			return nil, errors.New("no versions were found that leave every plan as it is; nothing has moved")
		}
		if err := narrow(); err != nil {
			return nil, err
		}
	}
}
