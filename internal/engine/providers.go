package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/engine/cliconfig"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// Release is one version of a provider.
type Release struct {
	Provider addr.Provider
	Version  pinning.Version
}

func (r Release) String() string { return r.Provider.Short().String() + " " + r.Version.String() }

// requiring makes a folder whose configuration only requires providers.
func (e *Engine) requiring(constraints map[addr.Provider]string, locked lock.Entries) (*Workdir, error) {
	w, err := e.newWorkdir()
	if err != nil {
		return nil, err
	}
	config := jsondoc.NewObject()
	required := config.Ensure("terraform", "required_providers")
	for i, p := range addr.SortedProviders(constraints) {
		entry := required.Ensure(fmt.Sprint("p", i)).Set("source", jsondoc.NewString(p.String()))
		if constraints[p] != "" {
			entry.Set("version", jsondoc.NewString(constraints[p]))
		}
	}
	if len(locked) > 0 {
		if err := w.Write(lock.ProviderFile, locked.Render()); err != nil {
			return nil, err
		}
	}
	return w, w.Write("main.tf.json", config.Canonical())
}

// Select runs one init, and returns the version and hashes that it chose for each constraint.
// Locked may hold the entries of providers whose version is already known.
func (e *Engine) Select(ctx context.Context, constraints map[addr.Provider]string, locked lock.Entries) (lock.Entries, error) {
	locked, err := e.WithLocalHashes(ctx, locked)
	if err != nil {
		return nil, err
	}
	w, err := e.requiring(constraints, locked)
	if err != nil {
		return nil, err
	}
	if err := w.Init(ctx, len(locked) == len(constraints) && locked.Hashed()); err != nil {
		return nil, err
	}
	selected, err := w.locked()
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	for p := range constraints {
		entry, ok := selected[p]
		if !ok {
			return nil, diag.Errorf("", "%s init locked no version of %s", e.Name(), p)
		}
		e.installed[Release{p, entry.Version}] = w
	}
	return selected, nil
}

func (w *Workdir) locked() (lock.Entries, error) {
	data, err := os.ReadFile(filepath.Join(w.Dir, lock.ProviderFile))
	if err != nil {
		return nil, diag.Errorf("", "%s wrote no lock file", w.engine.Path()).
			WithFix("check that it is Terraform 1.0 or later, or OpenTofu")
	}
	file, err := lock.ParseProviders("the engine's lock file", data)
	return file.Entries, err
}

// LockPlatforms returns entry with the hashes of further platforms.
func (e *Engine) LockPlatforms(ctx context.Context, p addr.Provider, entry lock.Entry, platforms []string) (lock.Entry, error) {
	config, err := e.Config()
	if err != nil {
		return entry, err
	}
	// The command ignores the CLI configuration, so we name the mirrors that init would try for each platform.
	open := slices.Clone(platforms)
	methods := config.Methods(p)
	if len(methods) == 0 {
		return entry, diag.Errorf("", "no installation method of the CLI configuration includes %s", p)
	}
	for i, method := range methods {
		last := i == len(methods)-1
		offered := open
		if method.Kind == cliconfig.FilesystemMirror && !last {
			packages := method.Packages(p)[entry.Version.String()]
			offered = slices.DeleteFunc(slices.Clone(open), func(platform string) bool { return !slices.Contains(packages, platform) })
		}
		groups := [][]string{offered}
		if method.Kind == cliconfig.NetworkMirror && !last {
			groups = slices.Collect(slices.Chunk(offered, 1)) // it may have only some
		}
		for _, group := range groups {
			locked, err := e.lockFrom(ctx, method, p, entry, group)
			if failure, ok := errors.AsType[*Failure](err); ok && !last && failure.lacksPackage() {
				continue
			}
			if err != nil {
				return entry, err
			}
			entry = locked
			open = slices.DeleteFunc(slices.Clone(open), func(platform string) bool { return slices.Contains(group, platform) })
		}
	}
	return entry, nil
}

func (e *Engine) lockFrom(
	ctx context.Context, method cliconfig.Method, p addr.Provider, entry lock.Entry, platforms []string,
) (lock.Entry, error) {
	if len(platforms) == 0 {
		return entry, nil
	}
	w, err := e.requiring(map[addr.Provider]string{p: entry.Version.String()}, lock.Entries{p: entry})
	if err != nil {
		return entry, err
	}
	args := []string{"providers", "lock", "-no-color"}
	for _, platform := range platforms {
		args = append(args, "-platform="+platform)
	}
	if flag := mirrorFlag(method); flag != "" {
		args = append(args, flag)
	}
	if _, err := w.capture(ctx, args...); err != nil {
		return entry, err
	}
	locked, err := w.locked()
	return entry.Merge(locked[p]), err
}

func mirrorFlag(method cliconfig.Method) string {
	switch {
	case method.Path != "":
		return "-fs-mirror=" + method.Path
	case method.URL != "":
		return "-net-mirror=" + method.URL
	}
	return ""
}

// Schemas returns the output of `providers schema -json` for a release and for whatever was installed with it,
// and the lock entries of all those.
func (e *Engine) Schemas(ctx context.Context, p addr.Provider, entry lock.Entry) ([]byte, lock.Entries, error) {
	w, locked, err := e.install(ctx, p, entry)
	if err != nil {
		return nil, nil, err
	}
	// terraform-exec would decode tens of megabytes, which we index lazily instead.
	out, err := w.capture(ctx, "providers", "schema", "-json")
	if err != nil {
		return nil, nil, err
	}
	for line := range bytes.Lines(out) {
		if bytes.HasPrefix(line, []byte(`{"format_version"`)) {
			return line, locked, nil
		}
	}
	return nil, nil, fmt.Errorf("%s printed no schema for %s", e.Name(), p)
}

// install returns a folder that has a release, and the entries of all that it has.
func (e *Engine) install(ctx context.Context, p addr.Provider, entry lock.Entry) (*Workdir, lock.Entries, error) {
	if e.InDevelopment(p) {
		w, err := e.requiring(map[addr.Provider]string{p: ""}, nil)
		return w, lock.Entries{p: entry}, err
	}
	release := Release{p, entry.Version}
	if e.workdirOf(release) == nil {
		if _, err := e.Select(ctx, map[addr.Provider]string{p: entry.Version.String()}, lock.Entries{p: entry}); err != nil {
			return nil, nil, err
		}
	}
	w := e.workdirOf(release)
	locked, err := w.locked()
	return w, locked, err
}

func (e *Engine) workdirOf(release Release) *Workdir {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.installed[release]
}
