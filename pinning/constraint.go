package pinning

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/apparentlymart/go-versions/versions/constraints"
	goversion "github.com/hashicorp/go-version"
)

// Dialect is one of the engines' sets of rules for constraints.
type Dialect int

const (
	// Provider is the dialect of required_providers, in both engines.
	Provider Dialect = iota
	// Module is the dialect of a module call's version in Terraform, and of required_version.
	Module
	// TofuModule is Module, except that a prerelease may be named with a "v" prefix.
	TofuModule
)

// Constraint is a set of versions. The zero value admits every version that is not a prerelease.
type Constraint struct {
	dialect Dialect
	parts   []string // as typed, one for each constraint that And joined
	terms   []term
	spec    constraints.IntersectionSpec // providers only
	checks  goversion.Constraints
}

// term is one comparison. The libraries that check constraints do not expose theirs.
type term struct {
	text     string
	op       string
	version  Version
	segments int
}

// Parse reads a constraint, refusing whatever the engines refuse.
func Parse(dialect Dialect, text string) (Constraint, error) {
	if len(text) > maxLength {
		return Constraint{}, fmt.Errorf("a version constraint is longer than the limit of %d bytes", maxLength)
	}
	c := Constraint{dialect: dialect, parts: []string{strings.TrimSpace(text)}}
	var err error
	// go-version goes first: go-versions alone accepts too much, and panics on an oversized number.
	c.checks, err = goversion.NewConstraint(text)
	if err == nil {
		c.terms, err = parseTerms(text)
	}
	if err == nil && dialect == Provider {
		c.spec, err = constraints.ParseRubyStyleMulti(text)
	}
	if err != nil {
		return Constraint{}, fmt.Errorf("%q is not a valid version constraint: %s", text, advice(text))
	}
	return c, nil
}

func parseTerms(text string) ([]term, error) {
	var terms []term
	for piece := range strings.SplitSeq(text, ",") {
		piece = strings.TrimSpace(piece)
		operand := strings.TrimLeft(piece, "=!<>~")
		t := term{text: piece, op: cmp.Or(strings.TrimSuffix(piece, operand), "=")}
		operand = strings.TrimSpace(operand)
		digits := strings.TrimPrefix(operand, "v")
		digits = digits[:len(digits)-len(strings.TrimLeft(digits, "0123456789."))]
		t.segments = strings.Count(digits, ".") + 1
		var err error
		if t.version, err = ParseVersion(operand); err != nil {
			return nil, err
		}
		terms = append(terms, t)
	}
	return terms, nil
}

func advice(text string) string {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return "it is empty; leave it out to allow any version"
	case strings.HasPrefix(text, "^"):
		return `Terraform has no "^"; write "~> 1.2" to allow 1.2 and any later 1.x`
	case strings.Contains(text, "||"):
		return `Terraform has no "||"; write one range, and exclude versions with "!="`
	case strings.ContainsAny(text, "*xX"):
		return `Terraform has no wildcards; write "~> 1.2.0" for any 1.2.x`
	case strings.HasPrefix(strings.TrimLeft(text, "=!<>~ "), "v"):
		return `leave out the "v"`
	}
	return `write terms such as ">= 1.2.0, < 2.0.0" or "~> 1.2", with commas between them and at most one space after an operator`
}

// String returns the constraint as it was typed, and "" for the zero value.
func (c Constraint) String() string { return strings.Join(c.parts, ", ") }

// IsZero reports whether c has no terms.
func (c Constraint) IsZero() bool { return len(c.terms) == 0 }

// And returns the constraint that holds where both do. They must be of one dialect.
func (c Constraint) And(other Constraint) Constraint {
	if c.IsZero() {
		return other
	}
	fresh := slices.DeleteFunc(slices.Clone(other.parts), func(part string) bool { return slices.Contains(c.parts, part) })
	if len(fresh) == 0 {
		return c
	}
	return Constraint{
		dialect: c.dialect,
		parts:   slices.Concat(c.parts, fresh),
		terms:   slices.Concat(c.terms, other.terms),
		spec:    slices.Concat(c.spec, other.spec),
		checks:  slices.Concat(c.checks, other.checks),
	}
}

