package backend

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/dev/targettest"
	"github.com/tfsynth/tfsynth/internal/project/inventory"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// bucket has each default workspace by its key, after the profile that opens it if there is one.
type bucket struct {
	stack  *target.Stack
	states map[string]state.Snapshot
}

func (b bucket) ownStore() state.Store { return b.storeAt(b.stack.Settings(), b.stack.Place) }

func (b bucket) storeAt(backend state.Backend, place state.Place) state.Store {
	held, exists := b.states[backend.Config.Get("profile").Str()+place.Settings["key"]]
	return readOnly{place: place, held: held, isDenied: !exists}
}

// readOnly panics if a decision writes or locks.
type readOnly struct {
	state.Store
	place    state.Place
	held     state.Snapshot
	isDenied bool
}

func (s readOnly) Place() state.Place { return s.place }

func (s readOnly) Workspaces(_ context.Context, group state.Group) ([]string, error) {
	if group == state.Named {
		return nil, nil
	}
	return []string{state.DefaultWorkspace}, nil
}

func (s readOnly) Pull(context.Context, string) (state.Snapshot, error) {
	if s.isDenied {
		return state.Snapshot{}, errors.New("access denied")
	}
	return s.held, nil
}

func TestDecide(t *testing.T) {
	type states = map[string]state.Snapshot
	var empty state.Snapshot
	ours := targettest.State("1", "a.b")
	theirs := targettest.State("2", "a.c")
	oldPlace := targettest.S3("old").Place(state.Surroundings{})
	left := func(e *evidence) {
		o := state.EarlierPlace{Place: oldPlace, Group: state.Default}
		e.earlier = []earlier{{EarlierPlace: o, occupied: []state.Location{oldPlace.In(state.DefaultWorkspace)}}}
	}
	mayHaveLeft := func(e *evidence) {
		left(e)
		e.earlier[0].Doubtful = true
	}
	leftToAnother := func(e *evidence) {
		left(e)
		e.earlier[0].owner = targettest.Stacks("old")[0]
		e.earlier[0].owner.History.Places = state.AllAt(oldPlace)
	}
	othersLeft := func(e *evidence) {
		elsewhere := targettest.S3("web").With(jsondoc.FromValid([]byte(`{"workspace_key_prefix": "x"}`)))
		e.earlier = []earlier{{EarlierPlace: state.EarlierPlace{Place: elsewhere.Place(state.Surroundings{}), Group: state.Named}}}
	}
	otherProfile := func(e *evidence) {
		e.stack.LastInit.Backend = targettest.S3("web").With(jsondoc.FromValid([]byte(`{"profile": "admin:"}`)))
	}
	otherProfileSeenEmpty := func(e *evidence) {
		otherProfile(e)
		e.wasSeenEmpty = true
	}
	listed := func(e *evidence) {
		mayHaveLeft(e)
		e.listed = []inventory.Entry{{Place: oldPlace, Workspace: state.DefaultWorkspace, Lineage: "1"}}
		e.listedPlaces = e.earlier
		e.earlier = nil
	}
	declared := func(e *evidence) {
		listed(e)
		e.listed[0].Lineage = ""
	}
	listedAndDeclaring := func(e *evidence) {
		listed(e)
		e.stack.Config.Resources["a.c"] = true
	}
	nothing := func(*evidence) {}
	byFlag := func(e *evidence) { e.startsAnew = true }

	for name, c := range map[string]struct {
		change func(*evidence)
		course request.Course
		states states
		want   string
	}{
		"nothing has changed":         {nothing, request.Stop, nil, "copies 0, notes 0"},
		"a change stops the run":      {left, request.Stop, nil, "its backend changed"},
		"also if the new one is used": {left, request.Stop, states{"web": theirs}, "its backend changed"},
		"it is left behind":           {left, request.Reconfigure, nil, "copies 0, notes 1"},
		"it moves":                    {left, request.Migrate, states{"old": ours, "web": empty}, "copies 1, notes 0"},
		"a move is finished":          {left, request.Migrate, states{"old": ours, "web": ours}, "copies 1, notes 0"},
		"there is nothing to move":    {left, request.Migrate, states{"old": empty, "web": empty}, "copies 0, notes 0"},
		"never over another state":    {left, request.Migrate, states{"old": ours, "web": theirs}, "already holds another state"},
		"unreadable is not empty":     {left, request.Migrate, states{"old": ours}, "cannot read the state"},
		"nor is an unreadable source": {left, request.Migrate, states{"web": empty}, "cannot read the state"},
		"never out of another stack":  {leftToAnother, request.Migrate, states{"old": ours, "web": empty}, "is stack old's too"},
		"a doubt, and no state here":  {mayHaveLeft, request.Stop, states{"web": empty}, "its backend changed"},
		"a doubt, and state here":     {mayHaveLeft, request.Stop, states{"web": ours}, "copies 0, notes 0"},
		"only other workspaces":       {othersLeft, request.Stop, nil, "copies 0, notes 0, split"},

		"listed elsewhere":           {listed, request.Stop, states{"web": empty}, "tfsynth.states has the state in"},
		"the list only lags":         {listed, request.Stop, states{"web": ours}, "copies 0, notes 0"},
		"and unreadable is no proof": {listed, request.Stop, nil, "access denied"},
		"a new place on purpose":     {listed, request.Reconfigure, nil, "copies 0, notes 1"},
		"it moves from the list":     {listed, request.Migrate, states{"old": ours, "web": empty}, "copies 1, notes 0"},

		"another's state is no lag":  {listed, request.Stop, states{"web": theirs}, "which holds nothing that it declares"},
		"a copy has another lineage": {listedAndDeclaring, request.Stop, states{"web": theirs}, "copies 0, notes 0"},

		"declared, and never used": {declared, request.Stop, states{"old": empty, "web": empty}, "copies 0, notes 0"},
		"declared, and used by CI": {declared, request.Stop, states{"old": ours, "web": empty}, "its backend changed"},
		"declared, and unreadable": {declared, request.Stop, states{"web": empty}, "its backend changed"},

		"a setting leads elsewhere":  {otherProfile, request.Stop, states{"admin:web": ours, "web": empty}, "changed: profile"},
		"and the state follows":      {otherProfile, request.Migrate, states{"admin:web": ours, "web": empty}, "copies 1, notes 0"},
		"a setting that is harmless": {otherProfile, request.Stop, states{"web": ours}, "copies 0, notes 0"},
		"the old one opens nothing":  {otherProfile, request.Stop, states{"web": empty}, "the old ones open nothing"},
		"but it was seen empty":      {otherProfileSeenEmpty, request.Stop, states{"web": empty}, "copies 0, notes 0"},

		"the flag starts anew":     {byFlag, request.Reconfigure, nil, "copies 0, notes 0, forgets"},
		"init's argument does not": {nothing, request.Reconfigure, nil, "copies 0, notes 0"},
	} {
		s := targettest.Stacks("web")[0]
		e := evidence{stack: s, course: c.course, defaults: func() []earlier { return nil }, stores: bucket{s, c.states}}
		c.change(&e)
		d, err := decide(t.Context(), e)
		got := fmt.Sprintf("copies %d, notes %d", len(d.copies), len(d.notes))
		if d.forgets {
			got += ", forgets"
		}
		if d.places[state.Named].Moved(s.Place) {
			got += ", split"
		}
		if err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, c.want)
		}
	}
}
