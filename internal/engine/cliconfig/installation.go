package cliconfig

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// The kinds of Method that we can list versions from.
const (
	Direct           = "direct"
	FilesystemMirror = "filesystem_mirror"
	NetworkMirror    = "network_mirror"
)

// Method is one place that the engine installs providers from.
type Method struct {
	Kind    string   `hcl:"-"`
	Path    string   `hcl:"path"`
	URL     string   `hcl:"url"`
	Include []string `hcl:"include"`
	Exclude []string `hcl:"exclude"`
}

// UsePluginDirs has some folders replace every method, as init's -plugin-dir does.
func (c *Config) UsePluginDirs(dirs []string) {
	if len(dirs) == 0 {
		return
	}
	c.PluginDirs = dirs
	c.explicit = true
	c.methods = nil
	for _, dir := range dirs {
		c.methods = append(c.methods, Method{Kind: FilesystemMirror, Path: dir})
	}
}

// Methods lists, in order, where the engine would look for a provider.
func (c *Config) Methods(p addr.Provider) []Method {
	var methods []Method
	if !c.explicit {
		for _, dir := range c.impliedMirrors() {
			if m := (Method{Kind: FilesystemMirror, Path: dir}); fsutil.IsDir(m.Folder(p)) {
				methods = append(methods, m)
			}
		}
		if len(methods) == 0 {
			return []Method{{Kind: Direct}}
		}
	}
	matches := func(pattern string) bool {
		if strings.Count(pattern, "/") == 1 {
			pattern = c.DefaultHost() + "/" + pattern
		}
		matched, _ := path.Match(strings.ToLower(pattern), p.String())
		return matched
	}
	for _, m := range c.methods {
		if (len(m.Include) == 0 || slices.ContainsFunc(m.Include, matches)) && !slices.ContainsFunc(m.Exclude, matches) {
			methods = append(methods, m)
		}
	}
	return methods
}

// DefaultHost is the engine's own registry.
func (c *Config) DefaultHost() string {
	return addr.DefaultHost(c.tofu)
}

// Folder is where a filesystem mirror keeps a provider's packages.
func (m Method) Folder(p addr.Provider) string {
	return filepath.Join(m.Path, p.Host, p.Namespace, p.Type)
}

// Packages maps each version in a filesystem mirror to its platforms, in the packed and the unpacked layout.
func (m Method) Packages(p addr.Provider) map[string][]string {
	packages := map[string][]string{}
	entries, _ := os.ReadDir(m.Folder(p))
	for _, entry := range entries {
		if name, ok := strings.CutPrefix(entry.Name(), "terraform-provider-"+p.Type+"_"); ok && strings.HasSuffix(name, ".zip") {
			version, platform, _ := strings.Cut(strings.TrimSuffix(name, ".zip"), "_")
			packages[version] = append(packages[version], platform)
			continue
		}
		platforms, _ := os.ReadDir(filepath.Join(m.Folder(p), entry.Name()))
		for _, platform := range platforms {
			packages[entry.Name()] = append(packages[entry.Name()], platform.Name())
		}
	}
	return packages
}

func (c *Config) impliedMirrors() []string {
	home := c.Env.Get("HOME")
	dirs := []string{filepath.Join(c.dir(), "plugins")}
	switch runtime.GOOS {
	case "windows":
		return append(dirs, filepath.Join(c.Env.Get("APPDATA"), "HashiCorp", "Terraform", "plugins"))
	case "darwin":
		const plugins = "/Library/Application Support/io.terraform/plugins"
		return append(dirs, home+plugins, plugins)
	}
	data := cmp.Or(c.Env.Get("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	if c.tofu {
		dirs = append(dirs, filepath.Join(data, "opentofu", "plugins"))
	}
	for _, base := range filepath.SplitList(data + ":" + cmp.Or(c.Env.Get("XDG_DATA_DIRS"), "/usr/local/share:/usr/share")) {
		dirs = append(dirs, filepath.Join(base, "terraform", "plugins"))
	}
	return dirs
}
