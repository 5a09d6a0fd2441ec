package outdir

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/pinning"
)

// lock gives a stack's folder just the entries that it needs, and returns the releases in it and the entries that have left.
func (p *Plan) lock(s Stack, last record) (locked []string, retired lock.Entries) {
	name := inStack(s.Name, lock.ProviderFile)
	ours := last.Locked
	data, odd, ok := p.read(name)
	if !ok {
		return nil, nil
	}
	var existing lock.Providers
	if data != nil && !odd {
		var err error
		if existing, err = lock.ParseProviders(p.Folder.Label(name), data); err != nil && !p.Overrules() {
			for _, d := range diag.Flatten(err) {
				p.Fail(d.WithFix("use --force to write it again from the project's lock"))
			}
			return nil, nil
		}
	}
	if s.Manifest.ModuleMode {
		for provider, entry := range existing.Entries {
			if !slices.Contains(ours, lock.Release(provider, entry)) {
				return nil, nil // the user's own, from trying the module out
			}
		}
		s.Lock = nil
	}

	entries := lock.Entries{}
	retired = lock.Entries{}
	for _, before := range []lock.Entries{last.Retired, existing.Entries} {
		for provider, entry := range before {
			if s.Lock.Find(provider).Version.IsZero() && !s.Manifest.ModuleMode {
				retired[provider] = entry
			}
		}
	}
	for provider, entry := range retired {
		// The engine needs the provider to destroy what is left, and without an entry would take its newest release.
		if s.StateUses(provider) {
			entries[provider] = entry
		}
	}
	for _, provider := range addr.SortedProviders(s.Lock) {
		entry := s.Lock[provider]
		theirs := existing.Entries.Find(provider)
		entries[provider] = entry.Merge(theirs) // the engine may have added this platform's hash
		locked = append(locked, lock.Release(provider, entry))
		before := s.Providers[provider]
		movesDown := theirs.Version.Compare(entry.Version) > 0 && theirs.Version != before.Previous
		movedPast := movesDown && !slices.Contains(ours, lock.Release(provider, theirs)) && !hasVersion(before.Apart, theirs.Version)
		switch {
		case movedPast && !p.Overrules():
			const problem = "the engine has moved %s to %s, past the project's %s; state that it wrote may not open in the older one"
			p.Fail(diag.Errorf(p.Folder.Label(name), problem, provider.Short(), theirs.Version, entry.Version).
				WithFix("run `tfsynth upgrade %s` to move the project too, or use --force to go back", provider.Type))
		case movesDown:
			p.warn(p.Folder.Label(name), "%s moves down from %s to %s; state that the newer one wrote may not open",
				provider.Short(), theirs.Version, entry.Version)
		}
	}

	change := p.Rewrite(name, data, existing.With(entries))
	switch {
	case len(entries) == 0 && (data == nil || odd), existing.Exists() && maps.EqualFunc(existing.Entries, entries, lock.Entry.Equal):
	case odd:
		change.Diff = ""
		p.foreign(change)
	case len(entries) == 0:
		p.Add(p.Rewrite(name, data, nil))
	default:
		p.Add(change)
	}
	return locked, retired
}

func hasVersion(entries []lock.Entry, v pinning.Version) bool {
	return slices.ContainsFunc(entries, func(e lock.Entry) bool { return e.Version == v })
}

// handOver deals with the lock of a stack whose versions are the user's. An entry that their files refuse would fail init.
// It is replaced while the file is exactly as we wrote it. The result is the releases in it that are ours.
func (p *Plan) handOver(s Stack, last record) (locked []string) {
	name := inStack(s.Name, lock.ProviderFile)
	data, odd, _ := p.Folder.Read(name)
	existing, err := lock.ParseProviders(name, data)
	if data == nil || odd || err != nil {
		return nil
	}
	ours := bytes.Equal(fsutil.UnixLines(data), existing.Entries.Render())
	entries := maps.Clone(existing.Entries)
	var refused []string
	for _, provider := range addr.SortedProviders(entries) {
		entry := entries[provider]
		known, used := s.Providers[provider]
		if used {
			ours = ours && (slices.Contains(last.Locked, lock.Release(provider, entry)) || slices.ContainsFunc(known.Known, entry.Equal))
		}
		if !known.Required.IsZero() && !known.Required.Allows(entry.Version) && !s.Lock[provider].Version.IsZero() {
			refused = append(refused, lock.Release(provider, entry))
			entries[provider] = s.Lock[provider]
		}
		locked = append(locked, lock.Release(provider, entries[provider]))
	}
	switch {
	case len(refused) == 0:
		return last.Locked
	case !ours || p.Check:
		run := fmt.Sprintf("`tfsynth exec %s --skip-synth -- init -upgrade`", s.Name)
		if ours {
			run = "this without --check"
		}
		const problem = "holds %s, which your own files refuse, so init will fail"
		p.dir.log.Report(diag.Warningf(p.Folder.Label(name), problem, strings.Join(refused, " and ")).WithFix("run %s", run))
		return last.Locked
	}
	p.Add(owned.Change{Name: name, Action: owned.Update, Data: entries.Render()})
	slices.Sort(locked)
	return locked
}

// Seeds returns a stack's lock with the providers that only its state may need, since we cannot see into a remote one.
func (d Records) Seeds(name string, shared lock.Entries) lock.Entries {
	existing, _ := d.Lock(name)
	seeded := lock.Entries{}
	for _, entries := range []lock.Entries{shared, d.ledger.Stacks[name].Retired, existing.Entries} {
		maps.Copy(seeded, entries)
	}
	return seeded
}

// SeedLock puts those in the stack's folder. A lock that is the user's gets only further hashes, as init would give it.
// Init removes the entries that it does not need; restore then puts the file's own bytes back.
func (d Records) SeedLock(name string, seeds lock.Entries) (restore func(), err error) {
	file := inStack(name, lock.ProviderFile)
	recorded := d.ledger.Stacks[name]
	original, odd, err := d.files.Read(file)
	existing, invalid := d.Lock(name)
	own := lock.Entries{}
	for p := range existing.Entries {
		own[p] = seeds[p]
	}
	if recorded.UserOwnsVersions && !recorded.KeepsLock {
		seeds = own
	}
	if err != nil || odd || invalid != nil || maps.EqualFunc(seeds, existing.Entries, lock.Entry.Equal) {
		return func() {}, err
	}
	restore = func() {
		after, _ := d.Lock(name)
		switch unused := maps.EqualFunc(after.Entries, own, lock.Entry.Equal); {
		case unused && original == nil:
			_ = os.Remove(d.files.Abs(file))
		case unused:
			_ = fsutil.Replace(d.files.Abs(file), existing.With(own), 0o644, false)
		}
	}
	return restore, fsutil.Replace(d.files.Abs(file), existing.With(seeds), 0o644, false)
}
