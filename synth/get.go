package synth

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
)

// Bindings describes what Get did.
type Bindings struct {
	// ImportPath is the Go path that the packages are under, or for a CDKTF project the bindings folder.
	ImportPath string `json:"importPath"`
	// Versions maps each declared provider, and each registry module as "module:NAME", to its locked version.
	Versions map[string]string `json:"versions"`
	// Written and Removed list packages, or providers and modules, relative to ImportPath.
	Written []string `json:"written"`
	Removed []string `json:"removed"`
}

// Get locks every declared provider and module of a project, and generates their bindings. For tfsynth's Go library those are
// the packages that the app imports, or all of them. It runs the app only before it moves a locked version, to warn as Upgrade does.
func Get(ctx context.Context, options Options, all bool) (*Bindings, error) {
	return within(ctx, options, func(checkouts []*checkout.Checkout) (*Bindings, error) {
		scope := bindings.Declared
		if all {
			scope = bindings.Everything
		}
		got, err := synthesis.Get(ctx, checkouts, options.internal(), scope)
		if err != nil {
			return nil, err
		}
		return describeBindings(got.Folder, got.Versions), nil
	})
}

func describeBindings(folder *bindings.Folder, versions resolve.Answers) *Bindings {
	return &Bindings{
		ImportPath: folder.Location,
		Versions:   lockedVersions(versions),
		Written:    append([]string{}, folder.Changed.Written...),
		Removed:    append([]string{}, folder.Changed.Removed...),
	}
}

func lockedVersions(versions resolve.Answers) map[string]string {
	locked := map[string]string{}
	for _, a := range versions.Providers {
		locked[a.Names[0]] = a.Chosen.Version.String()
	}
	for _, a := range versions.Modules {
		locked[KindModule+":"+a.Names[0]] = a.Chosen.String()
	}
	return locked
}
