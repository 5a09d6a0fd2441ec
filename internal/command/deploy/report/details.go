package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/sys/markdown"
)

const (
	longestLine = 300
	// leastFold is the room below which a stack's details would say nothing.
	leastFold = 1000
	// roomForNotes is kept for saying what was cut.
	roomForNotes = 150
)

// details folds each stack's lines. Short ones are whole, and the long ones share what is left.
func (p Plan) details(room int) string {
	described := slices.DeleteFunc(slices.Clone(p.Stacks), func(s Stack) bool { return len(s.Lines) == 0 })
	byLength := func(a, b Stack) int { return cmp.Compare(len(a.Lines), len(b.Lines)) }
	shortestFirst := slices.SortedStableFunc(slices.Values(described), byLength)
	folds := map[string]string{}
	room -= roomForNotes
	for i, s := range shortestFirst {
		if fold := s.fold(max(room/(len(described)-i), leastFold)); len(fold) <= room {
			folds[s.Name] = fold
			room -= len(fold)
		}
	}
	var text strings.Builder
	for _, s := range described {
		text.WriteString(folds[s.Name])
	}
	if len(folds) < len(described) {
		fmt.Fprintf(&text, "\nA comment has no room for the details of %s. The job's log has all.\n", stacks(len(described)-len(folds)))
	}
	return text.String()
}

func (s Stack) fold(room int) string {
	lines := make([]string, len(s.Lines))
	for i, line := range s.Lines {
		lines[i] = markdown.Shortened(line, longestLine)
	}
	for shown := fitting(lines, room); ; shown = shown * 9 / 10 {
		body := slices.Clone(lines[:shown])
		if shown < len(lines) {
			body = append(body, fmt.Sprintf("# and %d more lines, which the job's log has", len(lines)-shown))
		}
		if fold := markdown.Folded(s.Name, markdown.Block("diff", body)); len(fold) <= room || shown == 0 {
			return fold
		}
	}
}
