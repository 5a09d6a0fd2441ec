package backend

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

const probeFile = "tfsynth-backend.tf.json"

// probe initialises a folder that has nothing of the stack's but a backend, and what opening that takes.
// It is as deep in the output folder as the stack's, so that relative paths lead to the same files.
func (f Folder) probe(ctx context.Context, backend state.Backend, place state.Place) (engine.Session, error) {
	co := f.backends.co
	dir, err := co.Records().TemporaryFolder()
	if err != nil {
		return engine.Session{}, err
	}
	session, err := co.Engine.Session(ctx, dir)
	if err != nil {
		return session, err
	}
	if err := f.fillProbe(dir, backend); err != nil {
		return session, err
	}
	session.DataDir = engine.Data(filepath.Join(co.Engine.Scratch, filepath.Base(dir)))
	if co.Engine.Tofu {
		session.Variables = f.Session.Variables
	}
	if !place.Holds(state.Default) {
		session.Workspace = f.Session.Workspace
	}
	// These are about the stack's own lock, and its variables have come in another way.
	_, arguments := f.backends.request.Init.Arguments.Take("lockfile")
	_, arguments = arguments.TakeVariables()
	co.Log.Announce("Looking at %s", place.In(f.Workspace))
	err = session.Init(ctx, noPartial, arguments)
	if failure, ok := errors.AsType[*engine.Failure](err); ok {
		failure.Output = strings.ReplaceAll(failure.Output, probeFile, "the backend's settings")
	}
	return session, err
}

func (f Folder) fillProbe(dir string, backend state.Backend) (err error) {
	co := f.backends.co
	config := jsondoc.NewObject()
	if backend.Type == state.Cloud {
		config.Ensure("terraform").Add(state.Cloud, f.ForEngine(backend))
	} else {
		config.Ensure("terraform", "backend").Add(backend.Type, f.ForEngine(backend))
	}
	// Init also installs the providers that the state has resources of.
	seeds := co.Engine.WithRememberedHashes(co.Records().Seeds(f.Name, co.Locks.Shared))
	files := map[string][]byte{probeFile: config.Canonical(), lock.ProviderFile: seeds.Render()}
	if co.Engine.Tofu {
		for _, file := range f.Config.Files {
			if files[filepath.Base(file.Path)], err = summary.StaticPart(file); err != nil {
				return err
			}
		}
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	// The backend may read one, such as a certificate.
	return fsutil.LinkEntries(f.Folder, dir, func(name string) bool { return !summary.IsConfiguration(name) && !stack.IsEngines(name) })
}
