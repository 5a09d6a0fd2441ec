// Package prebuilt finds the prebuilt provider packages of a TypeScript or JavaScript app, and works out the edits that take it off them.
package prebuilt

import (
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
	"github.com/tfsynth/tfsynth/pinning"
)

const namePattern = `@cdkt[fn]/provider-[a-z0-9-]+`

var packageName = regexp.MustCompile(`^` + namePattern + `$`)

// Package is a prebuilt one.
type Package struct {
	Name string
	// Provider is what it was built from. It is nil unless the project's own source imports the package.
	Provider *Provider
	// IsListed says that the project's package.json has it.
	IsListed bool
	// NeededBy are the dependencies and the files that will go on using it.
	NeededBy []string
}

// Provider is what a package writes into required_providers.
type Provider struct {
	Name, Source string
	Version      pinning.Version
}

// Use is all that a project has of prebuilt packages.
type Use struct {
	Packages []Package

	project *project.Project
	// files are those to rewrite, and typeScript all of the project's own source in that language.
	files, typeScript []string
}

// Find reads the source of the npm package that a project lies in, and what is installed for that.
func Find(p *project.Project) (*Use, error) {
	u := &Use{project: p}
	own := npm.PackageOf(p.Dir)
	importers, neededBy, err := u.scan(own)
	if err != nil {
		return nil, err
	}
	for name, dependents := range own.Dependents() {
		neededBy[name] = append(neededBy[name], dependents...)
	}
	listed := own.Dependencies()
	var errs []error
	inUse := sorted.Set(slices.Collect(maps.Keys(importers)), slices.Collect(maps.Keys(neededBy)))
	for _, name := range sorted.Set(inUse, slices.Collect(maps.Keys(listed))) {
		if !packageName.MatchString(name) {
			continue
		}
		found := Package{Name: name, NeededBy: sorted.Set(neededBy[name])}
		_, found.IsListed = listed[name]
		if files := importers[name]; len(files) > 0 {
			u.files = sorted.Set(u.files, files)
			found.Provider, err = providerOf(npm.Installed(filepath.Dir(files[0]), name), name)
			errs = append(errs, diag.Locate(p.Label(files[0]), err))
		}
		u.Packages = append(u.Packages, found)
	}
	return u, errors.Join(errs...)
}

// Imported returns the packages that there is something to rewrite for.
func (u *Use) Imported() []Package {
	return slices.DeleteFunc(slices.Clone(u.Packages), func(p Package) bool { return p.Provider == nil })
}

// providerOf reads the code, since the manifest has neither the local name nor the source as it is spelt.
func providerOf(installed npm.Package, name string) (*Provider, error) {
	if installed.Dir == "" {
		return nil, diag.Errorf("", "imports %s, which is not installed", name).
			WithFix("install the project's packages: that one says which version the provider has")
	}
	code, _ := textfile.Read(fsutil.Abs(installed.Dir, "lib/provider/index.js"), name, textfile.MaxSettings)
	field := func(key string) string {
		if m := regexp.MustCompile(`(?m)^\s*` + key + `: ['"]([^'"]+)`).FindSubmatch(code); m != nil {
			return string(m[1])
		}
		return ""
	}
	p := &Provider{Name: field("terraformResourceType"), Source: field("terraformProviderSource")}
	var err error
	if p.Version, err = pinning.ParseVersion(field("providerVersion")); err != nil || p.Name == "" || p.Source == "" {
		return nil, diag.Errorf("", "imports %s %s, which does not say what it was built from", name, installed.Version()).
			WithFix("update it to a release for cdktf 0.20 or later")
	}
	return p, nil
}
