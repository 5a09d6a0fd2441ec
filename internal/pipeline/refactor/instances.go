package refactor

import (
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// A rename inside a module is found in one environment, and a root can say it only for an instance of the module at a time.
// Another environment has other instances, which only its state shows.

// installed has the configuration of each module call, by its address without keys.
type installed = map[string]*summary.Module

// innerMove is a move within one instance of a module, with addresses that start there.
type innerMove struct{ module, from, to string }

// splitInner is false for a move that does not stay in an instance of a module.
func splitInner(from, to string) (inner innerMove, ok bool) {
	for _, module := range addr.ResourceAt(from).Modules() {
		restFrom, inFrom := strings.CutPrefix(from, module+".")
		restTo, inTo := strings.CutPrefix(to, module+".")
		if inFrom && inTo {
			inner = innerMove{module: module, from: restFrom, to: restTo}
		}
	}
	return inner, inner.module != ""
}

// MovesInsideModules reports whether a stack has anything on record for ForOtherInstances.
func (r *Record) MovesInsideModules(stack string) bool {
	for from, to := range r.movesOfEveryName(stack) {
		if _, isInner := splitInner(from, to); isInner {
			return true
		}
	}
	return false
}

// ForOtherInstances returns the moved blocks that carry a stack's renames inside modules to every instance that a state has,
// or nil. Doc is the stack as it was synthesized.
func (r *Record) ForOtherInstances(stack string, doc *jsondoc.Node, modules installed, held state.Snapshot) *jsondoc.Node {
	next := map[string]string{}
	reached := map[string]bool{}
	for _, block := range doc.Get(grammar.Moved).List() {
		next[block.Get("from").Str()] = block.Get("to").Str()
		reached[block.Get("to").Str()] = true
	}
	recorded := r.movesOfEveryName(stack)
	renames := map[string][]innerMove{} // by the module's digest, since several calls may share one
	for _, block := range doc.Get(grammar.Moved).List() {
		from := block.Get("from").Str()
		inner, isInner := splitInner(from, block.Get("to").Str())
		module := modules[addr.ConfigOf(afterMoves(inner.module, next))]
		if isInner && recorded[from] != "" && module != nil && !module.Declares(addr.TopOf(inner.from)) {
			renames[module.Digest] = append(renames[module.Digest], inner)
		}
	}
	var blocks []*jsondoc.Node
	for _, instance := range moduleInstances(held, next) {
		module := modules[addr.ConfigOf(instance)]
		if module == nil {
			continue
		}
		for _, inner := range renames[module.Digest] {
			from := instance + "." + inner.from
			to := instance + "." + inner.to
			if next[from] == "" && !reached[to] && next[to] != from {
				next[from] = to
				reached[to] = true
				blocks = append(blocks, movedBlock(from, to))
			}
		}
	}
	if len(blocks) == 0 {
		return nil
	}
	return jsondoc.NewObject().Add(grammar.Moved, jsondoc.NewArray(blocks...))
}

// moduleInstances lists those that a state has anything in, at the addresses that they are about to have.
func moduleInstances(held state.Snapshot, next map[string]string) (all []string) {
	for _, c := range instancesOf(held) {
		all = append(all, c.module)
	}
	var moved []string
	for _, instance := range sorted.Set(all) {
		moved = append(moved, addr.ResourceAt(afterMoves(instance, next)).Modules()...)
	}
	return sorted.Set(moved)
}

// afterMoves follows the moves of a module's instance, of its call, and of the modules around it.
func afterMoves(instance string, next map[string]string) string {
	for range len(next) {
		a := addr.ResourceAt(instance)
		ends := slices.Concat(a.Modules(), a.Calls())
		i := slices.IndexFunc(ends, func(from string) bool { return next[from] != "" && !addr.Within(instance, next[from]) })
		if i < 0 {
			break
		}
		instance = next[ends[i]] + instance[len(ends[i]):]
	}
	return instance
}
