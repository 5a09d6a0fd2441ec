// Package refactor finds what was renamed or moved, keeps that in a file that is committed, and turns the file into moved blocks.
// It never touches a state.
package refactor

import (
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
)

// Move is a resource, an instance or a module call that has another address now.
type Move struct {
	Stack string `json:"stack"`
	From  string `json:"from"`
	To    string `json:"to"`
	// Edited names the arguments that have changed as well.
	Edited []string `json:"edited,omitempty"`
}

// homeOf returns the instance of a module that a resource or a call is in, or "".
func homeOf(address string) string { return addr.ResourceAt(address).Home().String() }

// resourceOf leaves out an instance's own key.
func resourceOf(address string) string {
	if !strings.HasSuffix(address, "]") {
		return address
	}
	return addr.ResourceAt(address).Whole().String()
}

// ParseMove reads OLD=NEW, which are addresses or the names of stacks. A key may hold an equals sign too.
func ParseMove(text string) (Move, error) {
	from, to, _ := strings.Cut(text, "=")
	_, badFrom := addr.ParseResource(from)
	_, badTo := addr.ParseResource(to)
	if badFrom != nil && badTo != nil && protocol.BadStackName(from)+protocol.BadStackName(to) == "" {
		return Move{From: from, To: to}, nil
	}
	var err error = diag.Errorf("", "%q is not of the form OLD=NEW", text)
	for i, c := range text {
		if c == '=' {
			var m Move
			if m, err = checked(Move{From: text[:i], To: text[i+1:]}); err == nil {
				return m, nil
			}
		}
	}
	return Move{}, err
}

// checked respells a move's addresses, and refuses one that no engine would carry out.
func checked(m Move) (Move, error) {
	from, err := addr.ParseResource(m.From)
	if err != nil {
		return m, err
	}
	to, err := addr.ParseResource(m.To)
	switch {
	case err != nil:
		return m, err
	case slices.Equal(from, to):
		return m, diag.Errorf("", "%s cannot move to itself", from)
	case from.IsCall() != to.IsCall():
		return m, diag.Errorf("", "%s cannot become %s, since only one is a module call", from, to)
	}
	m.From = from.String()
	m.To = to.String()
	return m, nil
}

// CheckGiven refuses a move that a stack with some declared addresses could never carry out.
func CheckGiven(moves []Move, declared []string) error {
	for _, m := range moves {
		if slices.Contains(declared, m.From) && slices.Contains(declared, addr.TopOf(m.To)) && addr.TopOf(m.To) != m.From {
			return diag.Errorf("", "%s cannot move while the stack declares it", m.From).
				WithFix("give the new one another name, or add it once every environment has applied the move")
		}
	}
	return nil
}

// DeclaredIn returns, by address, the bodies of a document's resources, its module calls and its blocks of some further kinds.
func DeclaredIn(doc *jsondoc.Node, further ...string) map[string]*jsondoc.Node {
	bodies := map[string]*jsondoc.Node{}
	stack.EachBlock(doc, func(keys []string, body *jsondoc.Node) {
		if kind := keys[0]; kind == grammar.Resource || kind == grammar.Module || slices.Contains(further, kind) {
			bodies[grammar.AddressOf(kind, keys[1:]...)] = body
		}
	})
	return bodies
}

// endsOf returns the top-level addresses at one end, "from" or "to", of a document's blocks of some kinds.
func endsOf(doc *jsondoc.Node, end string, kinds ...string) map[string]bool {
	ends := map[string]bool{}
	for _, kind := range kinds {
		for _, block := range doc.Get(kind).List() {
			ends[addr.TopOf(block.Get(end).Str())] = true
		}
	}
	return ends
}
