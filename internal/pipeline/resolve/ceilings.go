package resolve

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// A stage that shares an entry with another leaves no trace of its own range in it. So the locks note each range that has a ceiling,
// and an upgrade that goes past one while its stage is absent gives that stage the old entry.

func (r recorder) noteCeilings(p addr.Provider, answers []Answer) {
	for _, a := range answers {
		if a.stageRange.HasCeiling() {
			r.AddCeiling(p, a.Stack, a.stageRange)
		}
	}
}

// keepUnderCeilings runs once the answers are entered.
func (r recorder) keepUnderCeilings(p addr.Provider, answers []Answer) {
	if !slices.ContainsFunc(answers, func(a Answer) bool { return a.Upgraded }) {
		return
	}
	for stack, ranges := range r.Ceilings[p.Short()] {
		before := r.old.For(stack, p)
		after := r.For(stack, p)
		for _, text := range ranges {
			allowed, _ := pinning.Parse(pinning.Provider, text) // loading has checked it
			key := lock.ConstraintKey(stack, text)
			isPassed := !before.Version.IsZero() && allowed.Allows(before.Version) && !allowed.Allows(after.Version)
			if isPassed && !r.has(key, p) {
				r.set(key, p, before)
			}
		}
	}
}
