package owned

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const maxDiffLines = 200

// Diff is a unified diff, cut short if it is long.
func Diff(name string, before, after []byte) string {
	lines := strings.SplitAfter(udiff.Unified(name+" (on disk)", name+" (new)", string(before), string(after)), "\n")
	if extra := len(lines) - maxDiffLines; extra > 1 {
		lines = append(lines[:maxDiffLines], fmt.Sprintf("... and %d more lines\n", extra))
	}
	return strings.Join(lines, "")
}
