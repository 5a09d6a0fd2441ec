package backend

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// store is a state.Store that reads local files itself, and asks the engine for all else.
type store struct {
	project string
	place   state.Place
	open    func(context.Context) (engine.Session, error)
	session *engine.Session
	// locking is what the user has said of taking locks.
	locking engine.Arguments
}

// storeAt reaches a place without touching the stack's own folder.
func (f Folder) storeAt(backend state.Backend, place state.Place) state.Store {
	return f.newStore(backend, place)
}

// ownStore reaches the stack's present place, through its own folder if that is ready.
func (f Folder) ownStore() state.Store {
	s := f.newStore(f.Settings(), f.Place)
	if f.IsInitialised || f.isWarm() {
		s.session = &f.Session
	}
	return s
}

func (f Folder) newStore(backend state.Backend, place state.Place) *store {
	if place.Type == state.Local {
		backend = place.Backend(f.Around.Project)
	}
	r := f.backends.request
	return &store{
		project: f.Around.Project,
		place:   place,
		open:    func(ctx context.Context) (engine.Session, error) { return f.probe(ctx, backend, place) },
		locking: append(r.Init.Arguments.ForLock(), r.LockArguments(place)...),
	}
}

func (s *store) Place() state.Place { return s.place }

func (s *store) in(ctx context.Context, workspace string) (engine.Session, error) {
	if s.session == nil {
		session, err := s.open(ctx)
		if err != nil {
			return session, err
		}
		s.session = &session
	}
	session := *s.session
	if s.place.Holds(state.Named) && workspace != "" {
		session.Workspace = workspace
	}
	return session, nil
}

func (s *store) Workspaces(ctx context.Context, group state.Group) ([]string, error) {
	if s.place.Type == state.Local || group == state.Default {
		return s.place.LocalWorkspaces(s.project, group)
	}
	session, err := s.in(ctx, "")
	if err != nil {
		return nil, err
	}
	all, err := session.Workspaces(ctx)
	if err == nil && s.place.Holds(state.Default) && !slices.Contains(all, state.DefaultWorkspace) {
		err = errors.New("the engine's list of workspaces cannot be read")
	}
	return slices.DeleteFunc(all, func(name string) bool { return name == state.DefaultWorkspace }), err
}

func (s *store) Pull(ctx context.Context, workspace string) (state.Snapshot, error) {
	if file := s.place.In(workspace).File(); file != "" {
		if snapshot, err := state.ReadFile(fsutil.Abs(s.project, file)); !errors.Is(err, state.ErrUnreadable) {
			return snapshot, err
		}
	}
	session, err := s.in(ctx, workspace)
	if err != nil {
		return state.Snapshot{}, err
	}
	data, err := session.Pull(ctx)
	if err == nil && data == nil && s.place.Type == state.Local {
		err = state.ErrUnreadable // the file is there, whatever the engine makes of it
	}
	if err != nil {
		return state.Snapshot{}, err
	}
	return state.ParseSnapshot(data)
}

func (s *store) Push(ctx context.Context, workspace string, snapshot state.Snapshot) error {
	session, err := s.in(ctx, workspace)
	if err != nil {
		return err
	}
	return session.Push(ctx, snapshot.Data, s.locking)
}

func (s *store) Lock(ctx context.Context, workspace string) (unlock func() error, err error) {
	session, err := s.in(ctx, workspace)
	if err != nil {
		return nil, err
	}
	unlock, err = session.Lock(ctx, s.locking)
	if err == nil && s.place.Type == state.Local && runtime.GOOS == "windows" {
		return func() error { return nil }, unlock() // there it would keep us from reading the file
	}
	return unlock, err
}
