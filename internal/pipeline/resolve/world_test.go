package resolve_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/registry"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// world stands in for the engine and the registries. Every provider and module has the same releases.
type world struct {
	published []pinning.Version
	locks     lock.State
	inits     int
	// isApp has the stacks count as a program's.
	isApp bool
}

func (w *world) publish(versions string) {
	for text := range strings.FieldsSeq(versions) {
		v, _ := pinning.ParseVersion(text)
		w.published = append(w.published, v)
	}
}

func (*world) Name() string                     { return "terraform" }
func (*world) Host() string                     { return addr.TerraformHost }
func (*world) InDevelopment(addr.Provider) bool { return false }
func (*world) Missing() error                   { return nil }
func (*world) Step(string, ...any) func()       { return func() {} }

func (w *world) Select(_ context.Context, constraints map[addr.Provider]string, _ lock.Entries) (lock.Entries, error) {
	w.inits++
	entries := lock.Entries{}
	for p, text := range constraints {
		c, _ := pinning.Parse(pinning.Provider, text)
		v := c.Select(w.published)
		if v.IsZero() {
			return nil, &engine.Failure{Output: p.Short().String() + ": no available releases match"}
		}
		entries[p] = lock.Entry{Version: v, Hashes: []string{"h1:here"}}
	}
	return entries, nil
}

func (*world) LockPlatforms(_ context.Context, _ addr.Provider, entry lock.Entry, platforms []string) (lock.Entry, error) {
	for _, platform := range platforms {
		entry = entry.Merge(lock.Entry{Version: entry.Version, Hashes: []string{"h1:" + platform}})
	}
	return entry, nil
}

func (w *world) ModuleVersions(context.Context, addr.Module) ([]pinning.Version, error) {
	return w.published, nil
}

func (w *world) ProviderVersions(context.Context, addr.Provider, string) (all []registry.ProviderVersion, _ error) {
	for _, v := range w.published {
		all = append(all, registry.ProviderVersion{Version: v, Here: true})
	}
	return all, nil
}

// Fetch gives each release a hash of its own.
func (*world) Fetch(_ context.Context, _ addr.Module, wanted lock.Revision, _ bool) (lock.Revision, error) {
	wanted.Hash = "h1:" + wanted.Version.String()
	return wanted, nil
}

// childless has no module call another.
type childless []*require.Set

func (sets childless) Needs(_ context.Context, revisions require.Revisions) (_ [][]require.Provider, open []require.Remote, _ error) {
	for _, set := range sets {
		for _, c := range set.Calls {
			if call := (require.Remote{Call: c, Stack: set.Stack, Path: c.Name, IsWritten: true}); revisions(call).IsZero() {
				open = append(open, call)
			}
		}
	}
	return make([][]require.Provider, len(sets)), open, nil
}

// solve resolves a project, and keeps the locks for the next call.
func (w *world) solve(t *testing.T, settings string, files stagetest.Files, q resolve.Question) (resolve.Solution, error) {
	t.Helper()
	r := stagetest.Read(t, settings, files)
	q.Sets = r.Sets
	q.Children = childless(r.Sets)
	for _, set := range r.Sets {
		set.FromApp = w.isApp
	}
	if files["child/main.tf"] != "" {
		children, err := modtree.New(r.Engine, nil, r.Project.Dir).Locate(r.Drafts, r.Sets, r.Project)
		stagetest.Mentions(t, err, "")
		q.Children = children
	}
	w.inits = 0
	before := fmt.Sprint(w.locks)
	sources := resolve.Sources{Engine: w, Registry: func() (resolve.Registry, error) { return w, nil }, Packages: w, Installed: r.Previous}
	s, err := resolve.New(sources, r.Project, w.locks).Solve(t.Context(), q)
	if fmt.Sprint(w.locks) != before {
		t.Fatal("solving changed the old locks")
	}
	if err == nil {
		err = q.Upgrade.Check(s.Candidates, "there is no %q")
	}
	if err == nil {
		w.locks = s.Locks
	}
	return s, err
}

// versions lists what each stack got, as STACK:VERSION.
func versions(s resolve.Solution) string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(s.Stacks)) {
		for _, a := range s.Stacks[name].Providers {
			all = append(all, name+":"+a.Chosen.Version.String())
		}
		for _, a := range s.Stacks[name].Modules {
			all = append(all, name+":"+a.Chosen.String())
		}
	}
	return strings.Join(all, " ")
}

// stacks reads "a=RANGE; b:CALL=RANGE", where a wants the provider random and b calls a registry module.
// A range that starts with "!" is an override's.
func stacks(text string) stagetest.Files {
	files := stagetest.Files{}
	overrides := map[string]map[string]string{}
	for entry := range strings.SplitSeq(text, "; ") {
		who, constraint, _ := strings.Cut(entry, "=")
		name, call, isCall := strings.Cut(who, ":")
		path := "terraform.required_providers.random.version"
		if isCall {
			path = "module." + call + ".version"
		}
		if forced, is := strings.CutPrefix(constraint, "!"); is {
			constraint = ""
			overrides[name] = map[string]string{path: forced}
		}
		constraint = cmp.Or(constraint, ">= 0")
		if isCall {
			files[name+".tf.json"] = fmt.Sprintf(`{"module": {%q: {"source": "acme/vpc/aws", "version": %q}}}`, call, constraint)
		} else {
			files[name+".tf.json"] = fmt.Sprintf(`{"terraform": {"required_providers": {"random": {"version": %q}}}}`, constraint)
		}
	}
	data, _ := json.Marshal(overrides)
	files[project.OverridesFile] = string(data)
	return files
}
