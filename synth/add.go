package synth

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// Added describes what Add did.
type Added struct {
	Declared []Declaration `json:"declared"`
}

// Declaration is an entry of the project file.
type Declaration struct {
	// List is "terraformProviders" or "terraformModules".
	List       string `json:"list"`
	Source     string `json:"source"`
	Constraint string `json:"constraint"`
}

// Add declares providers and modules, each as SOURCE[@CONSTRAINT], or changes their constraints: all of them or none.
// Name, if set, is for a single one. In a TypeScript or Python project it goes on as Get does.
//
// Where a locked version will have to move, Add warns as Upgrade does, and fails if bindings from elsewhere hold that version.
func Add(ctx context.Context, options Options, name string, entries ...string) (*Added, error) {
	return within(ctx, options, func(all []*checkout.Checkout) (*Added, error) {
		declarations, err := all[0].Project.DeclarationsOf(entries, name)
		if err != nil {
			return nil, err
		}
		if err := synthesis.Add(ctx, all, options.internal(), declarations); err != nil {
			return nil, err
		}
		added := &Added{}
		for _, d := range declarations {
			declared := Declaration{List: d.List, Source: secret.InURLs(d.Source), Constraint: d.Constraint}
			added.Declared = append(added.Declared, declared)
		}
		return added, nil
	})
}
