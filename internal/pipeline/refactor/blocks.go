package refactor

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/crossing"
	"github.com/tfsynth/tfsynth/internal/pipeline/draft"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
)

// Apply is the stage that gives each stack its moved blocks, keeps a renamed one on its state, and keeps readers working.
func (r *Record) Apply(drafts []draft.Draft, projectDir string) ([]draft.Draft, error) {
	if len(r.lines) == 0 {
		return drafts, nil
	}
	drafts = slices.Clone(drafts)
	live := map[string]bool{}
	formerOutputs := map[string][]string{}
	for _, d := range drafts {
		live[d.Name] = true
	}
	var errs []error
	for i, d := range drafts {
		histories, err := r.histories(d, live)
		errs = append(errs, err)
		if len(histories) > 0 {
			drafts[i].Stack = withMovedBlocks(d.Stack, histories)
			maps.Copy(formerOutputs, crossingOutputs(d.Stack, histories))
		}
	}
	for i, d := range drafts {
		drafts[i].Stack = readingEither(d.Stack, formerOutputs)
	}
	for i := range drafts {
		r.keepState(drafts, i, projectDir)
	}
	return drafts, errors.Join(errs...)
}

// histories returns, for each address that something has moved to, the earlier ones from the first on.
func (r *Record) histories(d draft.Draft, live map[string]bool) (map[string][]string, error) {
	next, where := map[string]string{}, map[string]string{}
	for _, name := range r.names(d.Name) {
		for from, to := range r.moves[name] {
			if name == d.Name || !live[name] {
				next[from] = to
				where[from] = diag.At(FileName, int(r.lines[moveKey(name, from)]))
			}
		}
	}
	if len(next) == 0 {
		return nil, nil
	}
	bodies := DeclaredIn(d.Doc)
	ownMoves := endsOf(d.Doc, "from", grammar.Moved, grammar.Removed)
	declared := func(address string) bool { return bodies[address] != nil || d.User.Declares(address) }
	// An address whose instances only got other keys has not been taken again.
	isTaken := func(address string) bool { return declared(address) && addr.TopOf(next[address]) != address }
	histories := map[string][]string{}
	steps := map[string]int{}
	var errs []error
	for _, from := range slices.Sorted(maps.Keys(next)) {
		last := next[from]
		for ; next[last] != "" && !isTaken(last) && steps[from] <= len(next); last = next[last] {
			steps[from]++
		}
		switch {
		case ownMoves[from] || last == from || steps[from] > len(next):
		case !isTaken(from):
			histories[last] = append(histories[last], from)
		case declared(last):
			const message = "%s has moved to %s, but stack %s declares it again, which no engine allows"
			errs = append(errs, diag.Errorf(where[from], message, from, last, d.Name).
				WithFix("remove this line once every environment has applied the move, or give the new one another name"))
		}
	}
	for _, earlier := range histories {
		slices.SortStableFunc(earlier, func(a, b string) int { return steps[b] - steps[a] })
	}
	return histories, errors.Join(errs...)
}

// withMovedBlocks makes one chain of each history, since the engines let only one block lead to an address.
func withMovedBlocks(s *stack.Stack, histories map[string][]string) *stack.Stack {
	blocks := slices.Clone(s.Doc.Get(grammar.Moved).List())
	ownSource := map[string]string{}
	for _, block := range blocks {
		ownSource[block.Get("to").Str()] = block.Get("from").Str()
	}
	for _, last := range slices.Sorted(maps.Keys(histories)) {
		end := last
		for range ownSource {
			if ownSource[end] == "" {
				break
			}
			end = ownSource[end]
		}
		chain := append(slices.Clone(histories[last]), end)
		for i, from := range histories[last] {
			blocks = append(blocks, movedBlock(from, chain[i+1]))
		}
	}
	s = s.Editable()
	s.Doc.Set(grammar.Moved, jsondoc.NewArray(blocks...))
	return s
}

func movedBlock(from, to string) *jsondoc.Node {
	return jsondoc.NewObject().Add("from", jsondoc.NewString(from)).Add("to", jsondoc.NewString(to))
}

// A value that crosses stacks goes through an output that is named after its address. Until the producer is applied,
// its state has only the old name.

// crossingOutputs returns, for each reference by which others read the stack, those that they have used before.
func crossingOutputs(s *stack.Stack, histories map[string][]string) map[string][]string {
	former := map[string][]string{}
	outputs := "data." + grammar.RemoteState + "." + crossing.SourceOf(s.Name) + ".outputs."
	for name, output := range s.Doc.Get(grammar.Output).Members() {
		value, isCrossing := strings.CutPrefix(name, protocol.OutputPrefix)
		if !isCrossing {
			continue
		}
		for _, address := range referencesIn(output) {
			for _, old := range slices.Backward(histories[address]) {
				if earlier := strings.ReplaceAll(value, protocol.NameCharacters(address), protocol.NameCharacters(old)); earlier != value {
					former[outputs+name] = append(former[outputs+name], outputs+protocol.OutputPrefix+earlier)
				}
			}
		}
	}
	return former
}

func readingEither(s *stack.Stack, former map[string][]string) *stack.Stack {
	if len(former) == 0 || s.Doc.Get(grammar.Data, grammar.RemoteState) == nil {
		return s
	}
	s = s.Editable(s.Doc.Keys()...)
	s.Doc.EachString(func(n *jsondoc.Node) {
		if !grammar.HasTemplate(n.Text) || !strings.Contains(n.Text, protocol.OutputPrefix) {
			return
		}
		n.Text = crossing.Reference.ReplaceAllStringFunc(n.Text, func(reference string) string {
			if former[reference] == nil {
				return reference
			}
			return "try(" + reference + ", " + strings.Join(former[reference], ", ") + ")"
		})
	})
	return s
}
