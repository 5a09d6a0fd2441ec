package synthesis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Pruned is an entry that has left an environment's locks.
type Pruned struct {
	Environment string
	resolve.Unused
}

// prune completes what each pass has done for its own environment: those that the run does not cover lose what they do not use too.
// A provider that one of them still has is not reported.
func (u upgrading) prune(ctx context.Context, parts []part) ([]part, error) {
	final := last(parts)
	if len(u.names) == 0 {
		final.locks = final.locks.WithoutUndeclared()
	}
	all := slices.Clone(parts)
	var uncovered []project.Environment
	if !final.co.IsOneOfAll() {
		uncovered = final.co.OtherEnvironments()
	}
	for _, e := range uncovered {
		other, err := final.solveElsewhere(ctx, e, resolve.Select(u.names...))
		if err != nil {
			return nil, err
		}
		if other.solution.All.AreLocked() { // or else this run would move its versions
			final.locks = other.nextLocks().In(final.co.Environment.Name)
			all = append(all, other)
		}
	}
	states := append(final.locks.Others(), final.solution.Locks)
	for _, p := range all {
		for _, entry := range p.solution.Pruned {
			if !entry.IsSharedIn(states) {
				final.pruned = append(final.pruned, Pruned{Environment: p.co.Environment.Name, Unused: entry})
			}
		}
	}
	return append(slices.Clone(parts[:len(parts)-1]), final), nil
}

// noteUnused tells what an upgrade could not move, since it does not know the constraints.
func noteUnused(parts []part) {
	final := last(parts)
	var lines []string
	for _, name := range final.locks.Undeclared() {
		lines = append(lines, "all of environment "+name+", which is not declared")
	}
	isOneOfSeveral := len(parts) < len(final.project.Environments)
	for _, p := range parts {
		for _, u := range p.solution.Unused {
			isUsedElsewhere := slices.ContainsFunc(parts, func(other part) bool {
				return !slices.ContainsFunc(other.solution.Unused, u.IsSameEntry)
			})
			if !isUsedElsewhere && !isOneOfSeveral {
				lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s %s, for %s", u.Source, u.Version, u.Key), ", for "))
			}
		}
	}
	const most = 10
	if listing := strings.Join(diag.Some(sorted.Set(lines), most), "\n"); listing != "" {
		final.log.In("").Report(diag.Notef("", "the locks keep entries that this run does not use").WithDetail(listing).
			WithFix("upgrade the stage or app that uses them too, or drop them with `tfsynth upgrade --prune`"))
	}
}
