package deploy

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/grammar"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lock"
	"github.com/tfsynth/tfsynth/internal/secret"
	"github.com/tfsynth/tfsynth/internal/stack"
	"github.com/tfsynth/tfsynth/internal/state"
	"github.com/tfsynth/tfsynth/internal/tfconfig"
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
func (r *run) storeAt(t *target, backend state.Backend, place state.Place) *store {
	if place.Type == state.Local {
		backend = place.Backend(r.Project.Dir)
	}
	locking := append(r.initArguments.ForLock(), r.lockArguments()...)
	return &store{project: r.Project.Dir, place: place, locking: locking, open: func(ctx context.Context) (engine.Session, error) {
		return r.probe(ctx, t, backend, place)
	}}
}

// ownStore reaches a stack's present place, through its own folder if that is ready.
func (r *run) ownStore(t *target) *store {
	s := r.storeAt(t, t.settings(), t.place)
	if t.initialised || r.isWarm(t) {
		s.session = &t.session
	}
	return s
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

// probe initialises a folder that has nothing of a stack's but a backend, and what opening that takes.
// It is as deep in the output folder as the stack's, so that relative paths lead to the same files.
func (r *run) probe(ctx context.Context, t *target, backend state.Backend, place state.Place) (engine.Session, error) {
	dir, err := r.records.TemporaryFolder()
	if err != nil {
		return engine.Session{}, err
	}
	session, err := r.Engine.Session(ctx, dir)
	if err = cmp.Or(err, r.fillProbe(dir, t, backend)); err != nil {
		return session, err
	}
	session.DataDir = engine.Data(filepath.Join(r.Engine.Scratch, filepath.Base(dir)))
	if r.Engine.Tofu {
		session.Variables = t.session.Variables
	}
	if !place.Holds(state.Default) {
		session.Workspace = t.session.Workspace
	}
	// These are about the stack's own lock, and its variables have come in another way.
	_, arguments := r.initArguments.Take("lockfile")
	_, arguments = arguments.TakeVariables()
	r.Log.Announce("Looking at %s", place.In(t.workspace))
	err = session.Init(ctx, secret.File{}, arguments)
	if failure, ok := errors.AsType[*engine.Failure](err); ok {
		failure.Output = strings.ReplaceAll(failure.Output, probeFile, "the backend's settings")
	}
	return session, err
}

const probeFile = "tfsynth-backend.tf.json"

func (r *run) fillProbe(dir string, t *target, backend state.Backend) error {
	config := jsondoc.NewObject()
	if backend.Type == state.Cloud {
		config.Ensure("terraform").Add(state.Cloud, r.forEngine(backend))
	} else {
		config.Ensure("terraform", "backend").Add(backend.Type, r.forEngine(backend))
	}
	// Init also installs the providers that the state has resources of.
	seeds := r.Engine.WithRememberedHashes(r.records.Seeds(t.name, r.Locks.Shared))
	files := map[string][]byte{probeFile: config.Canonical(), lock.ProviderFile: seeds.Render()}
	var errs []error
	for _, file := range t.config.Files {
		if r.Engine.Tofu {
			static, err := tfconfig.StaticPart(file)
			files[filepath.Base(file.Path)], errs = static, append(errs, err)
		}
	}
	for name, content := range files {
		errs = append(errs, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	entries, _ := os.ReadDir(t.folder)
	for _, entry := range entries {
		if name := entry.Name(); !tfconfig.IsConfiguration(name) && !stack.IsEngines(name) {
			_ = os.Symlink(filepath.Join(t.folder, name), filepath.Join(dir, name)) // such as a certificate; init says if it is missed
		}
	}
	return errors.Join(errs...)
}

// forEngine returns a backend's settings so that this engine reads them as they are meant.
func (r *run) forEngine(b state.Backend) *jsondoc.Node {
	settings := b.With(nil).Config
	if b.Literal && r.Engine.Tofu {
		settings.EachString(func(n *jsondoc.Node) { n.Text = grammar.Escape(n.Text) })
	}
	return settings
}
