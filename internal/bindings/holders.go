package bindings

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/appsource"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/pinning"
)

const ofPackage = " of "

// nameOf is what the bindings in a folder call themselves, to be told from another project's: their path in the repository,
// and their package. They may be committed, so it is the same in every clone.
func nameOf(dir string) string {
	root := cmp.Or(fsutil.Above(dir, ".git", os.Stat), fsutil.Abs(dir, "../../.."))
	name := fsutil.Show(root, dir)
	if pkg := npm.PackageOf(dir).Name(); pkg != "" {
		name += ofPackage + pkg
	}
	return name
}

// Holders returns a function that names what has most likely put a provider's version into an app, since its output does not say.
func Holders(p *project.Project, source appsource.Source) func(addr.Provider, pinning.Version) string {
	known := map[engine.Release]string{} // there may be hundreds of stacks
	return func(provider addr.Provider, version pinning.Version) string {
		release := engine.Release{Provider: provider, Version: version}
		if known[release] == "" {
			known[release] = holder(p, source, provider, version)
		}
		return known[release]
	}
}

func holder(p *project.Project, source appsource.Source, provider addr.Provider, version pinning.Version) string {
	const prebuilt = "the prebuilt package "
	dir := FolderOfCDKTF(p)
	if versionsIn(dir).Find(provider).Version == version && fsutil.Exists(filepath.Join(dir, constraintsFile)) {
		return "the bindings that `cdktf get` made in " + p.Label(dir)
	}
	if name := installedPackage(p, provider, version); name != "" {
		return prebuilt + name
	}
	if name := MentionedPackage(source, provider); name != "" {
		return prebuilt + name
	}
	return "a prebuilt package, or another project's bindings"
}

// installedPackage looks where Node does, and so also finds one that only a library of the app's depends on.
func installedPackage(p *project.Project, provider addr.Provider, version pinning.Version) string {
	for _, library := range []string{npm.CDKTF, npm.CDKTN} {
		name := "@" + library + "/provider-" + provider.Type
		installed := npm.Installed(p.Dir, name)
		if cmp.Or(installed.Get(npm.CDKTF), installed.Get(npm.CDKTN)).Get("provider", "version").Str() == version.String() {
			return name
		}
	}
	return ""
}

// MentionedPackage returns a provider's prebuilt package as an app's source or manifests spell it, in any of CDKTF's languages, or "".
func MentionedPackage(source appsource.Source, provider addr.Provider) string {
	providerType := strings.ReplaceAll(regexp.QuoteMeta(provider.Type), "-", "[-_]?")
	mention := regexp.MustCompile(`(?i)([\w@./-]*cdkt[fn][-_./]providers?[-_.]` + providerType + `(?:-go)?)(?:[^\w-]|$)`)
	for _, file := range source.Files() {
		if m := mention.FindSubmatch(file.Text); m != nil {
			return string(m[1])
		}
	}
	return ""
}
