package resolve

import (
	"context"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/pinning"
)

// nearest lists the published versions around the place that a constraint points to.
func nearest(c pinning.Constraint, ascending []pinning.Version) string {
	const each = 3
	around := len(ascending)
	first, _, _ := strings.Cut(c.String(), ",")
	if v, err := pinning.ParseVersion(strings.TrimLeft(first, "=!<>~ ")); err == nil {
		around, _ = slices.BinarySearchFunc(ascending, v, pinning.Version.Compare)
	}
	var texts []string
	for _, v := range ascending[max(0, around-each):min(len(ascending), around+each)] {
		texts = append(texts, v.String())
	}
	return "nearest versions: " + strings.Join(texts, ", ")
}

func noMatchFix(c pinning.Constraint) string {
	if c.MentionsPrerelease() {
		return `the engines take a prerelease only by its exact name: write it alone, as in "2.0.0-rc.1"`
	}
	return "change the constraint where it comes from"
}

// nearestReleases is a hint, so a failure to list them is not reported.
func (r *Resolver) nearestReleases(ctx context.Context, p addr.Provider, c pinning.Constraint) string {
	versions, _ := Available(ctx, r.registry, p)
	if len(versions) == 0 {
		return ""
	}
	return nearest(c, versions)
}
