package pinning

import (
	"fmt"
	"slices"
	"strings"
)

// Policy says how tightly to pin.
type Policy string

const (
	// PolicyConstraint writes the declared constraint as typed.
	PolicyConstraint Policy = "constraint"
	// PolicyFloor raises the declared lower bound to the resolved version.
	PolicyFloor Policy = "floor"
	// PolicyExact writes the resolved version alone.
	PolicyExact Policy = "exact"
)

// ParsePolicy reads a policy's name, in any letter case.
func ParsePolicy(name string) (Policy, error) {
	switch p := Policy(strings.ToLower(strings.TrimSpace(name))); p {
	case PolicyConstraint, PolicyFloor, PolicyExact:
		return p, nil
	}
	return "", fmt.Errorf("unknown policy %q: choose constraint, floor or exact", name)
}

// Write returns the text for a version argument, or "" to leave the argument out.
// The declared constraint must allow the resolved version. Module mode writes no upper bound.
func Write(policy Policy, declared Constraint, resolved Version, moduleMode bool) string {
	floor := term{op: ">=", version: resolved.withoutBuild()}
	switch {
	case moduleMode && policy == PolicyConstraint && !resolved.IsPrerelease():
		return declared.WithoutCeiling()
	case moduleMode:
		return declared.between(floor, term{})
	case resolved.IsPrerelease():
		return resolved.text
	case policy == PolicyConstraint:
		return declared.String()
	case policy == PolicyFloor && declared.Exact().IsZero():
		_, ceiling := declared.bounds()
		return declared.between(floor, ceiling)
	}
	return resolved.text
}

// WithoutCeiling returns the lower bound and the exclusions of c, or "" if it has neither.
func (c Constraint) WithoutCeiling() string {
	low, _ := c.bounds()
	return c.between(low, term{})
}

// WithFloor returns c with its lower bound moved, up or down, to v. The other terms stay as typed,
// and the ceiling that a "~>" or "=" term implied is spelled out.
func (c Constraint) WithFloor(v Version) string {
	texts := []string{">= " + v.withoutBuild().text}
	for _, t := range c.terms {
		switch t.op {
		case "<", "<=", "!=":
			texts = append(texts, t.text)
		case "=":
			texts = append(texts, "<= "+t.version.text)
		case "~>":
			if limit := t.pessimisticLimit(c.dialect); !limit.IsZero() {
				texts = append(texts, "< "+limit.text)
			}
		}
	}
	return strings.Join(texts, ", ")
}

// WithCeiling returns c with its upper bound moved, up or down, to just below v. The other terms stay as typed, and the floor
// that a "~>" or "=" term implied is spelled out. A constraint that has no ceiling, or has that one, stays as it is.
func (c Constraint) WithCeiling(v Version) string {
	_, high := c.bounds()
	if high.version.IsZero() || high.op == "<" && high.version.Compare(v) == 0 {
		return c.String()
	}
	var texts []string
	for _, t := range c.terms {
		switch t.op {
		case ">", ">=", "!=":
			texts = append(texts, t.text)
		case "=", "~>":
			texts = append(texts, ">= "+strings.TrimLeft(t.text, "=~> "))
		}
	}
	return strings.Join(append(texts, "< "+v.withoutBuild().text), ", ")
}

// between spells a range with those exclusions of c that fall inside it, in ascending order.
func (c Constraint) between(low, high term) string {
	var terms []term
	for _, t := range c.terms {
		inside := t.version.Compare(low.version) >= 0 && (high.version.IsZero() || t.version.Compare(high.version) <= 0)
		if t.op == "!=" && inside {
			terms = append(terms, t)
		}
	}
	slices.SortStableFunc(terms, func(a, b term) int { return a.version.Compare(b.version) })
	var texts []string
	for _, t := range slices.Concat([]term{low}, terms, []term{high}) {
		if !t.version.IsZero() {
			texts = append(texts, t.op+" "+t.version.text)
		}
	}
	return strings.Join(slices.Compact(texts), ", ")
}
