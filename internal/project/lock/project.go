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
	"reflect"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
	"github.com/tfsynth/tfsynth/pinning"
)

// OwnFile is the name of the lock for what the engine's format cannot hold.
const OwnFile = "tfsynth.lock.json"

// Project is the two lock files as one environment sees them. Its methods return copies, and write nothing.
type Project struct {
	State
	environment string
	// loaded is what the files hold, and present what a run has made of that.
	loaded, present states
	// completes has Updates write an environment's section although no version moves.
	completes bool
	stored    ownFormat
	providers Providers
	own       []byte
}

type states struct {
	declared map[string]State
	// only is the state of a project without environments. Its Copies hold for any project.
	only State
	// undeclared may be another branch's, so they stay until they are pruned.
	undeclared map[string]section
}

type ownFormat struct {
	Format int `json:"format"`
	State
	Environments map[string]section `json:"environments,omitempty"`
}

// Load reads the locks in dir, for a project that declares some environments. Missing files are an empty state.
func Load(dir string, environments ...string) (*Project, error) {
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
		if p.stored, err = parseOwn(own.Root); err != nil {
			return nil, err
		}
	}
	if p.providers.Exists() && len(bytes.TrimSpace(p.providers.original)) == 0 {
		return nil, diag.Errorf(ProviderFile, "is empty").
			WithFix("restore it from version control, or delete it to resolve every provider again")
	}
	p.stored.Shared = p.providers.Entries
	p.State = p.stored.State
	p.loaded = states{declared: map[string]State{}, only: p.State, undeclared: maps.Clone(p.stored.Environments)}
	for _, name := range environments {
		p.loaded.declared[name] = p.State
		if own, has := p.stored.Environments[name]; has {
			p.loaded.declared[name] = own.state()
		}
		delete(p.loaded.undeclared, name)
	}
	p.present = p.loaded
	return p, p.checkRenamed(environments)
}

// In returns the locks as a declared environment sees them. With no name they stay as they are.
func (p *Project) In(environment string) *Project {
	in := new(*p)
	if environment != "" {
		in.environment = environment
		in.State = p.present.declared[environment]
		in.Copies = p.present.only.Copies
	}
	return in
}

// With returns the locks with another state for this environment. The names of copies are the whole project's.
func (p *Project) With(next State) *Project {
	with := new(*p)
	with.State = next
	with.present.only = next
	if p.environment != "" {
		with.present.declared = maps.Clone(p.present.declared)
		with.present.declared[p.environment] = next
	}
	return with
}

// Others returns the states of the other environments.
func (p *Project) Others() (others []State) {
	for _, name := range slices.Sorted(maps.Keys(p.present.declared)) {
		if name != p.environment {
			others = append(others, p.present.declared[name])
		}
	}
	return others
}

// Differ reports whether some environments have other providers locked than this one.
func (p *Project) Differ() bool {
	return slices.ContainsFunc(p.Others(), func(other State) bool {
		return !reflect.DeepEqual(other.Shared, p.Shared) || !reflect.DeepEqual(other.Providers, p.Providers)
	})
}

// Completing returns the locks for a run that may write them. Any other takes a missing section for no difference.
func (p *Project) Completing() *Project {
	completing := new(*p)
	completing.completes = true
	return completing
}

// Undeclared names the environments that have entries of their own, although the project does not declare them.
func (p *Project) Undeclared() []string { return slices.Sorted(maps.Keys(p.present.undeclared)) }

// WithoutUndeclared returns the locks without those entries.
func (p *Project) WithoutUndeclared() *Project {
	without := new(*p)
	without.present.undeclared = nil
	return without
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
func parseOwn(root *jsondoc.Node) (ownFormat, error) {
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
		return ownFormat{}, diag.Errorf(OwnFile, "is damaged: %s", strings.TrimPrefix(err.Error(), "json: ")).
			WithFix("restore it from version control, or delete the entry to resolve it again")
	}
	return file, nil
}

func (f ownFormat) check() error {
	if f.Format < 1 {
		return errors.New(`it has no "format"`)
	}
	for name, own := range f.Environments {
		if err := own.state().check(); err != nil {
			return fmt.Errorf("environment %s: %w", name, err)
		}
	}
	return f.State.check()
}

func (s State) check() error {
	for p, entry := range s.Shared {
		if err := entry.check(); err != nil {
			return fmt.Errorf("%s: %w", p, err)
		}
	}
	if err := s.Modules.check(); err != nil {
		return err
	}
	for stack, entries := range s.Providers {
		for p, entry := range entries {
			if err := entry.check(); err != nil {
				return fmt.Errorf("stack %s, %s: %w", stack, p, err)
			}
		}
	}
	for key, place := range s.Copies {
		if !strings.HasPrefix(place, "assets/") || strings.Count(place, "/") < 2 || path.Clean(place) != place || !filepath.IsLocal(place) {
			return fmt.Errorf("the copy of %s must be in assets/ID/HASH", key)
		}
	}
	for p, byStack := range s.Ceilings {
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
