package deploy

import (
	"context"
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/guard"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// A stack that is gone beside one that is new looks the same whether it was renamed or is another stage's.
// To take the second for the first would hand one stage another's state, so only the user says that a stack was renamed.

// addRenames checks those that the user has given.
func (found *proposal) addRenames(ctx context.Context, p *prepared, given []refactor.Move) error {
	gone := map[string]target.Gone{}
	for _, g := range p.gone {
		gone[p.Moved.LastName(g.Name)] = g
	}
	for _, m := range given {
		stillExists := p.Stacks.Named(m.From) != nil
		if !stillExists && p.Moved.LastName(m.From) == m.To {
			found.onRecord = append(found.onRecord, m)
			continue
		}
		s := p.Stacks.Named(m.To)
		g, isKnown := gone[m.From]
		if !isKnown {
			g, isKnown = p.backends.LookAt(ctx, m.From, p.Moved.FormerPlace(s.Place, m.From, m.To), p.folders, p.Graph.Order)
		}
		if !isKnown || g.Heir != "" && g.Heir != s.Name || stillExists {
			return diag.Errorf("--move", "no stack %s is gone and has left a state behind", m.From).
				WithFix("%s", diag.Choices(m.From, slices.Collect(maps.Keys(gone))))
		}
		rename, err := p.renaming(m.From, g, s)
		if err != nil {
			return err
		}
		found.Renames = append(found.Renames, rename)
		found.formerly[m.From] = g
		delete(gone, m.From)
	}
	for _, name := range slices.Sorted(maps.Keys(gone)) {
		found.Gone = append(found.Gone, p.goneNotices(gone[name])...)
	}
	return nil
}

func (p *prepared) renaming(from string, g target.Gone, s *target.Stack) (refactor.Rename, error) {
	if g.Heir == "" && p.mayHaveState(s) {
		const message = "has a state of its own in %s, which taking that of %s would strand"
		return refactor.Rename{}, diag.Errorf(s.Where(), message, s.Location(), from).
			WithFix("if it has made duplicates, run `tfsynth destroy %s` first", s.Name)
	}
	if err := guard.Rename(p.Facts, from, s.Name); err != nil {
		return refactor.Rename{}, err
	}
	// Only a backend in the stack's own document can be respelt.
	var declared state.Backend
	if written := stack.Backends(s.Document()); len(written) > 0 {
		declared = written[0]
	}
	out := p.co.Out
	before := target.Unsheltered(g.Place, out.Around(p.Moved.FirstName(from)), out.Path)
	now := target.Unsheltered(s.Place, s.Around, out.Path)
	rename, err := p.Moved.Renaming(from, s.Name, before, now, declared)
	if err != nil && g.Heir != "" {
		return refactor.Rename{From: from, To: s.Name}, nil
	}
	return rename, err
}

func (p *prepared) mayHaveState(s *target.Stack) bool {
	if s.Place.Type == state.Local {
		return s.Place.HoldsAny(p.Project.Dir)
	}
	snapshot, err := p.states.Of(s.Name)
	return err != nil || !snapshot.Empty()
}
