package main

import (
	"cmp"
	"slices"

	"github.com/tfsynth/tfsynth/synth"
)

func (c *cli) printOldest(result *synth.LowerBounds, check, raise bool) {
	var rows []boundRow
	for _, b := range result.Providers {
		c.printLower(b, check, raise)
		outcome := outcomeOf(b.Holds, check, b.Written, "too low")
		rows = append(rows, boundRow{b.Folder, b.Name, b.Declared, answerOf(b.Oldest, b.Holds, check), outcome})
	}
	for _, b := range result.Engines {
		c.printEngine(b)
		var written string
		for _, raised := range b.Raised {
			written = raised.Constraint // a folder has one
		}
		outcome := outcomeOf(b.Holds, check && b.Decides && b.Declared != "", written, "too low")
		if !b.Decides && !b.Holds {
			outcome = "too low, but the other engine decides"
		}
		rows = append(rows, boundRow{b.Folder, b.Name, b.Declared, cmp.Or(b.Oldest, "none"), outcome})
	}
	c.printMeaning(len(result.Providers), len(rows)+len(result.Failed))
	c.printFolders("OLDEST", rows, result.Failed)
}

func (c *cli) printNewest(result *synth.UpperBounds, check, write bool) {
	var rows []boundRow
	for _, b := range result.Providers {
		c.printUpper(b, check, write)
		outcome := outcomeOf(b.Holds, check, b.Written, "too high")
		rows = append(rows, boundRow{b.Folder, b.Name, b.Declared, answerOf(b.Newest, b.Holds, check), outcome})
	}
	c.printMeaning(len(rows), len(rows)+len(result.Failed))
	c.printFolders("NEWEST", rows, result.Failed)
}

// boundRow is a folder, a name, what is declared, the answer, and what has come of it.
type boundRow = []string

// answerOf keeps a release that a check has only tried from passing for the bound.
func answerOf(release string, holds, isChecked bool) string {
	switch {
	case !isChecked:
		return release
	case holds:
		return release + " accepts"
	}
	return release + " refuses"
}

func outcomeOf(holds, isChecked bool, written, otherwise string) string {
	switch {
	case written != "":
		return "now " + written
	case !holds:
		return otherwise
	case isChecked:
		return "holds"
	}
	return ""
}

// printFolders sums several up.
func (c *cli) printFolders(answer string, rows []boundRow, failed []string) {
	for _, folder := range failed {
		rows = append(rows, boundRow{folder, "", "", "", "failed"})
	}
	slices.SortStableFunc(rows, func(a, b boundRow) int { return cmp.Compare(a[0], b[0]) })
	if len(rows) > 0 && rows[0][0] != rows[len(rows)-1][0] {
		c.printf("\n")
		c.table("FOLDER NAME DECLARED "+answer+" RESULT", rows)
	}
}

func (c *cli) printEngine(b synth.EngineBound) {
	if b.Oldest == "" {
		c.printf("%s: no release has all that is used in %s\n", b.Name, subjectOf(b.Folder))
	} else {
		c.printf("%s: %s is the oldest release that has all that is used in %s\n", b.Name, b.Oldest, subjectOf(b.Folder))
	}
	for _, part := range b.Needs {
		if part.Version == b.Oldest {
			c.printf("  %s: %s\n", part.Where, part.Message)
		}
	}
	for _, f := range b.TooLow {
		if !slices.ContainsFunc(b.Raised, func(raised synth.Constraint) bool { return raised.From == f.Where }) {
			c.printf("  %s: required_version %s; it needs %s\n", f.Where, f.Message, f.Version)
		}
	}
	for _, raised := range b.Raised {
		c.printf("  %s now declares %q\n", raised.From, raised.Constraint)
	}
	c.printf("\n")
}

func subjectOf(folder string) string {
	switch folder {
	case "":
		return "the stacks"
	case ".":
		return "this folder"
	}
	return folder
}

func (c *cli) printLower(b synth.LowerBound, check, raise bool) {
	subject := subjectOf(b.Folder)
	switch {
	case !check && b.Folder == "":
		c.printf("%s: %s is the oldest release that accepts %s, of %d up to the locked one\n", b.Name, b.Oldest, subject, b.Available)
	case !check:
		c.printf("%s: %s is the oldest release that accepts %s\n", b.Name, b.Oldest, subject)
	case b.Holds:
		c.printf("%s: %s, the oldest available release that is admitted, accepts %s\n", b.Name, b.Oldest, subject)
	case b.Folder == "":
		c.printf("%s: %s is admitted, but refuses %s; `tfsynth oldest %[1]s --write` corrects the lower bound\n", b.Name, b.Oldest, subject)
	default:
		c.printf("%s: %s is admitted, but refuses %s; --write in place of --check corrects the lower bound\n", b.Name, b.Oldest, subject)
	}
	c.printTrials(b.Trials)
	if raise && b.Written == "" && b.Declared != "" {
		c.printf("  %q needs no raising, so nothing was written; --lower would make the answer its lower bound\n", b.Declared)
	}
	c.printOutcome(b.Together, b.Written, b.WrittenAt)
}

func (c *cli) printUpper(b synth.UpperBound, check, write bool) {
	subject := subjectOf(b.Folder)
	switch {
	case !check:
		c.printf("%s: %s is the newest release that accepts %s\n", b.Name, b.Newest, subject)
	case b.Holds:
		c.printf("%s: %s, the newest available release that is admitted, accepts %s\n", b.Name, b.Newest, subject)
	default:
		const advice = "adapt the code, or declare a ceiling where `tfsynth newest` says"
		c.printf("%s: %s is admitted, but refuses %s; "+advice+"\n", b.Name, b.Newest, subject)
	}
	c.printTrials(b.Trials)
	for _, ceiling := range b.Ceilings {
		c.printf("  held back by %q from %s\n", ceiling.Constraint, ceiling.From)
	}
	c.printFindings("breaks", b.Breaks)
	c.printFindings("deprecated", b.Deprecated)
	if write && b.Written == "" {
		c.printf("  nothing was written, since it has no ceiling of its own to move\n")
	}
	c.printOutcome(b.Together, b.Written, b.WrittenAt)
}

func (c *cli) printTrials(trials []synth.Trial) {
	for _, trial := range trials {
		c.printf("  %-8s  %s %s\n", trial.Verdict, trial.Version, cmp.Or(trial.Reason, "passes"))
	}
}

func (c *cli) printFindings(title string, findings []synth.Finding) {
	if len(findings) > 0 {
		c.printf("  %s:\n", title)
	}
	for _, f := range findings {
		c.printf("    %s: %s %s\n", f.Where, f.Version, f.Message)
	}
}

func (c *cli) printOutcome(together, written, at string) {
	if together != "" {
		c.printf("  for all the folders that use it, the answer is %s\n", together)
	}
	if written != "" {
		c.printf("  %s now declares %q\n", at, written)
	}
	c.printf("\n")
}

func (c *cli) printMeaning(ofProviders, answers int) {
	switch {
	case answers == 0:
		c.printf("No stack or folder uses a provider.\n")
	case ofProviders > 0:
		c.printf("Accepted means that the schema has all that is set and read, and that validate passes with the known values.\n" +
			"It says nothing of behaviour, and releases that are not listed were not tried.\n")
	}
}
