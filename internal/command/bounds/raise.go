package bounds

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/pinning"
)

// Raise is a required_version as it is to be.
type Raise struct {
	Required
	To   string
	From *EngineFloor
}

// Raises returns what it takes for some floors' own constraints to admit nothing older. One that several share rises for all.
func Raises(floors []*EngineFloor, warn func(*diag.Diagnostic)) (raises []Raise, _ error) {
	floors = slices.Clone(floors)
	slices.SortStableFunc(floors, func(a, b *EngineFloor) int {
		lastOfA, _ := a.Needs()
		lastOfB, _ := b.Needs()
		return lastOfB.Compare(lastOfA)
	})
	for _, f := range floors {
		if len(f.Own) == 0 || !f.admitsOlder(f.Declared()) {
			continue
		}
		raise, err := f.raise()
		if err != nil {
			return nil, err
		}
		if raise.digest == "" {
			warn(diag.Warningf(raise.Where, "this required_version comes from the app or an override, so it was not raised").
				WithFix("make it %q", raise.To))
			continue
		}
		if i := slices.IndexFunc(raises, raise.isAtPlaceOf); i >= 0 {
			raise.To = raises[i].To
		}
		raises = append(raises, raise)
	}
	return raises, nil
}

// raise takes the constraint that has the highest floor already.
func (f *EngineFloor) raise() (Raise, error) {
	r := slices.MaxFunc(f.Own, func(a, b Required) int { return a.Constraint.Floor().Compare(b.Constraint.Floor()) })
	last, parts := f.Needs()
	raise := Raise{Required: r, To: r.Constraint.WithFloor(last), From: f}
	if raised, _ := pinning.Parse(pinning.Module, raise.To); !raised.Satisfiable() {
		const message = "%q admits no release that has %s, used at %s; nothing was written"
		return raise, diag.Errorf(r.Where, message, r.Constraint, parts[0].Part, parts[0].Where).WithFix("lift its upper bound")
	}
	if now, _ := fsutil.DigestFile(r.literal.File.Path); now != r.digest {
		return raise, fsutil.ChangedMeanwhile(r.literal.File.Name)
	}
	return raise, nil
}

func (r Raise) isAtPlaceOf(other Raise) bool { return placeOf(r.literal) == placeOf(other.literal) }

func editsOf(raises []Raise) (edits []summary.Edit) {
	for i, r := range raises {
		if !slices.ContainsFunc(raises[:i], r.isAtPlaceOf) {
			edits = append(edits, summary.Edit{At: r.literal, Constraint: r.To})
		}
	}
	return edits
}
