package resolve

import (
	"context"
	"sync"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/registry"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// Listed is an engine that selects releases from their list, and so installs none whose hashes are known.
type Listed struct {
	*engine.Engine
	Registry func() (Registry, error)
	// Entry returns a release with its hashes.
	Entry func(context.Context, *engine.Engine, engine.Release) (lock.Entry, error)
}

// Select leaves it to the engine to explain a constraint that nothing meets.
func (l Listed) Select(ctx context.Context, constraints map[addr.Provider]string, locked lock.Entries) (lock.Entries, error) {
	selected := lock.Entries{}
	for p, text := range constraints {
		c, _ := pinning.Parse(pinning.Provider, text) // none gives the zero value
		available, _ := Available(ctx, l.Registry, p)
		v := c.Select(available)
		if v.IsZero() {
			return l.Engine.Select(ctx, constraints, locked)
		}
		entry, err := l.Entry(ctx, l.Engine, engine.Release{Provider: p, Version: v})
		if err != nil {
			return l.Engine.Select(ctx, constraints, locked)
		}
		selected[p] = entry
	}
	return selected, nil
}

// Step is silent, since Select may start no init.
func (Listed) Step(string, ...any) (done func()) { return func() {} }

// Available lists a provider's releases that have a package for this platform.
func Available(ctx context.Context, open func() (Registry, error), p addr.Provider) (versions []pinning.Version, err error) {
	client, err := open()
	if err != nil {
		return nil, err
	}
	releases, err := client.ProviderVersions(ctx, p, engine.Platform)
	for _, r := range releases {
		if r.Here {
			versions = append(versions, r.Version)
		}
	}
	return versions, err
}

// RegistryOf reads an engine's settings for the registries once they are needed. Whoever shares it sees the same releases.
func RegistryOf(e *engine.Engine) func() (Registry, error) {
	return sync.OnceValues(func() (Registry, error) {
		config, err := e.Config()
		if err != nil {
			return nil, err
		}
		return registry.New(config), nil
	})
}
