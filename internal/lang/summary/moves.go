package summary

import (
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/config"
)

// Moves is what a module's moved and removed blocks say, of its own resources and module calls as wholes.
type Moves struct {
	next                   map[string]string
	left, reached, removed map[string]bool
}

func movesIn(blocks []*config.Block) Moves {
	moves := Moves{next: map[string]string{}, left: map[string]bool{}, reached: map[string]bool{}, removed: map[string]bool{}}
	end := func(b *config.Block, argument string) string {
		names := config.NamesIn(b.Get(argument))
		return strings.Join(names[:min(len(names), 2)], ".")
	}
	for _, b := range config.OfType(blocks, grammar.Moved, grammar.Removed) {
		from := end(b, "from")
		moves.left[from] = true
		if b.Type == grammar.Removed {
			moves.removed[from] = true
		} else if to := end(b, "to"); to != from {
			moves.next[from] = to
			moves.reached[to] = true
		}
	}
	return moves
}

// Reach reports whether something else has moved to an address.
func (m Moves) Reach(address string) bool { return m.reached[address] }

// Leave reports whether something has moved away from an address, or is removed from it.
func (m Moves) Leave(address string) bool { return m.left[address] }

// AfterMoves returns an address once the resource or the module call that it belongs to has moved.
func (m *Module) AfterMoves(address string) string {
	for range m.Moves.next { // which ends a cycle
		top := addr.TopOf(address)
		if m.AccountsFor(top) || m.Moves.next[top] == "" {
			break
		}
		address = m.Moves.next[top] + address[len(top):]
	}
	return address
}

// AccountsFor reports whether m declares a resource or a module call, or has a removed block for it.
func (m *Module) AccountsFor(address string) bool {
	return m.Declares(address) || m.Moves.removed[address]
}
