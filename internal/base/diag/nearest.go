package diag

import (
	"fmt"
	"slices"
	"strings"
)

// maxComparedLength bounds the quadratic comparison; no real name is longer.
const maxComparedLength = 300

// Nearest returns the candidate closest to name and their distance in edits, ignoring case.
// Ties go to the first in sorted order. With no candidates it returns "".
func Nearest(name string, candidates []string) (string, int) {
	best := ""
	least := 0
	for _, candidate := range candidates {
		d := distance(fold(name), fold(candidate))
		if best == "" || d < least || d == least && candidate < best {
			best = candidate
			least = d
		}
	}
	return best, least
}

// Choices is advice for a mistyped name: the near miss if there is one, otherwise what exists.
func Choices(name string, candidates []string) string {
	const most = 10
	if len(candidates) == 0 {
		return "there are none"
	}
	if best, edits := Nearest(name, candidates); edits <= max(1, len(name)/3) {
		return fmt.Sprintf("did you mean %q?", best)
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(candidates)))
	if len(sorted) > most {
		sorted = append(sorted[:most], "...")
	}
	return "choose from " + strings.Join(sorted, ", ")
}

// Some returns the first of a list that may be too long to show, and then how many more it has.
func Some(items []string, most int) []string {
	if len(items) <= most {
		return items
	}
	return append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
}

func fold(s string) string {
	return strings.ToLower(s[:min(len(s), maxComparedLength)])
}

// distance counts insertions, deletions, substitutions and swaps of neighbours.
func distance(a, b string) int {
	older := make([]int, len(b)+1)
	previous := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, previous, row = previous, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			cost := 1
			if a[i-1] == b[j-1] {
				cost = 0
			}
			row[j] = min(previous[j]+1, row[j-1]+1, previous[j-1]+cost)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
