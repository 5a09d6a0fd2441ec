package lock

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
	"github.com/tfsynth/tfsynth/pinning"
)

// OwnFile is the name of the lock for what the engine's format cannot hold.
const OwnFile = "tfsynth.lock.json"

// Project is the two lock files as they are on disk.
type Project struct {
	State
	providers Providers
	own       []byte
}

type ownFormat struct {
	Format int `json:"format"`
	State
}

// Load reads the locks in dir. Missing files are an empty state.
func Load(dir string) (*Project, error) {
	p := &Project{}
	var err error
	if p.providers, err = ReadProviders(filepath.Join(dir, ProviderFile), ProviderFile); err != nil {
		return nil, err
	}
	own, err := owned.ProjectLock.Load(filepath.Join(dir, OwnFile), OwnFile, &owned.Header{})
	if err != nil {
		return nil, err
	}
	if own.Unreadable != nil {
		return nil, own.Unreadable
	}
	if own.Exists {
		p.own = own.Data
		if p.State, err = parseOwn(own.Root); err != nil {
			return nil, err
		}
	}
	if p.providers.Exists() && len(bytes.TrimSpace(p.providers.original)) == 0 {
		return nil, diag.Errorf(ProviderFile, "is empty").
			WithFix("restore it from version control, or delete it to resolve every provider again")
	}
	p.Shared = p.providers.Entries
	return p, nil
}

// ReadProviders reads a lock file in the engine's format, which need not exist.
func ReadProviders(path, name string) (Providers, error) {
	data, err := textfile.Read(path, name, textfile.MaxSettings)
	if errors.Is(err, fs.ErrNotExist) {
		return Providers{}, nil
	}
	if err != nil {
		return Providers{}, err
	}
	return ParseProviders(name, data)
}

// parseOwn refuses a field that it does not know, which the next write would drop.
func parseOwn(root *jsondoc.Node) (State, error) {
	root.Delete("//")
	root.EachString(func(n *jsondoc.Node) { n.Text = strings.TrimSpace(n.Text) })
	var file ownFormat
	decoder := json.NewDecoder(bytes.NewReader(root.Compact()))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&file)
	if err == nil {
		err = file.check()
	}
	if err != nil {
		return State{}, diag.Errorf(OwnFile, "is damaged: %s", strings.TrimPrefix(err.Error(), "json: ")).
			WithFix("restore it from version control, or delete the entry to resolve it again")
	}
	return file.State, nil
}

func (f ownFormat) check() error {
	if f.Format < 1 {
		return errors.New(`it has no "format"`)
	}
	for key, m := range f.Modules {
		if m.Source == "" || m.Version.IsZero() {
			return fmt.Errorf("module %q needs a source and a version", key)
		}
	}
	for stack, entries := range f.Providers {
		for p, entry := range entries {
			if err := entry.check(); err != nil {
				return fmt.Errorf("stack %s, %s: %w", stack, p, err)
			}
		}
	}
	for key, place := range f.Copies {
		if !strings.HasPrefix(place, "assets/") || strings.Count(place, "/") < 2 || path.Clean(place) != place || !filepath.IsLocal(place) {
			return fmt.Errorf("the copy of %s must be in assets/ID/HASH", key)
		}
	}
	for p, byStack := range f.Ceilings {
		for stack, ranges := range byStack {
			for _, text := range ranges {
				if _, err := pinning.Parse(pinning.Provider, text); err != nil {
					return fmt.Errorf("a ceiling of stack %s, %s: %w", stack, p, err)
				}
			}
		}
	}
	return nil
}

// Update is the new content of a lock file. Old is nil if there was none.
type Update struct {
	Name     string
	Old, New []byte
}

// Updates returns the files that must change for the project to lock next.
func (p *Project) Updates(next State) ([]Update, error) {
	var updates []Update
	if !maps.EqualFunc(p.Shared, next.Shared, Entry.Equal) {
		updates = append(updates, Update{Name: ProviderFile, Old: p.providers.original, New: p.providers.With(next.Shared)})
	}
	before, err := renderOwn(p.State)
	if err != nil {
		return nil, err
	}
	after, err := renderOwn(next)
	if err == nil && !slices.Equal(before, after) {
		// Ours goes first: a crash between the two then leaves stacks on their own versions, not on a shared one.
		updates = slices.Insert(updates, 0, Update{Name: OwnFile, Old: p.own, New: after})
	}
	return updates, err
}

func renderOwn(s State) ([]byte, error) {
	return owned.Encode(ownFormat{Format: owned.ProjectLock.Format, State: s})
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
