package synthesis

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/upgraded"
	"github.com/tfsynth/tfsynth/internal/engine/modulecache"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project/lock"
)

// Prover says how far an upgrade may go, and why.
type Prover func(context.Context, *Candidates) (resolve.Limits, *upgraded.Proof, error)

// Candidates are the stacks as an upgrade may leave them. The app runs once for all of them.
type Candidates struct {
	// Locked has the root stacks as they are, and Newest as an upgrade without limits would leave them.
	Locked, Newest []Variant
	// Unsolved says why there is no Newest, as when a release cannot be downloaded.
	Unsolved error
	Steps    Steps

	run       run
	parts     []part
	questions []resolve.Question
}

// Variant is a root stack under some versions.
type Variant struct {
	In   *checkout.Checkout
	Name string
	// Files are those of its folder that may hold versions.
	Files   map[string][]byte
	Lock    lock.Entries
	Modules modulecache.Calls
	Uses    map[Use]lock.Revision
}

// Use is a provider in a stack, or a call of a module.
type Use struct {
	resolve.Subject
	Call string
}

func (u upgrading) candidates(ctx context.Context) (*Candidates, error) {
	c := &Candidates{run: u.run}
	c.run.options.Check = false // the engine needs the output
	var err error
	if c.parts, err = c.run.each(ctx, asLocked); err != nil {
		return nil, err
	}
	if err := u.checkNames(c.parts); err != nil {
		return nil, err
	}
	for _, p := range c.parts {
		q, err := u.question(ctx, p.input, p.solution.Bindings)
		if err != nil {
			return nil, err
		}
		c.questions = append(c.questions, q)
	}
	if c.Locked, err = variantsOf(ctx, c.parts); err != nil {
		return nil, err
	}
	newest, err := c.solve(ctx, nil)
	if err == nil {
		c.Newest, err = variantsOf(ctx, newest)
	}
	if err == nil {
		c.Steps = stepsTo(ctx, newest)
		return c, nil
	}
	c.Unsolved = err
	if c.Steps = stepsBeyond(ctx, c.parts); c.Steps == nil {
		return nil, err
	}
	return c, ctx.Err()
}

// Concerns reports whether a stack uses anything that may move.
func (c *Candidates) Concerns(stack int) bool {
	if c.Unsolved == nil {
		return !maps.Equal(c.Locked[stack].Uses, c.Newest[stack].Uses)
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(c.Locked[stack].Uses)), func(u Use) bool { return len(c.Steps[u.Subject]) > 0 })
}

// asLocked refuses locks that the project has outgrown, since what they have can no longer be planned.
func asLocked(ctx context.Context, in input) (part, error) {
	p, err := compute(ctx, in, toOutput)
	if err != nil {
		return p, err
	}
	var forced []string
	for _, move := range moves(in, p.solution) {
		if move.From != "" {
			forced = append(forced, fmt.Sprintf("%s %s, from %s to %s", move.Kind, move.Source, move.From, move.To))
		}
	}
	if len(forced) > 0 {
		return p, diag.Errorf("--prove", "the locked versions are no longer allowed, so they cannot be planned; nothing has moved").
			WithDetail(strings.Join(forced, "\n")).
			WithFix("widen the constraint so that it allows both, prove the upgrade, and narrow it afterwards")
	}
	if unlocked := p.solution.All.New(); len(unlocked) > 0 {
		return p, diag.Errorf("--prove", "these are not locked yet, so there is nothing to compare them with; nothing has moved").
			WithDetail(strings.Join(unlocked, "\n")).
			WithFix("a new source or ref is an edit: run `tfsynth plan`, which locks it, and review that plan")
	}
	return p, nil
}

// Environments returns those of the run.
func (c *Candidates) Environments() []*checkout.Checkout { return c.run.checkouts }

// WriteLocked brings the output folders up to date under the locked versions. It leaves the locks alone.
func (c *Candidates) WriteLocked(ctx context.Context) error {
	outcomes := describe(c.parts)
	commits, err := planOutputs(ctx, c.parts, outcomes)
	if err != nil {
		return err
	}
	if err := commit(last(c.parts).input, nil, commits...); err != nil {
		return err
	}
	return Reread(c.run.checkouts, outcomes)
}

// Within returns the root stacks as an upgrade with some limits would leave them.
func (c *Candidates) Within(ctx context.Context, limits resolve.Limits) ([]Variant, error) {
	parts, err := c.solve(ctx, limits)
	if err != nil {
		return nil, err
	}
	return variantsOf(ctx, parts)
}

func (c *Candidates) solve(ctx context.Context, limits resolve.Limits) ([]part, error) {
	return c.run.each(ctx, func(ctx context.Context, in input) (p part, err error) {
		i := slices.Index(c.run.checkouts, in.co)
		q := c.questions[i]
		q.Limits = limits
		in.project.Pinning.Platforms = nil // only what is locked in the end needs their hashes
		p.input = in
		if p.solved, err = solveStacks(ctx, in, c.parts[i].assembly, c.parts[i].bindings, q); err != nil {
			return p, err
		}
		p.stacks, err = pinAndRender(in, p.solved, toOutput)
		return p, err
	})
}

func variantsOf(ctx context.Context, parts []part) (variants []Variant, _ error) {
	for _, p := range parts {
		all, err := subjects(ctx, p.input, p.solved, p.stacks)
		if err != nil {
			return nil, err
		}
		for _, s := range all {
			if s.IsModule() {
				continue
			}
			v := Variant{In: p.co, Name: s.Name, Lock: s.Answers.Lock(), Modules: s.Children.Calls, Uses: usesOf(s.Answers)}
			v.Files = map[string][]byte{protocol.StackFile: s.Doc.Canonical()}
			if s.Versions != nil {
				v.Files[protocol.VersionsFile] = s.Versions.Canonical()
			}
			variants = append(variants, v)
		}
	}
	return variants, nil
}

func usesOf(answers resolve.Answers) map[Use]lock.Revision {
	uses := map[Use]lock.Revision{}
	for _, a := range answers.Providers {
		uses[Use{Subject: a.Subject()}] = lock.Revision{Version: a.Chosen.Version}
	}
	for _, a := range answers.Modules {
		uses[Use{Subject: a.Subject(), Call: a.Call}] = a.Chosen
	}
	return uses
}
