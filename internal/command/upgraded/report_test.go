package upgraded

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/pinning"
	"github.com/tfsynth/tfsynth/schema"
)

func version(text string) pinning.Version {
	v, _ := pinning.ParseVersion(text)
	return v
}

func terms(constraints ...string) (all require.Terms) {
	for i, text := range constraints {
		c, _ := pinning.Parse(pinning.Provider, text)
		all = append(all, require.Declared(c, fmt.Sprint("line", i))...)
	}
	return all
}

func removal(message string) validate.Change {
	return validate.Change{
		Finding: validate.Finding{Finding: schema.Finding{Message: message}, Where: "main.go:3"},
		Source:  "acme/acme",
		Version: "2.0.0",
	}
}

func TestReport(t *testing.T) {
	next, newest := version("2.0.0"), version("4.0.0")
	for name, c := range map[string]struct {
		fill       func(*Report)
		has, lacks string
	}{
		"nothing moved": {fill: func(r *Report) {
			r.addMove(move{source: "a", from: "1.0.0", to: "1.0.0"}, "web")
		}, has: "No version moved.", lacks: "web"},
		"one row for many stacks": {fill: func(r *Report) {
			for i := range 10 {
				r.addMove(move{source: "a", from: "1.0.0", to: "2.0.0"}, fmt.Sprint("s", i))
			}
		}, has: "s6, s7 and 2 more", lacks: "s8"},
		"only the ceilings that hold": {fill: func(r *Report) {
			r.addHold("a", next, newest, terms(">= 1", "< 3", "< 9"))
		}, has: "line1", lacks: "line2"},
		"nothing is newer": {fill: func(r *Report) {
			r.addHold("a", next, next, terms("< 3"))
		}, has: "No ceiling holds", lacks: "line0"},
		"an unlisted provider": {fill: func(r *Report) {
			r.addHold("a", next, pinning.Version{}, terms("< 3"))
		}, has: "unknown", lacks: "No ceiling"},
		"a message stays text": {fill: func(r *Report) {
			r.Add([]validate.Change{removal("<img src=x> | [a](b)\n# title")})
		}, has: "title", lacks: "\n# title"},
		"a long table is cut": {fill: func(r *Report) {
			for i := range mostRows + 5 {
				r.Add([]validate.Change{removal(fmt.Sprint("lacks n", i))})
			}
		}, has: "has 5 more", lacks: fmt.Sprint("n", mostRows)},
	} {
		var report Report
		var text strings.Builder
		c.fill(&report)
		if err := report.Write(&text); err != nil || !strings.Contains(text.String(), c.has) || strings.Contains(text.String(), c.lacks) {
			t.Errorf("%s: %v\n%s", name, err, &text)
		}
	}
}

func TestAddWarnsOfTheFirstUseAndCountsAll(t *testing.T) {
	var report Report
	warnings := report.Add([]validate.Change{removal("lacks a"), removal("lacks b"), removal("lacks a")})
	if rows := report.changeRows(false); len(warnings) != 2 || len(rows) != 2 || rows[0][4] != "2" || len(report.changeRows(true)) != 0 {
		t.Errorf("got the warnings %v and the rows %q", warnings, rows)
	}
}
