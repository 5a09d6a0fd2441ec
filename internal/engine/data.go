package engine

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
	"github.com/tfsynth/tfsynth/pinning"
)

// Data is the folder in which the engine keeps what init has done, .terraform by default.
type Data string

// DataOf returns the data folder that the engine gets for a stack's folder.
func DataOf(dir string, env environ.Vars) Data {
	if chosen := env.Get("TF_DATA_DIR"); filepath.IsAbs(chosen) {
		return Data(filepath.Join(chosen, filepath.Base(dir))) // stacks cannot share one
	}
	return DataOfHandWritten(dir, env)
}

// DataOfHandWritten returns the one that the engine has when the user runs it in a folder.
func DataOfHandWritten(dir string, env environ.Vars) Data {
	return Data(fsutil.Abs(dir, cmp.Or(env.Get("TF_DATA_DIR"), ".terraform")))
}

// Path is a path inside the folder.
func (d Data) Path(name ...string) string { return filepath.Join(string(d), filepath.Join(name...)) }

// BackendFile is where init records the backend's settings, credentials included. Despite its name it holds no state.
func (d Data) BackendFile() string { return d.Path("terraform.tfstate") }

// WorkspaceFile is where `workspace select` records its choice.
func (d Data) WorkspaceFile() string { return d.Path("environment") }

// HasProviders reports whether every locked release is installed. Most are links into a cache, which may have been emptied.
func (d Data) HasProviders(locked lock.Entries) bool {
	for p, entry := range locked {
		if !fsutil.IsDir(d.Path("providers", p.Host, p.Namespace, p.Type, entry.Version.String(), Platform)) {
			return false
		}
	}
	return true
}

// Selected is the workspace that `workspace select` has chosen, or "".
func (d Data) Selected() string {
	selected, _ := os.ReadFile(d.WorkspaceFile())
	return strings.TrimSpace(string(selected))
}

// Module is one that init has installed.
type Module struct {
	// Address has no keys, as in module.a.module.b.
	Address, Dir string
}

// Modules returns those of the configuration in dir.
func (d Data) Modules(dir string) (modules []Module) {
	for _, module := range d.manifest() {
		if key := module.Get("Key").Str(); key != "" {
			address := "module." + strings.ReplaceAll(key, ".", ".module.")
			modules = append(modules, Module{Address: address, Dir: fsutil.Abs(dir, module.Get("Dir").Str())})
		}
	}
	return modules
}

// WithModulesIn makes a data folder like this one, in which some modules have other folders. It links to the same providers.
// Elsewhere gets each module's folder as path.module spells it, and returns that or another.
func (d Data) WithModulesIn(dir string, elsewhere func(spelt string) (string, error)) (Data, error) {
	like := Data(dir)
	modules := d.manifest()
	for _, module := range modules {
		if module.Get("Key").Str() == "" {
			continue
		}
		folder, err := elsewhere(module.Get("Dir").Str())
		if err != nil {
			return like, err
		}
		module.Set("Dir", jsondoc.NewString(folder))
	}
	manifest := jsondoc.NewObject().Add("Modules", jsondoc.NewArray(modules...))
	errs := []error{fsutil.Replace(like.Path("modules", "modules.json"), manifest.Compact(), 0o600, false)}
	for _, path := range []string{d.Path("providers"), d.BackendFile(), d.WorkspaceFile()} {
		if fsutil.Exists(path) {
			errs = append(errs, os.Symlink(path, like.Path(filepath.Base(path))))
		}
	}
	return like, errors.Join(errs...)
}

// ModuleVersion returns the version that init has left for a call, or with no name for any call of the module.
func (d Data) ModuleVersion(call string, m addr.Module) pinning.Version {
	for _, entry := range d.manifest() {
		source, _ := addr.ParseModule(entry.Get("Source").Str())
		if key := entry.Get("Key").Str(); (key == call || call == "" && !strings.Contains(key, ".")) && source.Address() == m.Address() {
			version, _ := pinning.ParseVersion(entry.Get("Version").Str())
			return version
		}
	}
	return pinning.Version{}
}

// manifest is empty if it is damaged, so that nothing counts as installed.
func (d Data) manifest() []*jsondoc.Node {
	manifest, _ := textfile.ReadObject(d.Path("modules", "modules.json"), "", textfile.MaxSettings)
	return manifest.Get("Modules").List()
}
