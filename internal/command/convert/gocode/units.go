package gocode

import (
	"math"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// unit is a top-level block, or one local value as a block of its own.
type unit struct {
	block *config.Block
	// from and to are the lines whose comments are its own.
	from, to int
	// word is what its helpers' names start with.
	word    string
	symbols []*symbol
	needs   []*unit

	comment          string
	statements       []statement
	helpers, structs []string
}

// symbol is what other units can refer to. It has a type once it is declared.
type symbol struct {
	name string
	typ  *goType
	unit *unit
	// isUsed says that any code refers to it, and isShared that another function's does.
	isUsed, isShared bool
}

func (s *symbol) code() string { return shared + "." + s.name }

// statement is a call, whose result may be a symbol.
type statement struct {
	result *symbol
	code   string
}

func (u *unit) needsName(name string) bool {
	declares := func(other *unit) bool {
		return slices.ContainsFunc(other.symbols, func(s *symbol) bool { return s.name == name })
	}
	return declares(u) || slices.ContainsFunc(u.needs, declares)
}

func unitsOf(blocks []*config.Block) (units []*unit) {
	for _, b := range blocks {
		for i, own := range config.Apart(b) {
			u := &unit{block: own, from: own.Line}
			if i == 0 && own.File == b.File {
				u.from = b.Line
			}
			units = append(units, u)
		}
	}
	next := map[string]int{}
	for _, u := range slices.Backward(units) {
		u.to = next[u.block.File] - 1
		if u.to < 0 {
			u.to = math.MaxInt
		}
		next[u.block.File] = u.from
	}
	return units
}

// symbolTable is what the units of a program call each other.
type symbolTable struct {
	names             *names
	byAddress, byName map[string]*symbol
}

// name gives each unit its symbols. Variables choose first, since they are used most.
func (table *symbolTable) name(units []*unit) {
	for _, isVariable := range []bool{true, false} {
		for _, u := range units {
			b := u.block
			u.word = choicesFor(b)[0]
			if isVariable == (b.Type == grammar.Variable) && len(b.Labels) > 0 && b.Type != grammar.Output {
				for _, declared := range config.WithScoped(b) {
					s := &symbol{name: table.names.claim(choicesFor(declared)...), unit: u}
					table.byAddress[declared.Address()] = s
					table.byName[s.name] = s
					u.symbols = append(u.symbols, s)
				}
			}
		}
	}
}

// link notes what each unit refers to.
func (table *symbolTable) link(units []*unit) {
	for _, u := range units {
		u.block.EachArgument(func(a *config.Argument) {
			a.Value.References(func(reference grammar.Reference) {
				address := reference.Address()
				if (a.Name == grammar.Provider || a.Name == "providers") && table.byAddress[address] == nil {
					address = grammar.Provider + "." + address
				}
				if s := table.byAddress[address]; s != nil && s.unit != u && !slices.Contains(u.needs, s.unit) {
					u.needs = append(u.needs, s.unit)
				}
			})
		})
	}
}

func inOrder(units []*unit) []*unit {
	return sorted.AfterNeeds(units, func(u *unit) []*unit { return u.needs })
}

// runs orders the units so that the program changes between files as seldom as it can. Each run is of one file.
func runs(units []*unit) (all [][]*unit) {
	left := inOrder(units)
	place := map[*unit]int{}
	for i, u := range left {
		place[u] = i
	}
	done := map[*unit]bool{}
	for len(left) > 0 {
		ready := map[string][]*unit{}
		isReady := map[*unit]bool{}
		waiting := map[string]bool{}
		for _, u := range left {
			isReady[u] = !slices.ContainsFunc(u.needs, func(need *unit) bool {
				return place[need] < place[u] && !done[need] && (!isReady[need] || need.block.File != u.block.File)
			})
			if isReady[u] {
				ready[u.block.File] = append(ready[u.block.File], u)
			} else {
				waiting[u.block.File] = true
			}
		}
		next := left[max(0, slices.IndexFunc(left, func(u *unit) bool { return !waiting[u.block.File] }))]
		run := ready[next.block.File]
		for _, u := range run {
			done[u] = true
		}
		slices.SortStableFunc(run, func(a, b *unit) int { return a.from - b.from })
		all = append(all, inOrder(run))
		left = slices.DeleteFunc(left, func(u *unit) bool { return done[u] })
	}
	return all
}
