package synthesis

import (
	"context"
	"sync"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/registry"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// releases is what one run has learned of them. Its passes then install each at most once, and none sees one that is published meanwhile.
type releases struct {
	// answers has a function for each question, which asks only once.
	answers sync.Map
}

func (r *releases) purpose() purpose {
	return purpose{
		registry: func(e *engine.Engine) func() (resolve.Registry, error) {
			open := resolve.RegistryOf(e)
			return func() (resolve.Registry, error) {
				client, err := open()
				return rememberingRegistry{client: client, releases: r}, err
			}
		},
		installer: func(in input) resolve.Engine {
			return resolve.Listed{Engine: in.engine, Registry: in.registry, Entry: r.entriesBeside(in.locks.State)}
		},
	}
}

func askOnce[T any](r *releases, question any, ask func() (T, error)) (T, error) {
	answer, _ := r.answers.LoadOrStore(question, sync.OnceValues(ask))
	return answer.(func() (T, error))()
}

// entriesBeside takes the hashes of a release that is locked from there.
func (r *releases) entriesBeside(locked lock.State) func(context.Context, *engine.Engine, engine.Release) (lock.Entry, error) {
	return func(ctx context.Context, e *engine.Engine, release engine.Release) (lock.Entry, error) {
		for _, entry := range locked.All(release.Provider) {
			if entry.Version == release.Version && len(entry.Hashes) > 0 {
				return entry, nil
			}
		}
		return askOnce(r, release, func() (lock.Entry, error) {
			defer e.Step("Installing %s", release)()
			selected, err := e.Select(ctx, map[addr.Provider]string{release.Provider: release.Version.String()}, nil)
			return selected[release.Provider], err
		})
	}
}

type rememberingRegistry struct {
	client   resolve.Registry
	releases *releases
}

func (r rememberingRegistry) ModuleVersions(ctx context.Context, m addr.Module) ([]pinning.Version, error) {
	return askOnce(r.releases, m.Address(), func() ([]pinning.Version, error) { return r.client.ModuleVersions(ctx, m) })
}

func (r rememberingRegistry) ProviderVersions(ctx context.Context, p addr.Provider, platform string) ([]registry.ProviderVersion, error) {
	return askOnce(r.releases, p, func() ([]registry.ProviderVersion, error) { return r.client.ProviderVersions(ctx, p, platform) })
}
