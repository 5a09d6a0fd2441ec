package deploy

import (
	"context"
	"errors"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
)

// Refactoring is a search for what has moved.
type Refactoring struct {
	// Given are the moves that the user has named. A stack's name may stand in one.
	Given  []refactor.Move
	DryRun bool
	Job    Job
	// Show is called before anything is asked or recorded.
	Show func([]refactor.Rename, []refactor.Move)
}

// Found is what it came to.
type Found struct {
	Renames []refactor.Rename `json:"renames"`
	refactor.Findings
	Crossings []refactor.Crossing `json:"crossings"`
	// Waiting names the stacks that cannot be looked at until what they read is recorded or applied.
	Waiting []string `json:"waiting"`
	// Gone has a notice for each stack that is gone and is not among the renames.
	Gone     []string `json:"notices,omitempty"`
	Recorded bool     `json:"recorded"`
}

// Count is the number of renames and moves.
func (f Found) Count() int { return len(f.Renames) + len(f.Moves) }

// progress is how far the rounds have come.
type progress struct {
	Found
	// given are those that are not recorded yet.
	given []refactor.Move
	// isDone says that another round could find no more.
	isDone bool
}

// Refactor finds the moves, and records them. That may take several rounds, since a stack cannot be planned until
// its own new name, or the moves in what it reads, are on record.
func Refactor(ctx context.Context, r Refactoring) (_ Found, err error) {
	all := progress{given: r.Given}
	all.Renames = []refactor.Rename{}
	all.Moves = []refactor.Move{}
	for !all.isDone && err == nil {
		err = r.Job.Within(ctx, comparing, func(co *checkout.Checkout, asked request.Request) (err error) {
			all, err = r.round(ctx, co, asked, all)
			return err
		})
	}
	if all.Recorded && err == nil {
		err = r.Job.Within(ctx, comparing, func(*checkout.Checkout, request.Request) error { return nil }) // so that the output has them
	}
	return all.Found, err
}

func comparing(_ *checkout.Checkout, o request.Options) (request.Request, error) {
	return request.ToCompare(o)
}

func (r Refactoring) round(ctx context.Context, co *checkout.Checkout, asked request.Request, all progress) (progress, error) {
	p, err := propose(ctx, co, asked, all.given)
	if err != nil {
		return all, err
	}
	all.Ambiguous = append([]refactor.Ambiguity{}, p.Ambiguous...)
	all.Rekeyed = append([]refactor.Ambiguity{}, p.Rekeyed...)
	all.Crossings = append([]refactor.Crossing{}, p.Crossings...)
	all.Waiting = append([]string{}, p.Waiting...)
	all.Gone = p.Gone
	p.Found = p.without(all.Found) // under --skip-synth a later round finds the same again
	all.isDone = p.Count() == 0 || len(p.Renames)+len(p.Waiting) == 0 && !p.isUnfinished
	named := p.among(all.given)
	all.given = p.unfound(all.given, co.Log)
	if all.isDone && len(all.given) > 0 {
		const message = "no chosen stack has %s in its state and is about to create %s"
		return all, diag.Errorf("--move", message, all.given[0].From, all.given[0].To).
			WithFix("take both addresses from `tfsynth plan`")
	}
	if p.Count() == 0 {
		return all, nil
	}
	r.Show(p.Renames, p.Moves)
	switch {
	case r.DryRun || asked.AutoApprove || p.Count() == named.Count():
	case !asked.CanAsk:
		co.Log.Report(diag.Notef("", "only what --move names is recorded").WithFix("pass --auto-approve for the rest"))
		p.Found = named
		all.isDone = true
	case !r.Job.Approve(ctx, "Record these in "+refactor.FileName+"?", Report{}):
		return all, proc.OrInterrupted(ctx, errors.New("they were not recorded"))
	}
	all.Renames = append(all.Renames, p.Renames...)
	all.Moves = append(all.Moves, p.Moves...)
	if r.DryRun {
		all.isDone = true
		return all, nil
	}
	all.Recorded = true
	return all, p.record()
}

// without leaves out the renames and moves that are known.
func (f Found) without(known Found) Found {
	f.Renames = slices.DeleteFunc(slices.Clone(f.Renames), func(rename refactor.Rename) bool {
		return slices.ContainsFunc(known.Renames, func(other refactor.Rename) bool { return other.From == rename.From })
	})
	type start struct{ stack, from string }
	isKnown := map[start]bool{}
	for _, m := range known.Moves {
		isKnown[start{m.Stack, m.From}] = true
	}
	f.Moves = slices.DeleteFunc(slices.Clone(f.Moves), func(m refactor.Move) bool { return isKnown[start{m.Stack, m.From}] })
	return f
}

// among keeps the renames and moves that the user has given.
func (f Found) among(given []refactor.Move) Found {
	isGiven := func(from, to string) bool {
		return slices.ContainsFunc(given, func(m refactor.Move) bool { return m.From == from && m.To == to })
	}
	f.Renames = slices.DeleteFunc(slices.Clone(f.Renames), func(rename refactor.Rename) bool { return !isGiven(rename.From, rename.To) })
	f.Moves = slices.DeleteFunc(slices.Clone(f.Moves), func(m refactor.Move) bool { return !isGiven(m.From, m.To) })
	return f
}

// unfound returns the given moves that are neither found now nor on record, and tells of the latter.
func (found *proposal) unfound(given []refactor.Move, log *console.Console) []refactor.Move {
	for _, m := range found.onRecord {
		log.Report(diag.Notef("--move", "it is already on record that stack %s has become %s", m.From, m.To))
	}
	return slices.DeleteFunc(slices.Clone(given), func(m refactor.Move) bool {
		isOnRecord := slices.ContainsFunc(found.onRecord, func(other refactor.Move) bool { return other.From == m.From })
		return isOnRecord || found.among([]refactor.Move{m}).Count() > 0
	})
}
