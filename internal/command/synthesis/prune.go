package synthesis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// prune completes what each pass has done for its own environment. The environments that the run does not cover lose what they
// do not use either, and only what none has any longer counts as pruned.
func (u upgrading) prune(ctx context.Context, parts []part) ([]part, error) {
	parts = slices.Clone(parts)
	final := &parts[len(parts)-1]
	if len(u.names) == 0 {
		final.locks = final.locks.WithoutUndeclared()
	}
	for _, e := range final.co.OtherEnvironments() {
		if final.co.IsOneOfAll() {
			break
		}
		other, err := final.solveElsewhere(ctx, e, resolve.Select(u.names...))
		if err != nil {
			return nil, err
		}
		if other.solution.All.AreLocked() { // or else this run would move its versions
			final.locks = other.nextLocks().In(final.co.Environment.Name)
		}
	}
	others := final.locks.Others()
	for i := range parts {
		parts[i].solution.Pruned = slices.DeleteFunc(parts[i].solution.Pruned, func(entry resolve.Unused) bool {
			return entry.IsSharedIn(append(others, final.solution.Locks))
		})
	}
	return parts, nil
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
