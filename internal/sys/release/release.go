// Package release says which version of tfsynth this is.
package release

import (
	"runtime/debug"
	"slices"
)

// Version is this source's. The first section of CHANGELOG.md has the same, and the packages are named after it.
const Version = "0.3.0"

// IsBuiltFrom reports whether this program is a version of tfsynth's Go module: the release's tag, or whatever the go command has fetched.
func IsBuiltFrom(modulePath, version string) bool {
	isThat := func(m *debug.Module) bool {
		if m.Replace != nil {
			return m.Path == modulePath && m.Replace.Version == version
		}
		return m.Path == modulePath && m.Version == version
	}
	build, known := debug.ReadBuildInfo()
	return version == "v"+Version || known && (isThat(&build.Main) || slices.ContainsFunc(build.Deps, isThat))
}
