package engine

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
	"github.com/tfsynth/tfsynth/pinning"
)

// Record is what the engine knows of one installed call. Init keeps it while its source is the call's and its version is allowed.
// It fills in a Dir that is empty.
type Record struct {
	// Key is the names of the calls that lead to it, joined by dots.
	Key, Source string
	Version     pinning.Version
	// Dir is its path.module.
	Dir string
}

func (d Data) manifestFile() string { return d.Path("modules", "modules.json") }

// PackageDir is where a call's package is unpacked.
func (d Data) PackageDir(key string) string { return d.Path("modules", key) }

// Records returns none if they are damaged, so that nothing counts as installed. The root's is left out.
func (d Data) Records() (records []Record) {
	manifest, _ := textfile.ReadObject(d.manifestFile(), "", textfile.MaxSettings)
	for _, entry := range manifest.Get("Modules").List() {
		r := Record{Key: entry.Get("Key").Str(), Source: entry.Get("Source").Str(), Dir: entry.Get("Dir").Str()}
		r.Version, _ = pinning.ParseVersion(entry.Get("Version").Str()) // only a registry's has one
		if r.Key != "" {
			records = append(records, r)
		}
	}
	return records
}

// WriteRecords replaces them all. The file is private, since a source may hold a credential.
func (d Data) WriteRecords(records []Record) error {
	entries := jsondoc.NewArray()
	for _, r := range append([]Record{{Dir: "."}}, records...) {
		entry := jsondoc.NewObject()
		entry.Add("Key", jsondoc.NewString(r.Key))
		entry.Add("Source", jsondoc.NewString(r.Source))
		entry.Add("Version", jsondoc.NewString(r.Version.String()))
		entry.Add("Dir", jsondoc.NewString(r.Dir))
		entries.Items = append(entries.Items, entry)
	}
	return fsutil.Replace(d.manifestFile(), jsondoc.NewObject().Add("Modules", entries).Compact(), 0o600, false)
}

// HasRecords reports whether init has installed any module, if only local ones.
func (d Data) HasRecords() bool { return fsutil.Exists(d.manifestFile()) }

// Root is a folder that the engine runs in, with its data folder.
type Root struct {
	Dir  string
	Data Data
	// spelt is how the engine is told of Data.
	spelt string
}

// PathOfModule returns the path.module of a folder in a call's package.
func (r Root) PathOfModule(key, folder string) string {
	return path.Join(filepath.ToSlash(r.spelt), "modules", key, folder)
}

// Module is one that init has installed.
type Module struct {
	// Address has no keys, as in module.a.module.b.
	Address, Dir string
}

// AddressOf returns the address of the call with some key.
func AddressOf(key string) string { return "module." + strings.ReplaceAll(key, ".", ".module.") }

// Modules returns those of the configuration in dir.
func (d Data) Modules(dir string) (modules []Module) {
	for _, r := range d.Records() {
		if r.Dir != "" {
			modules = append(modules, Module{Address: AddressOf(r.Key), Dir: fsutil.Abs(dir, r.Dir)})
		}
	}
	return modules
}

// MoveModules gives some modules other folders. Elsewhere gets each as path.module spells it, and returns that or another.
func (d Data) MoveModules(elsewhere func(spelt string) (string, error)) (err error) {
	records := d.Records()
	for i, r := range records {
		if records[i].Dir, err = elsewhere(r.Dir); err != nil {
			return err
		}
	}
	return d.WriteRecords(records)
}

// Twin makes a data folder that has the same modules, and links to the same providers and backend.
func (d Data) Twin(dir string) (Data, error) {
	twin := Data(dir)
	errs := []error{twin.WriteRecords(d.Records())}
	for _, path := range []string{d.Path("providers"), d.BackendFile(), d.WorkspaceFile()} {
		if fsutil.Exists(path) {
			errs = append(errs, fsutil.Link(path, twin.Path(filepath.Base(path))))
		}
	}
	return twin, errors.Join(errs...)
}

// Revision returns the version or commit that init has left for a call, or with no key for any call of the module.
func (d Data) Revision(ctx context.Context, key string, m addr.Module) lock.Revision {
	records := slices.DeleteFunc(d.Records(), func(r Record) bool {
		source, _ := addr.ParseModule(r.Source) // the engine has written it
		return !source.IsSamePackage(m)
	})
	i := slices.IndexFunc(records, func(r Record) bool { return r.Key == key || key == "" && !strings.Contains(r.Key, ".") })
	if i < 0 {
		return lock.Revision{}
	}
	// The engine clones a repository for its first call, and copies that for the others.
	for _, r := range append([]Record{records[i]}, records...) {
		if clone := d.PackageDir(r.Key); m.IsGit() && fsutil.Exists(filepath.Join(clone, ".git")) {
			head, _ := headOf(ctx, clone) // a damaged clone holds nothing to keep
			return head
		}
	}
	return lock.Revision{Version: records[i].Version}
}
