// Package modulecache downloads each package of remote modules once, keeps it by its content, and puts it where the engine's
// init would have. Init then finds it there, and so neither chooses nor downloads anything.
package modulecache

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Package is one in the cache, whose files have been found to have its hash.
type Package struct {
	lock.Revision
	// Root is as in engine.Download.
	Root string `json:"root,omitempty"`

	dir   string
	files []string
}

// Folder returns that of a module in it.
func (p Package) Folder(m addr.Module) (string, error) {
	_, subdir := m.Split()
	folders := fsutil.Glob(p.dir, path.Join(".", p.Root, subdir))
	if len(folders) != 1 {
		return "", fmt.Errorf("%s %s has no one folder %s", m.Origin(), p, subdir)
	}
	return fsutil.Abs(p.dir, folders[0]), nil
}

// Cache serves one run, for which a source that can move stays as it was first seen.
type Cache struct {
	engine *engine.Engine
	*seen
}

type seen struct {
	mu sync.Mutex
	// checked has the packages by their folders, and downloaded by the shelf that was asked for.
	checked, downloaded map[string]Package
}

// New opens an engine's.
func New(e *engine.Engine) *Cache {
	return &Cache{engine: e, seen: &seen{checked: map[string]Package{}, downloaded: map[string]Package{}}}
}

// For returns the same cache, with another of the run's engines for its downloads.
func (c *Cache) For(e *engine.Engine) *Cache { return &Cache{engine: e, seen: c.seen} }

// DiffersError says that a source no longer gives the content that was asked for.
type DiffersError struct{ Wanted, Found lock.Revision }

func (e DiffersError) Error() string {
	return fmt.Sprintf("the lock has %s, and the download has %s", e.Wanted.Hash, e.Found.Hash)
}

// Get returns a package at a revision, which may lack its hash. With none it is what the source gives now.
func (c *Cache) Get(ctx context.Context, m addr.Module, wanted lock.Revision) (Package, error) {
	if p, isCached := c.Cached(m, wanted); isCached {
		return p, nil
	}
	p, err := c.Download(ctx, m, wanted)
	if err == nil && wanted.Hash != "" && p.Hash != wanted.Hash {
		err = DiffersError{Wanted: wanted, Found: p.Revision}
	}
	return p, err
}

// Fetch is Get for the revision alone. Anew passes over what earlier runs have downloaded, and over the wanted hash.
func (c *Cache) Fetch(ctx context.Context, m addr.Module, wanted lock.Revision, anew bool) (lock.Revision, error) {
	get := c.Get
	if anew {
		get = c.Download
	}
	p, err := get(ctx, m, wanted)
	return p.Revision, err
}

// A shelf is the folder for one version or commit. It has an entry for each content that was seen under that, and names the latest.
// Nothing changes an entry, so runs need not take turns.
const (
	latestFile    = "latest"
	packageFolder = "package"
	recordFile    = "package.json"
)

func (c *Cache) shelf(m addr.Module, r lock.Revision) string {
	return filepath.Join(c.engine.Cache, "modules", fsutil.Key(c.engine.Host(), m.Origin(), r.Version.String(), r.Commit))
}

// Cached is Get without a download.
func (c *Cache) Cached(m addr.Module, wanted lock.Revision) (Package, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	shelf := c.shelf(m, wanted)
	hash := wanted.Hash
	if hash == "" && !wanted.IsZero() {
		latest, _ := os.ReadFile(filepath.Join(shelf, latestFile)) // without it there is no such entry
		hash = string(latest)
	}
	return c.open(filepath.Join(shelf, fsutil.Key(hash)), hash)
}

// open takes an entry that is damaged for none.
func (c *Cache) open(entry, hash string) (Package, bool) {
	if p, isChecked := c.checked[entry]; isChecked {
		return p, true
	}
	p := Package{dir: filepath.Join(entry, packageFolder)}
	record, err := os.ReadFile(filepath.Join(entry, recordFile))
	if err == nil {
		err = json.Unmarshal(record, &p)
	}
	if err == nil {
		err = p.measure()
	}
	if err != nil || p.Hash != hash {
		return Package{}, false
	}
	c.checked[entry] = p
	return p, true
}

// Download asks the source, unless this run already has.
func (c *Cache) Download(ctx context.Context, m addr.Module, at lock.Revision) (Package, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	asked := c.shelf(m, at)
	if p, isKnown := c.downloaded[asked]; isKnown {
		return p, nil
	}
	if err := c.engine.Missing(); err != nil {
		return Package{}, err
	}
	c.engine.Log.Announce("Downloading module %s", strings.TrimSpace(m.Origin()+" "+at.String()))
	whole, _ := m.Split()
	download, err := c.engine.Download(ctx, whole, at)
	if err != nil {
		return Package{}, err
	}
	p, err := c.store(c.shelf(m, download.Revision), download)
	if err == nil {
		c.downloaded[asked] = p
	}
	return p, err
}

// store moves a download onto its shelf in one step, so that other runs see all of it or none.
func (c *Cache) store(shelf string, download engine.Download) (Package, error) {
	fresh := download.Dir + "-entry"
	p, err := newEntry(fresh, download)
	if err != nil {
		return p, err
	}
	if err := fsutil.MakeFolder(shelf, 0o700); err != nil {
		return p, err
	}
	entry := filepath.Join(shelf, fsutil.Key(p.Hash))
	_ = fsutil.Rename(fresh, entry) // which fails if there is one, perhaps of another run's
	if _, isSound := c.open(entry, p.Hash); !isSound {
		err = errors.Join(fsutil.Rename(entry, download.Dir+"-damaged"), fsutil.Rename(fresh, entry))
	}
	p, isStored := c.open(entry, p.Hash)
	if !isStored {
		return p, errors.Join(fmt.Errorf("the module cannot be kept in %s", entry), err)
	}
	return p, fsutil.Replace(filepath.Join(shelf, latestFile), []byte(p.Hash), 0o600, false)
}

func newEntry(entry string, download engine.Download) (Package, error) {
	p := Package{Revision: download.Revision, Root: download.Root, dir: filepath.Join(entry, packageFolder)}
	if err := os.Mkdir(entry, 0o700); err != nil {
		return p, err
	}
	if err := fsutil.Rename(download.Dir, p.dir); err != nil {
		return p, err
	}
	if err := removeRepositories(p.dir); err != nil {
		return p, err
	}
	if err := p.measure(); err != nil {
		return p, err
	}
	record, _ := json.Marshal(p) // strings only
	return p, os.WriteFile(filepath.Join(entry, recordFile), record, 0o600)
}
