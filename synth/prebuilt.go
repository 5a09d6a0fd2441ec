package synth

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/bindings"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
)

// Replaced describes what ReplacePrebuilt did.
type Replaced struct {
	Packages []Prebuilt `json:"packages"`
	// Rewritten are the files whose imports have changed, and Proved the stacks that have not.
	Rewritten []string `json:"rewritten"`
	Proved    []string `json:"proved"`
	// Folder has the bindings.
	Folder string `json:"folder"`
	// Uninstall is the command that removes what the project no longer needs, or "".
	Uninstall string `json:"uninstall,omitempty"`
}

// Prebuilt is a provider package that the project has, or that one of its dependencies has.
type Prebuilt struct {
	Name string `json:"name"`
	// Provider is the local name of the bindings in its place, with their Version and Constraint. It is "" if the app did not import it.
	Provider   string `json:"provider,omitempty"`
	Version    string `json:"version,omitempty"`
	Constraint string `json:"constraint,omitempty"`
	// Listed says that the project has it among its dependencies.
	Listed bool `json:"listed"`
	// NeededBy are the dependencies and the files that go on using it.
	NeededBy []string `json:"neededBy,omitempty"`
}

// ReplacePrebuilt takes a TypeScript, JavaScript or Python app off its prebuilt provider packages. It declares and locks
// each provider, generates the bindings and rewrites the imports. Unless every stack is then the same, it undoes all that and fails.
func ReplacePrebuilt(ctx context.Context, options Options) (*Replaced, error) {
	return within(ctx, options, func(checkouts []*checkout.Checkout) (*Replaced, error) {
		done, err := synthesis.ReplacePrebuilt(ctx, checkouts, options.internal())
		if err != nil {
			return nil, err
		}
		return describeReplaced(done), nil
	})
}

func describeReplaced(done *synthesis.Replaced) *Replaced {
	result := &Replaced{
		Packages:  []Prebuilt{},
		Folder:    done.Project.Label(bindings.FolderOfCDKTF(done.Project)),
		Rewritten: append([]string{}, done.Rewritten...),
		Proved:    append([]string{}, done.Proved...),
		Uninstall: done.Uninstall(),
	}
	locked := lockedVersions(done.Versions)
	for _, p := range done.Packages {
		described := Prebuilt{Name: p.Name, Listed: p.IsListed, NeededBy: p.NeededBy}
		if p.Provider != nil {
			described.Provider = p.Provider.Name
			described.Version = locked[p.Provider.Name]
			described.Constraint = done.Project.ProviderNamed(p.Provider.Name).Constraint.String()
		}
		result.Packages = append(result.Packages, described)
	}
	return result
}
