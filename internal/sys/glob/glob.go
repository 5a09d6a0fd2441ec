// Package glob matches stack names against the patterns that users write.
package glob

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// unsupported finds the ranges and the groups that CDKTF's patterns also have. Taken as text after a "!", they would match everything.
var unsupported = regexp.MustCompile(`\{[^}]*\.\.|\(`)

// Match reports whether name is pattern itself, or fits its *, ?, [a-z] and {a,b}. A "!" in front asks for the opposite.
func Match(pattern, name string) bool {
	positive, negated := strings.CutPrefix(pattern, "!")
	if positive == name || pattern == name {
		return pattern == name
	}
	if !doublestar.ValidatePattern(positive) || negated && (positive == "" || unsupported.MatchString(positive)) {
		return false
	}
	return doublestar.MatchUnvalidated(positive, name) != negated
}

// IsPattern reports whether text may mean other names than itself.
func IsPattern(text string) bool {
	return strings.ContainsAny(text, "*?[{") || strings.HasPrefix(text, "!")
}

// Filter returns the names that match, in their order. A pattern that is one of them means only that.
func Filter(pattern string, names []string) []string {
	if slices.Contains(names, pattern) {
		return []string{pattern}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !Match(pattern, name) })
}
