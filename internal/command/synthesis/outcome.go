package synthesis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/pipeline/render"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
	"github.com/tfsynth/tfsynth/pinning"
)

// Outcome is what a run has come to in one environment. Only the first has LockChanges.
type Outcome struct {
	Environment string
	// Output is the folder that holds the stacks.
	Output string
	// Stacks are the selected ones.
	Stacks               []render.Rendered
	Changes, LockChanges []owned.Change
	Moves                []Move
	Pruned               []Pruned
	// modules has what the stacks' calls have got, also where the locks were left alone.
	modules lock.Modules
}

// Move is a synth.Move.
type Move struct {
	Environment            string
	Kind, Source           string
	Stacks                 []string
	From, To, Held, HeldBy string
}

func (m Move) isDown() bool {
	from, _ := pinning.ParseVersion(m.From)
	to, _ := pinning.ParseVersion(m.To)
	areVersions := strings.Contains(m.From, ".") && strings.Contains(m.To, ".") // a commit may parse as one too
	return areVersions && to.Compare(from) < 0
}

// The values of Move.Kind, and two of Move.Held.
const (
	KindProvider   = resolve.KindProvider
	KindModule     = resolve.KindModule
	HeldByBindings = "held by bindings"
	HeldByPlan     = "held by a plan"
)

// describe is the outcomes of a run that has changed no file yet.
func describe(parts []part) (outcomes []Outcome) {
	for _, p := range parts {
		outcomes = append(outcomes, Outcome{
			Environment: p.co.Environment.Name,
			Output:      p.previous.Path,
			Stacks:      slices.DeleteFunc(slices.Clone(p.stacks), func(s render.Rendered) bool { return !s.Selected }),
			Moves:       moves(p.input, p.solution),
			Pruned:      p.pruned,
			modules:     p.solution.Modules,
		})
	}
	return outcomes
}

func reportMoves(parts []part, outcomes []Outcome, asked bool) {
	for i, p := range parts {
		p.report(notesOn(outcomes[i].Moves, asked))
	}
}

// moves groups the stacks that made the same move.
func moves(in input, s resolve.Solution) []Move {
	var all []Move
	index := map[[5]string]int{}
	add := func(subject resolve.Subject, stack, from, to string, upgraded bool, terms require.Terms) {
		if from == to && !upgraded || to == "" {
			return
		}
		move := Move{Kind: subject.Kind, Source: subject.Source, Stacks: []string{}, From: from, To: to}
		move.Environment = in.co.Environment.Name
		if in.proof.Holds(subject) {
			move.Held = HeldByPlan
		} else if from == to && in.From == "" {
			move.Held, move.HeldBy = heldBy(terms)
		}
		key := [5]string{move.Kind, move.Source, move.From, move.To, move.Held + move.HeldBy}
		i, seen := index[key]
		if !seen {
			i = len(all)
			index[key] = i
			all = append(all, move)
		}
		if stack != "" {
			all[i].Stacks = sorted.Set(all[i].Stacks, []string{stack})
		}
	}
	for _, a := range s.All.Providers {
		add(a.Subject(), a.Stack, lastUsed(in, a).String(), a.Chosen.Version.String(), a.Upgraded, a.Terms)
	}
	for _, a := range s.All.Modules {
		from := a.Previous
		if (from.IsZero() || a.Adopted || a.Terms.Constraint().Allows(from.Version)) && s.LeavesUnlocked(a) {
			continue
		}
		if a.Adopted {
			from = lock.Revision{} // it is pinned for the first time
		}
		add(a.Subject(), a.Stack, from.Beside(a.Chosen), a.Chosen.Beside(from), a.Upgraded, a.Terms)
	}
	slices.SortStableFunc(all, func(a, b Move) int { return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(a.Source, b.Source)) })
	return all
}

// lastUsed is the version that a move starts from.
// The shared one says nothing of a stack that is new, or that is back after some runs without it.
func lastUsed(in input, a resolve.Answer) pinning.Version {
	known := in.previous.Manifest.Stacks
	if _, listed := known[a.Stack]; listed || a.Stack == "" || len(known) == 0 || in.locks.Providers[a.Stack] != nil {
		return a.Previous.Version
	}
	inFolder, _ := in.previous.Lock(a.Stack)
	return inFolder.Entries.Find(a.Provider).Version
}

// heldBy names the terms that keep a version from rising, or the bindings.
func heldBy(terms require.Terms) (held, bindings string) {
	if holds := terms.From(require.Bindings); len(holds) > 0 {
		return HeldByBindings, holds[0].Origin.String()
	}
	var reasons []string
	for _, t := range terms {
		reason := t.Constraint.String() + " (" + t.Origin.String() + ")"
		if t.Constraint.HasCeiling() && !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	if len(reasons) == 0 {
		return "", ""
	}
	return "within " + strings.Join(reasons, ", "), ""
}

// notesOn tells of moves that were written. Asked says that the user asked for them, so that only one downwards is news.
func notesOn(moves []Move, asked bool) (notes []*diag.Diagnostic) {
	for _, move := range moves {
		from, to := move.From, move.To
		switch {
		case move.isDown() && move.Kind == KindProvider:
			const message = "provider %s moves down from %s to %s; state that the newer one wrote may not open"
			notes = append(notes, diag.Warningf("", message, move.Source, from, to))
		case move.isDown():
			notes = append(notes, diag.Warningf("", "module %s moves down from %s to %s", move.Source, from, to))
		case move.HeldBy != "":
			notes = append(notes, diag.Notef("", "provider %s is held at %s by %s", move.Source, to, move.HeldBy).WithFix(require.WayOut))
		case asked:
		case from != "":
			const message = "%s %s moves from %s to %s; `tfsynth versions` says why"
			notes = append(notes, diag.Notef("", message, move.Kind, move.Source, from, to))
		case move.Kind == KindModule:
			notes = append(notes, diag.Notef("", "module %s is now pinned at %s, until `tfsynth upgrade`", move.Source, to))
		}
	}
	return notes
}
