package engine

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// A lock from a registry has every platform's zh: hash, which covers a download, but only its own platform's h1:, which
// covers an installed package. Without ours, each init downloads the provider again, and Terraform unpacks it over the
// cached binary. So we let the engine verify one download, and remember the hash that it adds.

type localHashes struct {
	engine *Engine

	mu       sync.Mutex
	byFolder map[string]string // of cached packages
}

// WithLocalHashes returns the entries with this platform's hashes, downloading the providers for which those are not known yet.
func (e *Engine) WithLocalHashes(ctx context.Context, entries lock.Entries) (lock.Entries, error) {
	entries = maps.Clone(entries)
	for p, entry := range e.Released(entries) {
		if !slices.ContainsFunc(entry.Hashes, isArchiveHash) {
			continue // no download could be verified either
		}
		var err error
		if entries[p], err = e.hashes.add(ctx, p, entry); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// WithRememberedHashes is WithLocalHashes for providers that may not be needed. It downloads nothing.
func (e *Engine) WithRememberedHashes(entries lock.Entries) lock.Entries {
	entries = maps.Clone(entries)
	for p, entry := range entries {
		entries[p], _ = e.hashes.remembered(p, entry)
	}
	return entries
}

func isArchiveHash(hash string) bool { return strings.HasPrefix(hash, "zh:") }

// record is named after the archives' hashes, so that what was verified against one lock never vouches for another.
func (h *localHashes) record(p addr.Provider, entry lock.Entry) string {
	archives := slices.DeleteFunc(sorted.Set(entry.Hashes), func(hash string) bool { return !isArchiveHash(hash) })
	return filepath.Join(h.engine.Cache, "hashes", fsutil.Key(append(archives, p.String(), entry.Version.String(), Platform)...))
}

func (h *localHashes) remembered(p addr.Provider, entry lock.Entry) (lock.Entry, bool) {
	hashes, err := os.ReadFile(h.record(p, entry))
	return entry.Merge(lock.Entry{Version: entry.Version, Hashes: strings.Fields(string(hashes))}), err == nil
}

func (h *localHashes) add(ctx context.Context, p addr.Provider, entry lock.Entry) (lock.Entry, error) {
	e := h.engine
	cache, err := e.pluginCache()
	if err != nil {
		return entry, err
	}
	release, err := cache.takeTurn(ctx)
	if err != nil {
		return entry, err
	}
	defer release()
	if known, ok := h.remembered(p, entry); ok {
		return known, nil
	}
	cached := filepath.Join(cache.dir, p.Host, p.Namespace, p.Type, entry.Version.String(), Platform)
	if slices.Contains(entry.Hashes, h.of(cached)) {
		return entry, nil
	}

	w, err := e.requiring(map[addr.Provider]string{p: entry.Version.String()}, lock.Entries{p: entry})
	if err != nil {
		return entry, err
	}
	if fsutil.Exists(cached) {
		cache.dir = w.Dir // something may be running what is there
	}
	defer e.Step("Installing %s", Release{p, entry.Version})()
	if err := w.initWith(ctx, cache.dir); err != nil {
		return entry, err
	}
	locked, err := w.locked()
	if err != nil {
		return entry, err
	}
	added := slices.DeleteFunc(slices.Clone(locked[p].Hashes), func(hash string) bool { return slices.Contains(entry.Hashes, hash) })
	if len(added) == 0 {
		return entry, nil
	}
	return entry.Merge(locked[p]), fsutil.Replace(h.record(p, entry), []byte(strings.Join(added, "\n")), 0o644, false)
}

// of returns the h1: hash of a cached package, or "". A run reads each package once.
func (h *localHashes) of(dir string) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if target, err := filetree.Resolve(dir); err == nil && h.byFolder[dir] == "" {
		h.byFolder[dir], _ = dirhash.HashDir(target, "", dirhash.Hash1)
	}
	return h.byFolder[dir]
}
