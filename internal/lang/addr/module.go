package addr

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// Module is a module call's source.
type Module struct {
	// Source is in the form that the engines take: as spelled, except that tfr:// is rewritten.
	Source string
	// Host, Package and Subdir are set for a registry module. An empty Host is the engine's own registry.
	Host, Package, Subdir string
	// Pin is the version in a tfr:// source's query.
	Pin string
}

// IsLocal reports whether source is a relative path.
func IsLocal(source string) bool {
	source = strings.ReplaceAll(source, `\`, "/")
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}

// ParseModule classifies a source. Only a malformed tfr:// source is an error: the rest is the engine's to judge.
func ParseModule(source string) (Module, error) {
	m := Module{Source: source}
	rest, tfr := strings.CutPrefix(source, "tfr://")
	hasBadQuery := false
	if tfr {
		path, rawQuery, hasQuery := strings.Cut(rest, "?")
		m.Source = strings.TrimPrefix(path, "/")
		// A "+" is build metadata here, not a space.
		query, err := url.ParseQuery(strings.ReplaceAll(rawQuery, "+", "%2B"))
		m.Pin = query.Get("version")
		hasBadQuery = hasQuery && (err != nil || len(query) != 1 || m.Pin == "")
	}
	parsed, err := tfaddr.ParseModuleSource(m.Source)
	if hasBadQuery || err != nil || IsLocal(m.Source) {
		if tfr {
			const message = "%q is not a source such as tfr://HOST/NAMESPACE/NAME/SYSTEM?version=1.2.3, or tfr:///NAMESPACE/NAME/SYSTEM"
			return Module{}, fmt.Errorf(message, secret.InURLs(source))
		}
		return m, nil
	}
	m.Package = parsed.Package.ForRegistryProtocol()
	m.Subdir = parsed.Subdir
	if address, _, _ := strings.Cut(m.Source, "//"); strings.Count(address, "/") == 3 {
		m.Host = parsed.Package.Host.String()
	}
	return m, nil
}

// IsRegistry reports whether m has versions.
func (m Module) IsRegistry() bool { return m.Package != "" }

// Address identifies the module under both engines, in any letter case, and whatever folder of it is called.
// It holds no credentials, so it may be printed.
func (m Module) Address() string {
	switch {
	case !m.IsRegistry():
		return secret.InURLs(m.Source)
	case IsDefaultHost(m.Host):
		return strings.ToLower(m.Package)
	}
	return strings.ToLower(m.Host + "/" + m.Package)
}

// AsLocal spells a path as a module's source.
func AsLocal(path string) string {
	if IsLocal(path) || filepath.IsAbs(path) {
		return path
	}
	return "./" + path
}
