package golang

import (
	"slices"

	"golang.org/x/mod/modfile"
)

// HasTool reports whether a module runs tfsynth as `go tool tfsynth`.
func HasTool(mod *modfile.File) bool {
	return slices.ContainsFunc(mod.Tool, func(tool *modfile.Tool) bool { return tool.Path == LibraryModule+"/cmd/tfsynth" })
}

func toolVersion(mod *modfile.File) (version string) {
	if !HasTool(mod) {
		return ""
	}
	for _, r := range mod.Require {
		if r.Mod.Path == LibraryModule {
			version = r.Mod.Version
		}
	}
	for _, r := range mod.Replace {
		if r.Old.Path == LibraryModule && (r.Old.Version == "" || r.Old.Version == version) {
			return r.New.Version
		}
	}
	return version
}
