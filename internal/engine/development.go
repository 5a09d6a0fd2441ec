package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// InDevelopment reports whether dev_overrides has the engine run a build of the user's own instead of a release.
func (e *Engine) InDevelopment(p addr.Provider) bool { return e.devOverrides()[p] != "" }

// devOverrides has the folder of each such build.
type devOverrides map[addr.Provider]string

func (e *Engine) devOverrides() devOverrides {
	config, err := e.Config()
	if err != nil {
		return nil // whatever needs the configuration says so
	}
	return config.DevOverrides
}

// Build changes whenever a provider in development is built again. It is empty for any other.
func (e *Engine) Build(p addr.Provider) string {
	dir := e.devOverrides()[p]
	if dir == "" {
		return ""
	}
	parts := []string{dir}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := os.Stat(filepath.Join(dir, entry.Name()))
		if err == nil && strings.HasPrefix(entry.Name(), "terraform-provider-"+p.Type) {
			parts = append(parts, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
		}
	}
	return fsutil.Key(parts...)[:12]
}

// Released returns the entries that init installs.
func (e *Engine) Released(entries lock.Entries) lock.Entries {
	entries = maps.Clone(entries)
	maps.DeleteFunc(entries, func(p addr.Provider, _ lock.Entry) bool { return e.InDevelopment(p) })
	return entries
}

// asRunning keeps init from looking for releases of the providers in development, on which OpenTofu and older Terraforms fail.
// Init installs no provider that is said to be running already, and connects to none. It is nil if there are none.
func (d devOverrides) asRunning() tfexec.ReattachInfo {
	if len(d) == 0 {
		return nil
	}
	providers := tfexec.ReattachInfo{}
	for p := range d {
		address := tfexec.ReattachConfigAddr{Network: "unix", String: "unused"}
		providers[p.String()] = tfexec.ReattachConfig{Protocol: "grpc", ProtocolVersion: 5, Pid: 1, Test: true, Addr: address}
	}
	return providers
}

const reattachVariable = "TF_REATTACH_PROVIDERS"

// skipIn adds those to the ones that the user says are running, for an init that is started directly.
func (d devOverrides) skipIn(env map[string]string) {
	providers := jsondoc.FromValid([]byte(cmp.Or(env[reattachVariable], "{}")))
	for address, config := range d.asRunning() {
		running, _ := json.Marshal(config) // plain fields only
		providers.Set(address, jsondoc.FromValid(running))
		env[reattachVariable] = string(providers.Compact())
	}
}
