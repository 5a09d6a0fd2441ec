package lock

import (
	"bytes"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// Update is the new content of a lock file. Old is nil if there was none.
type Update struct {
	Name     string
	Old, New []byte
}

// Updates returns the files that must change for this environment to lock next, and the others what they have been given.
func (p *Project) Updates(next State) ([]Update, error) {
	before, err := p.files(p.loaded)
	if err != nil {
		return nil, err
	}
	after, err := p.files(p.With(next).present)
	if err != nil || reflect.DeepEqual(before, after) && !p.lacksSection() {
		return nil, err
	}
	onDisk, err := renderOwn(p.stored)
	if err != nil {
		return nil, err
	}
	var updates []Update
	// Ours goes first: a crash between the two then leaves stacks on their own versions, not on a shared one.
	if !bytes.Equal(onDisk, after.own) {
		updates = append(updates, Update{Name: OwnFile, Old: p.own, New: after.own})
	}
	if !bytes.Equal(p.providers.With(p.stored.Shared), after.providers) {
		updates = append(updates, Update{Name: ProviderFile, Old: p.providers.original, New: after.providers})
	}
	return updates, nil
}

func (p *Project) lacksSection() bool {
	return p.completes && len(p.stored.Environments) < len(p.loaded.declared)+len(p.loaded.undeclared)
}

// content is that of the two files.
type content struct{ own, providers []byte }

func (p *Project) files(s states) (content, error) {
	file := ownFormat{State: s.only, Environments: map[string]section{}}
	maps.Copy(file.Environments, s.undeclared)
	var ordered []State
	for _, name := range slices.Sorted(maps.Keys(s.declared)) {
		ordered = append(ordered, s.declared[name])
		file.Environments[name] = sectionOf(s.declared[name])
	}
	if len(ordered) > 0 {
		file.State = startOf(ordered)
		file.Copies = s.only.Copies
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(file.Environments)), func(own section) bool { return own.text() != "{}" }) {
		file.Environments = nil // so that a project with nothing to lock has no file
	}
	own, err := renderOwn(file)
	return content{own: own, providers: p.providers.With(file.Shared)}, err
}

func renderOwn(file ownFormat) ([]byte, error) {
	file.Format = owned.ProjectLock.Format
	return owned.Encode(file)
}

// Commit writes the updates beside the files in dir, and gives around the step that puts them in place.
func Commit(dir string, updates []Update, around func(commit func() error) error) error {
	var pending []fsutil.Pending
	for _, update := range updates {
		file, err := fsutil.Prepare(filepath.Join(dir, update.Name), update.New, 0o644, true)
		if err != nil {
			return err
		}
		defer file.Discard()
		pending = append(pending, file)
	}
	return around(func() error {
		for _, file := range pending {
			if err := file.Commit(); err != nil {
				return err
			}
		}
		return nil
	})
}
