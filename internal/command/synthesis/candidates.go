package synthesis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/upgraded"
	"github.com/tfsynth/tfsynth/internal/engine/modulecache"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// Prover says how far an upgrade may go, and why.
type Prover func(context.Context, *Candidates) (resolve.Limits, *upgraded.Proof, error)

// Candidates are the stacks as an upgrade may leave them. The app runs once for all of them.
type Candidates struct {
	// Locked has the root stacks as they are, and Newest as an upgrade without limits would leave them.
	Locked, Newest []Variant
	// Steps has, for each subject in use, the releases that lead to its newest, in order. One that does not move has none.
	// One that can only go all the way has a single step, with no version.
	Steps map[resolve.Subject][]pinning.Version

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
	if err != nil {
		return nil, err
	}
	c.Steps = stepsTo(ctx, newest)
	c.Newest, err = variantsOf(ctx, newest)
	return c, err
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

// stepsTo takes releases that cannot be listed for none.
func stepsTo(ctx context.Context, newest []part) map[resolve.Subject][]pinning.Version {
	steps := map[resolve.Subject][]pinning.Version{}
	for _, p := range newest {
		add := func(s resolve.Subject, from, to lock.Revision, allowed pinning.Constraint, list func() ([]pinning.Version, error)) {
			var more []pinning.Version
			switch {
			case from.IsZero():
				return
			case from.Is(to):
			case to.Version.IsZero() || p.From != "":
				more = []pinning.Version{{}}
			default:
				published, _ := list()
				more = append(between(from.Version, to.Version, allowed, published), to.Version)
			}
			steps[s] = slices.Compact(slices.SortedFunc(slices.Values(append(more, steps[s]...)), pinning.Version.Compare))
		}
		for _, a := range p.solution.All.Providers {
			from, to := lock.Revision{Version: a.Previous.Version}, lock.Revision{Version: a.Chosen.Version}
			add(a.Subject(), from, to, a.Terms.Constraint(), func() ([]pinning.Version, error) {
				return resolve.Available(ctx, p.registry, a.Provider)
			})
		}
		for _, a := range p.solution.All.Modules {
			add(a.Subject(), a.Previous, a.Chosen, a.Terms.Constraint(), func() ([]pinning.Version, error) {
				client, _ := p.registry() // it has given the newest
				return client.ModuleVersions(ctx, a.Module)
			})
		}
	}
	return steps
}

func between(from, to pinning.Version, allowed pinning.Constraint, published []pinning.Version) []pinning.Version {
	return slices.DeleteFunc(slices.Clone(published), func(v pinning.Version) bool {
		return v.Compare(from) <= 0 || v.Compare(to) >= 0 || v.IsPrerelease() || !allowed.Allows(v)
	})
}
