package deploy

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/grammar"
	"github.com/tfsynth/tfsynth/internal/protocol"
	"github.com/tfsynth/tfsynth/internal/state"
	"github.com/tfsynth/tfsynth/internal/tfconfig"
	"github.com/tfsynth/tfsynth/internal/variables"
)

// read is a terraform_remote_state of a stack, or of a module that it calls.
type read struct {
	state.Read
	name    string
	outputs func() []string
	// own says that it stands in the stack itself.
	own bool
}

// link finds what each stack depends on, and sorts the chosen ones by that. To what the manifest says it adds
// the states that are read, as they are with this run's workspace, variables and partial configuration.
func (r *run) link() {
	byName, places := map[string]*target{}, map[string]state.Place{}
	for _, t := range r.all {
		byName[t.name], places[t.name] = t, t.place
		t.reads, t.perhaps, t.localReads = map[*target][]func() []string{}, map[*target]bool{}, map[string]*target{}
	}
	for _, t := range r.all {
		for _, name := range r.Out.Manifest.Stacks[t.name].Dependencies {
			if producer := byName[name]; producer != nil && !producer.module && !t.module {
				t.dependOn(producer)
			}
		}
	}
	index, unknown := state.NewIndex(places), map[*target][]read{}
	for _, t := range r.all {
		for _, read := range r.readsOf(t) {
			local := localProducer(read, t, index, byName)
			if local != nil {
				t.localReads[read.name] = local
			}
			if producer := cmp.Or(local, producerOf(read, t, index, byName)); producer != nil {
				t.readFrom(producer, read)
			} else {
				unknown[t] = append(unknown[t], read)
			}
		}
	}
	// These come last, so that a guess never keeps out what is known.
	for _, t := range r.all {
		for _, read := range unknown[t] {
			r.linkUnknown(t, read)
		}
	}
	r.chosen = nil
	for _, name := range state.Order(names(r.all), func(name string) []string { return names(byName[name].producers) }) {
		if byName[name].chosen {
			r.chosen = append(r.chosen, byName[name])
		}
	}
}

func (r *run) readsOf(t *target) (reads []read) {
	modules := slices.Concat([]*tfconfig.Module{t.config}, t.children)
	for _, installed := range t.data.Modules(t.folder) {
		dir := installed.Dir
		downloaded := fsutil.Contains(string(t.data), dir)
		if downloaded && tfconfig.Mention(tfconfig.Files(dir, "", r.Engine.Tofu), grammar.RemoteState) {
			modules = append(modules, r.moduleIn(dir))
		}
	}
	for _, m := range modules {
		scope, outputs := t.scope, sync.OnceValue(m.OutputsRead)
		if m != t.config && len(m.RemoteStates) > 0 {
			scope = variables.Set{}.Scope(&tfconfig.Module{Locals: m.Locals}, t.folder, t.workspace) // its variables are its caller's to give
		}
		for _, name := range slices.Sorted(maps.Keys(m.RemoteStates)) {
			reads = append(reads, read{state.ReadOf(scope.Resolve(m.RemoteStates[name]), t.site), name, func() []string { return outputs()[name] }, m == t.config})
		}
	}
	return reads
}

func producerOf(read read, reader *target, index *state.Index, byName map[string]*target) *target {
	if producer, generated := strings.CutPrefix(read.name, protocol.RemoteStatePrefix); generated && byName[producer] != nil {
		return byName[producer]
	}
	for _, candidate := range index.Reached(read.Read, reader.name) {
		if byName[candidate].location().Same(read.Location()) {
			return byName[candidate]
		}
	}
	return nil
}

// readFrom is false if the producer depends on t. Stacks may read each other's last state.
func (t *target) readFrom(producer *target, read read) bool {
	if producer.needs(t, map[*target]bool{}) {
		return false
	}
	t.dependOn(producer)
	t.reads[producer] = append(t.reads[producer], read.outputs)
	return true
}

// linkUnknown has a stack depend on every other that a read may mean, where that cannot be worked out.
func (r *run) linkUnknown(t *target, read read) {
	for _, other := range r.all {
		if other == t || other.module || !other.location().MayBe(read.Location()) {
			continue
		}
		known := slices.Contains(t.certainProducers(), other)
		if !t.readFrom(other, read) || known {
			continue
		}
		t.perhaps[other] = true
		if other.chosen && t.chosen && r.action != Output && r.action != list {
			r.Log.Report(diag.Notef("stack "+t.name, "which state data.terraform_remote_state.%s reads cannot be told before it is planned, "+
				"so it counts as a reader of every stack that it may mean", read.name))
		}
	}
}