// Allows reports whether the engine could select v.
func (c Constraint) Allows(v Version) bool {
	switch {
	case v.IsZero():
		return false
	case c.IsZero():
		return !v.IsPrerelease()
	case c.dialect == Provider:
		parsed, err := versions.ParseVersion(v.text)
		return err == nil && versions.MeetingConstraints(c.spec).Has(parsed)
	}
	return c.checks.Check(v.parsed()) && (!v.IsPrerelease() || c.namesModulePrerelease())
}

// namesModulePrerelease holds for the few spellings by which the engines take a module's prerelease.
func (c Constraint) namesModulePrerelease() bool {
	if len(c.terms) != 1 || c.terms[0].op != "=" {
		return false
	}
	name := strings.TrimPrefix(c.terms[0].text, "=")
	if c.dialect == TofuModule {
		name = strings.TrimPrefix(name, "v")
	}
	return name[0] >= '0' && name[0] <= '9'
}

// Select returns the highest of the published versions that c allows, or no version.
func (c Constraint) Select(published []Version) Version {
	var best Version
	for _, v := range published {
		if v.Compare(best) > 0 && c.Allows(v) {
			best = v
		}
	}
	return best
}

// Exact returns the version that an "=" term or a bare term names, or no version.
func (c Constraint) Exact() Version {
	for _, t := range c.terms {
		if t.op == "=" {
			return t.version
		}
	}
	return Version{}
}

// MentionsPrerelease reports whether any term holds a prerelease.
func (c Constraint) MentionsPrerelease() bool {
	return slices.ContainsFunc(c.terms, func(t term) bool { return t.version.IsPrerelease() })
}

// Satisfiable reports whether some version, published or not, could meet c.
func (c Constraint) Satisfiable() bool {
	if exact := c.Exact(); !exact.IsZero() {
		return c.Allows(exact)
	}
	low, high := c.bounds()
	if low.version.IsZero() || high.version.IsZero() {
		return true
	}
	order := low.version.Compare(high.version)
	return order < 0 || order == 0 && c.Allows(low.version)
}

// HasCeiling reports whether c refuses every version above some number.
func (c Constraint) HasCeiling() bool {
	_, high := c.bounds()
	return !high.version.IsZero()
}

// Floor returns the version that the tightest lower bound of c names, whether it is allowed itself or not, or no version.
func (c Constraint) Floor() Version {
	low, _ := c.bounds()
	return low.version
}

// bounds returns the tightest lower and upper terms, with no version where there is none.
func (c Constraint) bounds() (low, high term) {
	raise := func(op string, v Version) {
		if order := v.Compare(low.version); order > 0 || order == 0 && op == ">" {
			low = term{op: op, version: v.withoutBuild()}
		}
	}
	lower := func(op string, v Version) {
		if order := v.Compare(high.version); !v.IsZero() && (high.version.IsZero() || order < 0 || order == 0 && op == "<") {
			high = term{op: op, version: v.withoutBuild()}
		}
	}
	for _, t := range c.terms {
		switch t.op {
		case ">", ">=":
			raise(t.op, t.version)
		case "<", "<=":
			lower(t.op, t.version)
		case "=":
			raise(">=", t.version)
			lower("<=", t.version)
		case "~>":
			raise(">=", t.version)
			lower("<", t.pessimisticLimit(c.dialect))
		}
	}
	return low, high
}

// pessimisticLimit is the first version above a "~>" term, or no version if it has no limit.
func (t term) pessimisticLimit(dialect Dialect) Version {
	if t.segments == 1 && dialect != Provider {
		return Version{}
	}
	numbers := t.version.parsed().Segments64()
	bumped := max(t.segments-2, 0)
	if numbers[bumped] == math.MaxInt64 {
		return Version{}
	}
	numbers[bumped]++
	clear(numbers[bumped+1:])
	texts := make([]string, max(3, bumped+1))
	for i := range texts {
		texts[i] = strconv.FormatInt(numbers[i], 10)
	}
	return Version{strings.Join(texts, ".")}
}
