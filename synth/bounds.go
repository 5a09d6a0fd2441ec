package synth

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/command/bounds"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/pinning"
)

// Trial is what one release said.
type Trial struct {
	Version string `json:"version"`
	// Verdict is VerdictAccepted, VerdictRefused or VerdictSkipped.
	Verdict string `json:"verdict"`
	// Reason goes on from the version: "has no resource random_bytes, used at main.go:14".
	Reason string `json:"reason,omitempty"`
}

// The values of [Trial.Verdict].
const (
	VerdictAccepted = "accepted"
	VerdictRefused  = "refused"
	VerdictSkipped  = "skipped" // it cannot be installed or run here
)

func trials(b bounds.Bound) (all []Trial) {
	for _, t := range b.Trials {
		all = append(all, Trial{Version: t.Version.String(), Verdict: string(t.Verdict), Reason: t.Reason})
	}
	return all
}

// asked is a question about a project's stacks, or about one folder.
type asked struct {
	bounds.Question
	judge  bounds.Judge
	log    *console.Console
	folder string
	// stacks are a project's.
	stacks []synthesis.Subject
}

// environments names those whose stacks the question is about.
func (a asked) environments() (names []string) {
	for _, s := range a.stacks {
		name := s.In.Environment.Name
		if name != "" && s.Answers.Provider(a.Provider).Provider == a.Provider && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// byFolder holds, for each provider's source, the answer in each folder.
type byFolder map[string][]pinning.Version

type minOrMax func([]pinning.Version, func(a, b pinning.Version) int) pinning.Version

// together returns the strictest of a provider's answers, and "" unless there are several.
func (answers byFolder) together(source string, strictest minOrMax) string {
	if len(answers[source]) < 2 {
		return ""
	}
	return strictest(answers[source], pinning.Version.Compare).String()
}
