package deploy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/grammar"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/protocol"
	"github.com/tfsynth/tfsynth/internal/refactor"
	"github.com/tfsynth/tfsynth/internal/state"
	"github.com/tfsynth/tfsynth/internal/tfconfig"
)

// declaredAddresses lists the addresses of a stack's resources and module calls.
func (t *target) declaredAddresses() (addresses []string) {
	for address := range t.config.Resources {
		if strings.Count(address, ".") == 1 {
			addresses = append(addresses, address)
		}
	}
	for name := range t.config.Calls {
		addresses = append(addresses, grammar.Module+"."+name)
	}
	slices.Sort(addresses)
	return addresses
}

// installed returns the configuration of each module call that passes a filter, by its address without keys. The stack must be initialised.
func (r *run) installed(t *target, wanted func(engine.Module) bool) map[string]*tfconfig.Module {
	modules := map[string]*tfconfig.Module{}
	for _, module := range t.data.Modules(t.folder) {
		if t.config.Declares(refactor.TopOf(module.Address)) && wanted(module) {
			modules[module.Address] = r.moduleIn(module.Dir)
		}
	}
	return modules
}

// protected lists what has prevent_destroy, and what had it when it was last declared.
func (r *run) protected(t *target) []string {
	all := slices.Concat(t.config.Protected, r.stillGone(t, r.trails[t.name].Protected))
	mayProtect := func(m engine.Module) bool {
		return tfconfig.Mention(tfconfig.Files(m.Dir, "", r.Engine.Tofu), "prevent_destroy")
	}
	for call, config := range r.installed(t, mayProtect) {
		for _, address := range config.Protected {
			all = append(all, call+"."+address)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// stillGone returns those of some resources that a stack neither declares, nor accounts for in a moved or removed block.
func (r *run) stillGone(t *target, resources []string) []string {
	if len(resources) == 0 {
		return nil
	}
	configs := r.installed(t, func(m engine.Module) bool {
		return slices.ContainsFunc(resources, func(address string) bool { return refactor.Within(address, m.Address) })
	})
	configs[""] = t.config
	undeclared := slices.DeleteFunc(slices.Clone(resources), func(address string) bool {
		names := strings.Split(address, ".")
		own := max(0, len(names)-2)
		config := configs[strings.Join(names[:own], ".")]
		return config != nil && config.Resources[strings.Join(names[own:], ".")]
	})
	if len(undeclared) == 0 {
		return nil
	}
	return refactor.Unaccounted(undeclared, r.Out.Document(t.name))
}

// moveInOtherInstances adds, for as long as the run lasts, the moves that only this environment's state calls for.
func (r *run) moveInOtherInstances(t *target) error {
	if !r.moved.MovesInsideModules(t.name) {
		return nil
	}
	snapshot, err := t.snapshot()
	if err != nil {
		return err
	}
	modules := r.installed(t, func(engine.Module) bool { return true })
	if blocks := r.moved.ForOtherInstances(t.name, r.Out.Document(t.name), modules, snapshot); blocks != nil {
		return r.records.WriteTemporary(t.name, protocol.MovesFile, blocks.Canonical())
	}
	return nil
}

func (r *run) neighboursOf(t *target) (neighbours []refactor.Neighbour) {
	for _, other := range r.all {
		if other == t || other.module || other.initErr != nil {
			continue
		}
		neighbours = append(neighbours, refactor.Neighbour{
			Name: other.name, Declared: other.declaredAddresses(),
			Document: sync.OnceValue(func() *jsondoc.Node { return r.Out.Document(other.name) }),
			State: func() (state.Snapshot, bool) {
				snapshot, err := other.snapshot()
				return snapshot, err == nil
			},
		})
	}
	return neighbours
}

func (r *run) lookThrough(t *target, plan []byte, partial bool) {
	snapshot, _ := t.snapshot() // without it, no provider configuration is known to differ
	document := func() *jsondoc.Node { return r.Out.Document(t.name) }
	p := refactor.Plan{Stack: t.name, JSON: plan, State: snapshot, Document: document, Partial: partial}
	t.found, t.refusal = refactor.InPlan(p, r.given)
}

// findMoves looks through a plan that destroys something, or leaves something out.
func (r *run) findMoves(t *target, plan []byte) {
	r.lookThrough(t, plan, r.isNarrowed())
	trail := r.trails[t.name]
	protection := refactor.NewProtection(trail.Protected)
	t.endangered = t.found.Endangered(protection, trail.Suspects)
	t.suspects = t.found.Suspects(protection)
	t.crossings = t.found.Crossings(r.neighboursOf(t))
}

// lookThroughFailed reads what the engine has planned before an error, as when an instance with prevent_destroy has another key.
// That is too little to match by, so of the moves only the given ones count.
func (r *run) lookThroughFailed(ctx context.Context, t *target, p planned) (shown []byte) {
	if p.saved == "" || r.Destroying {
		return nil
	}
	shown, err := t.session.ShowPlan(ctx, p.saved)
	if err != nil {
		return nil
	}
	r.lookThrough(t, shown, true)
	given := slices.DeleteFunc(t.found.Moves, func(found refactor.Move) bool {
		return !slices.ContainsFunc(r.given, func(m refactor.Move) bool { return m.From == found.From && m.To == found.To })
	})
	t.found = refactor.Findings{Moves: given, Rekeyed: t.found.Rekeyed}
	return shown
}

const refactorFix = "run `tfsynth refactor`"

// notices are what a stack's plan does not say, though it may be why it destroys something.
func (t *target) notices() (lines []string) {
	const mostRekeyed = 10
	for _, line := range t.found.Lines() {
		lines = append(lines, fmt.Sprintf("In stack %s, %s; %s to keep it.", t.name, line, refactorFix))
	}
	for _, a := range t.found.Rekeyed[:min(len(t.found.Rekeyed), mostRekeyed)] {
		lines = append(lines, fmt.Sprintf("In stack %s, %s.", t.name, a.AsRekeyed()))
	}
	for _, address := range t.suspects {
		lines = append(lines, fmt.Sprintf("In stack %s, %s is left out, though it may have moved; %s before a second is made.",
			t.name, address, refactorFix))
	}
	for _, c := range slices.Concat(t.crossings, t.arriving) {
		lines = append(lines, fmt.Sprintf("%s has probably moved from stack %s to stack %s; %s to see how to keep it.", c.From, c.FromStack, c.ToStack, refactorFix))
	}
	if unexplained := t.unexplained(); unexplained != nil {
		lines = append(lines, fmt.Sprintf("In stack %s, %s; %s.", t.name, unexplained.Message, unexplained.Fix))
	}
	return lines
}

// unexplained tells why apply will refuse a plan in which no move was found, and is nil if it will not.
func (t *target) unexplained() *diag.Diagnostic {
	if len(t.endangered) == 0 || len(t.found.Lines()) > 0 {
		return nil
	}
	const message = "%s may have become another of its type, and one of the two is protected, so apply will not destroy it"
	return diag.Warningf("stack "+t.name, message, strings.Join(t.endangered, ", ")).
		WithFix("%s with --move OLD=NEW if it has moved, or else `%s`", refactorFix, t.destroyCommand("ADDRESS"))
}

func (r *run) protectedError(t *target, addresses []string) error {
	why := "which seems to have become a resource that has prevent_destroy"
	if slices.ContainsFunc(addresses, refactor.NewProtection(r.trails[t.name].Protected).Covers) {
		why = "which prevent_destroy has protected, and it looks like a move"
	}
	return diag.Errorf("", "this would destroy %s, %s", strings.Join(addresses, ", "), why).
		WithFix("%s, with --move OLD=NEW if it does not find it; if a second has been made already, destroy that one first; "+
			"to destroy this one on purpose, run `%s`", refactorFix, t.destroyCommand("ADDRESS"))
}

// destroyCommand destroys something that a stack no longer declares, and that its readers therefore cannot need.
func (t *target) destroyCommand(address string) string {
	command := "tfsynth destroy " + t.name + " --target " + address
	if len(t.consumers) > 0 {
		command += " --ignore-missing-stack-dependencies"
	}
	return command
}
