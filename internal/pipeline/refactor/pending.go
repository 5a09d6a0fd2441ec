package refactor

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// Pending is what synth has seen change in each module, until refactor records it. The next output would hide it.
type Pending map[string]Findings

// pendingFile is a private one in the output folder. Losing it costs only the suggestions.
const pendingFile = "moves.json"

// LoadPending reads what earlier runs have kept.
func LoadPending(records outdir.Records) Pending {
	p := Pending{}
	if file, _ := owned.PendingMoves.Decode(pendingFile, records.Read(pendingFile), &p); !file.Fits || p == nil {
		return Pending{}
	}
	return p
}

// Keep adds what is found now to what was found before, and warns of it. It must come before the output is replaced.
func (p Pending) Keep(records outdir.Records, warn func(*diag.Diagnostic)) error {
	maps.DeleteFunc(p, func(_ string, f Findings) bool { return len(f.Moves)+len(f.Ambiguous)+len(f.Rekeyed) == 0 })
	if len(p) == 0 {
		return nil
	}
	all := LoadPending(records)
	for _, stack := range slices.Sorted(maps.Keys(p)) {
		f := p[stack]
		all[stack] = Findings{
			Moves:     union(all[stack].Moves, f.Moves),
			Ambiguous: union(all[stack].Ambiguous, f.Ambiguous),
			Rekeyed:   union(all[stack].Rekeyed, f.Rekeyed),
		}
		lines := f.Lines()
		for _, a := range f.Rekeyed {
			lines = append(lines, a.AsRekeyed())
		}
		warn(diag.Warningf("stack "+stack, "addresses have changed in this module, so its callers would destroy what they hold").
			WithDetail(strings.Join(lines, "\n")).WithFix("run `tfsynth refactor` before you publish it"))
	}
	data, err := json.Marshal(all)
	if err != nil {
		return err
	}
	return records.Write(pendingFile, data)
}

// union leaves out what is found a second time, because a run was cut short before it had replaced the output.
func union[T Move | Ambiguity](known, found []T) []T {
	isKnown := map[string]bool{}
	for _, item := range known {
		isKnown[fmt.Sprintf("%#v", item)] = true
	}
	for _, item := range found {
		if !isKnown[fmt.Sprintf("%#v", item)] {
			known = append(known, item)
		}
	}
	return known
}

// Open returns what is still to be recorded for a module as it is now. Those of the given moves that fit it come first.
func (p Pending) Open(stack string, doc *jsondoc.Node, given []Move) (f Findings) {
	declared := DeclaredIn(doc)
	left := endsOf(doc, "from", grammar.Moved, grammar.Removed)
	reached := endsOf(doc, "to", grammar.Moved)
	add := func(m Move) {
		m.Stack = stack
		left[addr.TopOf(m.From)] = true
		reached[addr.TopOf(m.To)] = true
		f.Moves = append(f.Moves, m)
	}
	for _, m := range given {
		if declared[addr.TopOf(m.To)] != nil && (declared[m.From] == nil || addr.TopOf(m.To) == m.From) {
			add(m)
		}
	}
	isDealtWith := func(from string) bool { return left[addr.TopOf(from)] || declared[addr.TopOf(from)] != nil }
	for _, m := range p[stack].Moves {
		if !isDealtWith(m.From) {
			add(m)
		}
	}
	for _, a := range p[stack].Ambiguous {
		a.From = slices.DeleteFunc(slices.Clone(a.From), isDealtWith)
		a.To = slices.DeleteFunc(slices.Clone(a.To), func(to string) bool { return reached[to] || declared[to] == nil })
		if len(a.From) == 1 && len(a.To) == 1 {
			add(Move{From: a.From[0], To: a.To[0]})
		} else if len(a.From) > 0 && len(a.To) > 0 {
			f.Ambiguous = append(f.Ambiguous, a)
		}
	}
	for _, a := range p[stack].Rekeyed {
		if len(a.From) == 0 {
			continue // the file was edited
		}
		top := addr.TopOf(a.From[0])
		if !left[top] && declared[top] != nil && len(without(a.To, keysAsWritten(top, declared[top]))) == 0 {
			f.Rekeyed = append(f.Rekeyed, a)
		}
	}
	return f
}
