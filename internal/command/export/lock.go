package export

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

const lockFile = lock.ProviderFile

// providerLock gives a root its entries. The hashes that the engine has added stay, as do the entries that never were ours.
func (p *planner) providerLock() {
	ours := p.last.Files[lockFile]
	if slices.Contains(p.wanted.theirs, lockFile) || len(p.wanted.lock)+len(ours) == 0 {
		return
	}
	if len(p.wanted.lock) > 0 {
		p.next.Files[lockFile] = releases(p.wanted.lock)
	}
	var existing lock.Providers
	data, err := os.ReadFile(p.Folder.Abs(lockFile))
	if err == nil {
		existing, err = lock.ParseProviders(p.Folder.Label(lockFile), data)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil && !p.Overrules():
		p.Fail(diag.Flatten(err)[0].WithFix("use --force to write it again from the project's lock"))
		return
	}
	entries := lock.Entries{}
	for provider, entry := range existing.Entries {
		wanted := p.wanted.lock.Find(provider).Version
		switch {
		case slices.Contains(ours, lock.Release(provider, entry)) || wanted == entry.Version:
		case wanted.IsZero():
			entries[provider] = entry
		case !p.Overrules():
			const problem = "has %s at %s, which tfsynth did not write, and the project has %s; nothing was changed"
			p.Fail(diag.Errorf(p.Folder.Label(lockFile), problem, provider.Short(), entry.Version, wanted).
				WithFix("bring the project to that version, or use --force to replace it"))
		}
	}
	for provider, entry := range p.wanted.lock {
		entries[provider] = entry.Merge(existing.Entries.Find(provider))
	}
	switch {
	case maps.EqualFunc(existing.Entries, entries, lock.Entry.Equal):
	case len(entries) == 0:
		p.Add(owned.Change{Name: lockFile, Action: owned.Delete})
	default:
		p.Add(p.Rewrite(lockFile, data, existing.With(entries)))
	}
}
