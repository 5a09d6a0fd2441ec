package backend

import (
	"context"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// Environments may share a backend, and the project's folder for local states. So a run in one looks only at its own workspace,
// and never takes another's state for one that it has left behind.

func (b *Backends) isInEnvironment() bool { return b.co.Environment.Name != "" }

func (b *Backends) foresee(ctx context.Context) (claims []target.Claim) {
	for _, e := range b.co.OtherEnvironments() {
		other, err := b.co.Glimpse(ctx, e)
		var some []target.Claim
		if err == nil {
			some, err = target.Foresee(ctx, other, b.request)
		}
		if err != nil && ctx.Err() == nil {
			b.unseen = e.Name
			const message = "cannot tell where environment %s keeps its states, apart from what %s has of it"
			b.co.Log.Report(diag.Warningf("", message, e.Name, protocol.StatesFolder).WithDetail(diag.Flatten(err)[0].Message).
				WithFix("see what `tfsynth plan --env %s` says", e.Name))
		}
		claims = append(claims, some...)
	}
	return claims
}

func claimOn(l state.Location, claims []target.Claim) *target.Claim {
	if i := slices.IndexFunc(claims, func(c target.Claim) bool { return c.Location.Same(l) }); i >= 0 {
		return &claims[i]
	}
	return nil
}

func (b *Backends) isClaimed(l state.Location) bool {
	return claimOn(l, b.listedClaims) != nil || claimOn(l, b.foreseenClaims()) != nil
}

// Rival returns another environment's claim on a stack's state, or nil. Whichever comes to a state last has to look at the others.
func (b *Backends) Rival(s *target.Stack) *target.Claim {
	listed := claimOn(s.Location(), b.listedClaims)
	if listed != nil || b.isAtHome(s) {
		return listed
	}
	return claimOn(s.Location(), b.foreseenClaims())
}

// ownOnly keeps what an environment may have left in some places.
func (b *Backends) ownOnly(s *target.Stack, places []earlier) (own []earlier) {
	if !b.isInEnvironment() {
		return places
	}
	for _, o := range places {
		l := o.Place.In(s.Workspace)
		mayHold := l.File() == "" || slices.ContainsFunc(o.occupied, l.Same)
		if o.Group == o.Place.GroupOf(s.Workspace) && mayHold && !l.Same(s.Location()) && !b.isClaimed(l) {
			o.only = s.Workspace
			o.occupied = []state.Location{l}
			own = append(own, o)
		}
	}
	return own
}

// checkOwned refuses to move a state that only may be the stack's, while it may as well be that of an environment which cannot be seen.
func (b *Backends) checkOwned(s *target.Stack, copies []state.Copy) error {
	for _, c := range copies {
		wasUsed := s.Listed.Has(c.Old()) || s.History.Places[c.From.Place().GroupOf(c.Workspace)].In(s.History.Workspace).Same(c.Old())
		if b.unseen != "" && !wasUsed && c.Needed() {
			return diag.Errorf(s.Where(), "the state in %s may be that of environment %s; nothing was copied", c.Old(), b.unseen).
				WithFix("run this where the app works for that environment too")
		}
	}
	return nil
}

// createWorkspace makes one that the environment declares, and that init has not found. The folder's own choice stays.
func (f Folder) createWorkspace(ctx context.Context) error {
	f.backends.co.Log.Announce("Creating workspace %s for %s", f.Workspace, f.Name)
	restoreSelection := keep(f.Data.WorkspaceFile())
	defer restoreSelection()
	return f.Session.NewWorkspace(ctx)
}
