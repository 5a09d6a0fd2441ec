package synth

import (
	"context"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/bounds"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
)

// LowerBounds is what Oldest proved.
type LowerBounds struct {
	Providers []LowerBound `json:"providers"`
	// Engines has both for the project, or for each folder. Where providers are named, so must an engine be.
	Engines []EngineBound `json:"engines,omitempty"`
	// Failed names those of several folders for which there is an error in place of some answers.
	Failed []string `json:"failed,omitempty"`
}

// LowerBound is the result for one provider. A release accepts the stacks if its schema has all that they set
// and read, and the engine's validate passes with it, also with the variables' values in place.
// Releases that are not in Trials were not tried.
type LowerBound struct {
	Name     string `json:"name"`
	Source   string `json:"source"`
	Declared string `json:"declared"`
	// Oldest is the oldest release that accepts the stacks. Under Options.Check it is the oldest that is
	// admitted and could be tried, and Holds says whether it accepts them.
	Oldest string `json:"oldest"`
	Holds  bool   `json:"holds"`
	// Available counts the releases up to the locked one.
	Available int     `json:"available"`
	Trials    []Trial `json:"trials"`
	// Written is the constraint that was written, if any, and WrittenAt its place.
	Written   string `json:"written,omitempty"`
	WrittenAt string `json:"writtenAt,omitempty"`
	// Environments are those whose stacks the answer holds for.
	Environments []string `json:"environments,omitempty"`
	// Folder is empty for a project. Together is set where several folders use the provider: the newest of their answers.
	Folder   string `json:"folder,omitempty"`
	Together string `json:"together,omitempty"`
}

// Oldest finds, for the named providers or all, the oldest release that accepts the stacks, or each of Options.Folders.
// With Options.Check it tries only the oldest that the declared constraint admits. With write it raises the declared
// lower bound to the answer, where that is needed, and with Options.Lower it lowers it too. It writes neither output nor locks.
// If some of several folders fail, it returns the answers for the others with the error, and writes nothing.
func Oldest(ctx context.Context, options Options, write bool, names ...string) (*LowerBounds, error) {
	result := &LowerBounds{Providers: []LowerBound{}}
	answers := byFolder{}
	search := bounds.Question.Oldest
	if options.Check {
		search = bounds.Question.CheckFloor
	}
	answer := func(a asked) (bounds.Move, error) {
		b, err := search(a.Question, ctx, a.judge)
		if err != nil {
			return bounds.Move{}, err
		}
		source := a.Provider.Short().String()
		answers[source] = append(answers[source], b.Version)
		result.Providers = append(result.Providers, LowerBound{
			Environments: a.environments(),
			Folder:       a.folder,
			Name:         a.Name,
			Source:       source,
			Declared:     a.Declared().String(),
			Oldest:       b.Version.String(),
			Holds:        b.Holds,
			Available:    b.Available,
			Trials:       trials(b),
		})
		if write {
			warnOfHiddenFloor(a)
		}
		return a.Floor(b, options.Lower), nil
	}
	q := inquiry{options: options, names: names, write: write, answer: answer}
	if resolve.Select(names...).Matches(resolve.EngineCandidate) {
		q.engines = &engineAnswers{mustRun: write || options.Check, answerOf: map[*bounds.EngineFloor]int{}}
	}
	found, err := q.run(ctx)
	if err != nil && len(found.failed) == 0 {
		return nil, err
	}
	result.Failed = found.failed
	if q.engines != nil {
		result.Engines = q.engines.all
	}
	for i := range result.Providers {
		b := &result.Providers[i]
		if write && err == nil {
			b.Written = found.written[i].Constraint
			b.WrittenAt = found.written[i].Where
		}
		if !options.Check && err == nil {
			b.Together = answers.together(b.Source, slices.MaxFunc)
		}
	}
	return result, err
}

func warnOfHiddenFloor(a asked) {
	for _, s := range a.stacks {
		for _, pin := range s.Decision.Providers {
			if pin.Provider == a.Provider && !pin.FollowsDeclaration {
				const message = "the output will not show the new lower bound of %s, because its version is decided by %s"
				a.log.Report(diag.Warningf("", message, a.Name, pin.Rule).WithFix(`use "policy": "constraint" under pinning`))
			}
		}
	}
}
