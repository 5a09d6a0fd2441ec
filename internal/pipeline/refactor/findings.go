package refactor

import (
	"fmt"
	"slices"
	"strings"
)

// Ambiguity is some addresses that are gone and some that are new, which fit each other equally.
type Ambiguity struct {
	Stack string   `json:"stack"`
	From  []string `json:"from"`
	To    []string `json:"to"`
}

func (a Ambiguity) String() string {
	return fmt.Sprintf("%s may have become %s", some(a.From), some(a.To))
}

// AsRekeyed describes one of Findings.Rekeyed.
func (a Ambiguity) AsRekeyed() string {
	return fmt.Sprintf("keys have changed, so %s; if so, say which with `tfsynth refactor --move OLD=NEW`", a)
}

func some(addresses []string) string {
	const most = 8
	if len(addresses) > most {
		return fmt.Sprintf("%s or one of %d more", strings.Join(addresses[:most], ", "), len(addresses)-most)
	}
	return strings.Join(addresses, " or ")
}

// Findings are the moves within one stack.
type Findings struct {
	Moves     []Move      `json:"moves"`
	Ambiguous []Ambiguity `json:"ambiguous"`
	// Rekeyed are instances that go while others of the same resource or module call come.
	Rekeyed []Ambiguity `json:"rekeyed"`

	// old and fresh fit nothing in the stack.
	old, fresh []*unit
	leftOut    leftOut
	// kept returns a resource that the plan keeps, or nil.
	kept func(address string) *unit
}

func (f *Findings) add(o outcome) {
	for _, pair := range o.pairs {
		f.Moves = append(f.Moves, moveOf(pair.old, pair.fresh))
	}
	for _, rivals := range o.ambiguous {
		a := Ambiguity{Stack: rivals.old[0].stack, From: addressesOf(rivals.old), To: addressesOf(rivals.fresh)}
		f.Ambiguous = append(f.Ambiguous, a)
	}
	f.old = append(f.old, o.old...)
	f.fresh = append(f.fresh, o.fresh...)
}

// Lines says what was found in a few lines.
func (f Findings) Lines() (lines []string) {
	const most = 10
	for _, m := range f.Moves {
		lines = append(lines, m.From+" has probably become "+m.To)
	}
	for _, a := range f.Ambiguous {
		lines = append(lines, a.String())
	}
	if len(lines) > most {
		return append(lines[:most], fmt.Sprintf("%d more have probably moved", len(lines)-most))
	}
	return lines
}

func addressesOf(units []*unit) (addresses []string) {
	for _, u := range units {
		addresses = append(addresses, u.address)
	}
	slices.Sort(addresses)
	return addresses
}
