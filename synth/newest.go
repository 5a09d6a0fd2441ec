package synth

import (
	"context"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/bounds"
)

// UpperBounds is what Newest proved.
type UpperBounds struct {
	Providers []UpperBound `json:"providers"`
	// Failed is as in [LowerBounds].
	Failed []string `json:"failed,omitempty"`
}

// UpperBound is the result for one provider. Fields that a [LowerBound] has too mean the same.
type UpperBound struct {
	Name     string `json:"name"`
	Source   string `json:"source"`
	Declared string `json:"declared"`
	// Newest is the newest release that accepts the stacks. Under Options.Check it is the newest that is
	// admitted and could be tried, and Holds says whether it accepts them.
	Newest string `json:"newest"`
	Holds  bool   `json:"holds"`
	// Available counts the releases that came into question.
	Available int     `json:"available"`
	Trials    []Trial `json:"trials"`
	// Ceilings are the constraints that exclude Newest.
	Ceilings []Constraint `json:"ceilings"`
	// Refusing is the first release that refuses, if any does, and Breaks all that it refuses.
	Refusing string    `json:"refusing,omitempty"`
	Breaks   []Finding `json:"breaks"`
	// Deprecated lists what Newest deprecates, and then what Refusing adds to that.
	Deprecated   []Finding `json:"deprecated"`
	Written      string    `json:"written,omitempty"`
	WrittenAt    string    `json:"writtenAt,omitempty"`
	Environments []string  `json:"environments,omitempty"`
	// Folder is empty for a project. Together is set where several folders use the provider: the oldest of their answers.
	Folder   string `json:"folder,omitempty"`
	Together string `json:"together,omitempty"`
}

// Finding is something in use that a release refuses or deprecates.
type Finding struct {
	Version string `json:"version"`
	Where   string `json:"where"`
	// Message goes on from the version: "has no resource google_cloudiot_registry".
	Message string `json:"message"`
}

// Newest is the mirror of [Oldest], and looks past every ceiling. With Options.Check it tries only the newest release that the
// constraints admit. With write it moves a declared ceiling to just below the first release that refuses, or else to the
// next major version, and adds none. It writes neither output nor locks.
func Newest(ctx context.Context, options Options, write bool, names ...string) (*UpperBounds, error) {
	result := &UpperBounds{Providers: []UpperBound{}}
	answers := byFolder{}
	search := bounds.Question.Newest
	if options.Check {
		search = bounds.Question.CheckCeiling
	}
	answer := func(a asked) (bounds.Move, error) {
		u, err := search(a.Question, ctx, a.judge)
		if err != nil {
			return bounds.Move{}, err
		}
		b := upperBound(a, u)
		answers[b.Source] = append(answers[b.Source], u.Version)
		result.Providers = append(result.Providers, b)
		if len(u.Ahead) > 0 {
			const message = "%s %s was not tried with %s, which uses a newer release"
			ahead := diag.Warningf("", message, a.Name, u.Version, strings.Join(u.Ahead, ", "))
			if write && a.Declared().HasCeiling() {
				return bounds.Move{}, diag.Errorf("", "%s, so no one ceiling fits; nothing was written", ahead.Message).
					WithFix("name the other providers")
			}
			a.log.Report(ahead)
		}
		return bounds.Move{Question: a.Question, To: u.Limit(), IsCeiling: true}, nil
	}
	found, err := inquiry{options: options, names: names, write: write, answer: answer}.run(ctx)
	if err != nil && len(found.failed) == 0 {
		return nil, err
	}
	result.Failed = found.failed
	for i := range result.Providers {
		b := &result.Providers[i]
		if write && err == nil {
			b.Written = found.written[i].Constraint
			b.WrittenAt = found.written[i].Where
		}
		if !options.Check && err == nil {
			b.Together = answers.together(b.Source, slices.MinFunc)
		}
	}
	return result, err
}

func upperBound(a asked, u bounds.Upper) UpperBound {
	b := UpperBound{
		Environments: a.environments(),
		Folder:       a.folder,
		Name:         a.Name,
		Source:       a.Provider.Short().String(),
		Declared:     a.Declared().String(),
		Newest:       u.Version.String(),
		Holds:        u.Holds,
		Available:    u.Available,
		Trials:       trials(u.Bound),
		Refusing:     u.Refusing.Version.String(),
		Ceilings:     []Constraint{},
		Breaks:       []Finding{},
		Deprecated:   []Finding{},
	}
	for _, t := range u.Ceilings {
		b.Ceilings = append(b.Ceilings, constraintOf(t))
	}
	deprecated := u.Deprecated()
	for _, c := range deprecated {
		b.Deprecated = append(b.Deprecated, Finding{Version: b.Newest, Where: c.Where, Message: c.Message})
	}
	for _, c := range u.Refusing.Complaints {
		f := Finding{Version: b.Refusing, Where: c.Where, Message: c.Message}
		if !c.Deprecated {
			b.Breaks = append(b.Breaks, f)
		} else if !slices.Contains(deprecated, c) {
			b.Deprecated = append(b.Deprecated, f)
		}
	}
	return b
}
