package engine

import (
	"context"
	"os"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Terraform takes no lock on a plugin cache, and rewrites a cached binary in place when the lock file
// has no hash for it, which fails while another process runs that binary. So inits that use a cache take
// turns, and an init that has no hashes yet installs outside our cache and hands its packages over afterwards.

type pluginCache struct {
	dir    string
	isOurs bool
	log    *console.Console
}

// pluginCache returns the user's, or else ours.
func (e *Engine) pluginCache() (pluginCache, error) {
	config, err := e.Config()
	if err != nil {
		return pluginCache{}, err
	}
	if config.PluginCache != "" && fsutil.IsDir(config.PluginCache) {
		dir, err := filepath.Abs(config.PluginCache)
		return pluginCache{dir: dir, log: e.Log}, err
	}
	dir := filepath.Join(e.Cache, "plugins")
	return pluginCache{dir: dir, isOurs: true, log: e.Log}, os.MkdirAll(dir, 0o777)
}

func (c pluginCache) takeTurn(ctx context.Context) (release func(), err error) {
	return fsutil.TakeTurn(ctx, c.dir, func() func() { return c.log.Step("Waiting for another run to finish with the plugin cache") })
}

// donate moves the packages that were downloaded into a data folder to the cache, leaving links behind.
// It is only an optimisation, so a package that cannot move stays where it is.
func (c pluginCache) donate(ctx context.Context, dir string) {
	providers := filepath.Join(dir, "providers")
	const depth = 5 // host, namespace, type, version, platform
	packages := []string{""}
	for range depth {
		var next []string
		for _, parent := range packages {
			for _, name := range fsutil.Subfolders(filepath.Join(providers, parent)) {
				next = append(next, filepath.Join(parent, name))
			}
		}
		packages = next
	}
	if len(packages) == 0 {
		return
	}
	release, err := c.takeTurn(ctx)
	if err != nil {
		return
	}
	defer release()
	for _, name := range packages {
		from := filepath.Join(providers, name)
		to := filepath.Join(c.dir, name)
		link := filepath.Join(dir, "link")
		if fsutil.Exists(to) || os.MkdirAll(filepath.Dir(to), 0o777) != nil || os.Symlink(to, link) != nil {
			continue
		}
		if fsutil.Rename(from, to) == nil {
			_ = fsutil.Rename(link, from)
		}
		_ = os.Remove(link)
	}
}
