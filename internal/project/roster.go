package project

import (
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/sys/glob"
)

// Roster is the stacks of a run. It decides which of them an entry of "include" or "pinning.stacks" is meant for.
type Roster struct {
	Names []string
	// Former has the earlier names of those that were renamed.
	Former map[string][]string
}

// Matches is glob.Match, except that a pattern which fits no present name goes by the earlier ones.
func (r Roster) Matches(pattern, stack string) bool {
	positive, negated := strings.CutPrefix(pattern, "!")
	fits := func(name string) bool { return glob.Match(positive, name) }
	if slices.ContainsFunc(r.Former[stack], fits) && !slices.ContainsFunc(r.Names, fits) {
		return !negated
	}
	return glob.Match(pattern, stack)
}

// MatchesAny reports whether a pattern is meant for some stack.
func (r Roster) MatchesAny(pattern string) bool {
	return slices.ContainsFunc(r.Names, func(stack string) bool { return r.Matches(pattern, stack) })
}

// Entry is a key of "include" or "pinning.stacks".
type Entry struct{ Section, Pattern, Where string }

func (p *Project) entries() (all []Entry) {
	for _, include := range p.Includes {
		all = append(all, Entry{Section: "include", Pattern: include.Stacks, Where: include.StacksWhere})
	}
	for _, layer := range p.Pinning.Stacks {
		all = append(all, Entry{Section: "pinning.stacks", Pattern: layer.Pattern, Where: layer.Where})
	}
	return slices.Compact(all)
}

// Unmatched lists the entries that are meant for no stack.
func (p *Project) Unmatched(r Roster) []Entry {
	return slices.DeleteFunc(p.entries(), func(e Entry) bool { return r.MatchesAny(e.Pattern) })
}

// Dropped lists the entries that a stack would lose along with an old name. One for the new name alone stands in for those of its section.
func (p *Project) Dropped(r Roster, old, present string) []Entry {
	restated := map[string]bool{}
	for _, e := range p.entries() {
		if glob.Match(e.Pattern, present) && !glob.Match(e.Pattern, old) {
			restated[e.Section] = true
		}
	}
	return slices.DeleteFunc(p.entries(), func(e Entry) bool {
		return restated[e.Section] || !glob.Match(e.Pattern, old) || r.Matches(e.Pattern, present)
	})
}