func (t *target) certainProducers() []*target {
	return slices.DeleteFunc(slices.Clone(t.producers), func(producer *target) bool { return t.perhaps[producer] })
}

// outputsRead lists the outputs of a producer that t refers to.
func (t *target) outputsRead(producer *target) (names []string) {
	for _, outputs := range t.reads[producer] {
		names = append(names, outputs()...)
	}
	return names
}

func (t *target) dependOn(producer *target) {
	if !slices.Contains(t.producers, producer) {
		t.producers, producer.consumers = append(t.producers, producer), append(producer.consumers, t)
	}
}

// needs reports whether t is other, or depends on it.
func (t *target) needs(other *target, seen map[*target]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	return t == other || slices.ContainsFunc(t.producers, func(producer *target) bool { return producer.needs(other, seen) })
}

// readState reads a stack's state, and fails if that has vanished.
func (r *run) readState(ctx context.Context, t *target) (state.Snapshot, error) {
	snapshot, err := r.pullState(ctx, t)
	if err == nil {
		err = r.sightings.note(t, snapshot)
	}
	return snapshot, diag.Locate("stack "+t.name, err)
}

func (r *run) pullState(ctx context.Context, t *target) (state.Snapshot, error) {
	if t.chosen {
		// Its workspace is about to be used anyway, and a list of workspaces may leave out what we have no right to list.
		return r.ownStore(t).Pull(ctx, t.workspace)
	}
	r.outsideTurns.Lock()
	defer r.outsideTurns.Unlock()
	err := r.openSession(ctx, t)
	if err == nil {
		_, err = r.examine(ctx, t)
	}
	if err != nil {
		return state.Snapshot{}, diag.Locate("stack "+t.name, err)
	}
	snapshot, err := state.Look(ctx, r.ownStore(t), t.workspace)
	for _, d := range diag.Flatten(err) {
		err = diag.Errorf("stack "+t.name, "its state cannot be read: %s", d.Message).WithDetail(d.Detail).
			WithFix("run `tfsynth plan %s` with its own settings first, or pass --ignore-missing-stack-dependencies", t.name)
	}
	return snapshot, cmp.Or(ctx.Err(), err)
}

// checkNeighbours refuses to apply on top of a stack that is not there, or to destroy one that another still needs.
func (r *run) checkNeighbours() error {
	if r.IgnoreMissing {
		return nil
	}
	var errs []error
	check := func(neighbours []*target, wantEmpty bool, refusal func(other *target) error) {
		for _, other := range neighbours {
			if other.chosen {
				continue
			}
			if snapshot, err := other.snapshot(); err != nil {
				errs = append(errs, err)
			} else if snapshot.Empty() != wantEmpty {
				errs = append(errs, refusal(other))
			}
		}
	}
	for _, other := range r.all {
		if r.action == Destroy && other.unreadable != nil {
			errs = append(errs, other.unreadable, diag.Errorf("", "stack %s cannot be read, so it may still need what would be destroyed", other.name).
				WithFix("mend it, or pass --ignore-missing-stack-dependencies"))
		}
	}
	orIgnore := "%s both, or pass --ignore-missing-stack-dependencies"
	if r.isNarrowed() {
		orIgnore = "to %s this part all the same, pass --ignore-missing-stack-dependencies"
	}
	for _, t := range r.chosen {
		switch r.action {
		case Apply:
			check(t.certainProducers(), false, func(other *target) error {
				return diag.Errorf("", "stack %s depends on stack %s, which is not applied yet", t.name, other.name).WithFix(orIgnore, r.action)
			})
		case Destroy:
			check(t.consumers, true, func(other *target) error {
				if other.perhaps[t] {
					return diag.Errorf("", "stack %s may still be needed by stack %s, which reads a state that cannot be told apart from its own", t.name, other.name).
						WithFix(orIgnore, r.action)
				}
				return diag.Errorf("", "stack %s is still needed by stack %s", t.name, other.name).WithFix(orIgnore, r.action)
			})
		}
	}
	return errors.Join(errs...)
}
