package guard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// Review is what a stack's plan does not say, though it may be why it destroys something.
type Review struct {
	Found refactor.Findings
	// Crossings go from this stack to another.
	Crossings []refactor.Crossing
	// Suspects is what a narrowed plan spares while it may make a second of it.
	Suspects []string
	// Refusal says why a move that the user has given cannot be made.
	Refusal error

	// endangered is protected, and seems to have moved.
	endangered []string
}

// MayLeaveBehind reports whether a stack's plan may destroy something without replacing it, and so has to be read.
// That takes an instance in the state which is undeclared, or which a key or a module decides on.
func (f Facts) MayLeaveBehind(s *target.Stack) bool {
	if f.Request.Destroying {
		return false
	}
	snapshot, err := f.StateOf(s.Name)
	if err != nil {
		return true
	}
	hasOverrides := slices.ContainsFunc(s.Config.Files, config.File.IsOverride)
	blocks := sync.OnceValue(func() map[string]*jsondoc.Node { return refactor.DeclaredIn(s.Document()) })
	return slices.ContainsFunc(snapshot.Instances(), func(held state.Instance) bool {
		block := blocks()[grammar.AddressOf(grammar.Resource, held.Type, held.Name)]
		return held.Module != "" || hasOverrides || !surelyHas(block, held.Key)
	})
}

// surelyHas reports whether a resource's block has the instance with a key, whatever any value is.
func surelyHas(block *jsondoc.Node, key string) bool {
	if !block.Is(jsondoc.Object) || block.Get("for_each") != nil || block.Get("lifecycle", "enabled") != nil {
		return false
	}
	if block.Get("count") == nil {
		return key == ""
	}
	count, _ := strconv.Atoi(block.Get("count").Text)
	index, err := strconv.Atoi(strings.Trim(key, "[]"))
	return err == nil && index < count
}

// Review looks through a plan for moves. Given are those that the user has named.
func (f Facts) Review(s *target.Stack, planned plan.Planned, given []refactor.Move) (r Review) {
	isPartial := planned.Failed || f.Request.IsNarrowed()
	if planned.Shown == nil || f.Request.Destroying || f.Request.RefreshOnly && !planned.Failed {
		return r
	}
	if !isPartial && len(planned.Effect.Deleted()) == 0 {
		return r
	}
	snapshot, _ := f.StateOf(s.Name) // without it, no provider configuration is known to differ
	p := refactor.Plan{Plan: planned.Shown, Stack: s.Name, State: snapshot, Document: s.Document, Partial: isPartial}
	r.Found, r.Refusal = refactor.InPlan(p, given)
	if planned.Failed {
		// What was planned before an error, as when an instance with prevent_destroy has another key, is too little to match by.
		isGuess := func(found refactor.Move) bool {
			return !slices.ContainsFunc(given, func(m refactor.Move) bool { return m.From == found.From && m.To == found.To })
		}
		r.Found = refactor.Findings{Moves: slices.DeleteFunc(r.Found.Moves, isGuess), Rekeyed: r.Found.Rekeyed}
		return r
	}
	protection := refactor.NewProtection(s.History.Protected)
	r.endangered = r.Found.Endangered(protection, s.History.Suspects)
	r.Suspects = r.Found.Suspects(protection)
	r.Crossings = crossingsOf(r.Found, s, f.neighbours())
	return r
}

// Notices puts a review into words, with what arrives from other stacks.
func (f Facts) Notices(s *target.Stack, r Review, arriving []refactor.Crossing) (lines []string) {
	const mostRekeyed = 10
	inStack := func(format string, args ...any) {
		lines = append(lines, fmt.Sprintf("In stack %s, %s.", s.Name, fmt.Sprintf(format, args...)))
	}
	for _, line := range r.Found.Lines() {
		inStack("%s; %s to keep it", line, refactorFix)
	}
	for _, a := range r.Found.Rekeyed[:min(len(r.Found.Rekeyed), mostRekeyed)] {
		inStack("%s", a.AsRekeyed())
	}
	for _, address := range r.Suspects {
		inStack("%s is left out, though it may have moved; %s before a second is made", address, refactorFix)
	}
	for _, c := range slices.Concat(r.Crossings, arriving) {
		if c.Doubt != "" {
			lines = append(lines, c.String()+".")
			continue
		}
		lines = append(lines, fmt.Sprintf("%s; %s to see how to keep it.", c, refactorFix))
	}
	if unexplained := f.Unexplained(s, r); unexplained != nil {
		inStack("%s; %s", unexplained.Message, unexplained.Fix)
	}
	return lines
}

// Unexplained tells why apply will refuse a plan in which no move was found, and is nil if it will not.
func (f Facts) Unexplained(s *target.Stack, r Review) *diag.Diagnostic {
	if len(r.endangered) == 0 || len(r.Found.Lines()) > 0 {
		return nil
	}
	const message = "%s may have become another of its type, and one of the two is protected, so apply will not destroy it"
	return diag.Warningf(s.Where(), message, strings.Join(r.endangered, ", ")).
		WithFix("%s with --move OLD=NEW if it has moved, or else `%s`", refactorFix, f.destroyCommand(s, "ADDRESS"))
}
