package project

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/pinning"
)

// DeclarationsOf works out what the arguments of `tfsynth add` declare.
func (p *Project) DeclarationsOf(entries []string, name string) ([]Declaration, error) {
	if name != "" && len(entries) > 1 {
		return nil, errors.New("--name takes one SOURCE at a time")
	}
	declarations := make([]Declaration, len(entries))
	for i, entry := range entries {
		var err error
		if declarations[i], err = p.declaration(entry, name); err != nil {
			return nil, err
		}
	}
	return declarations, nil
}

// declaration gives an entry that exists the new constraint.
func (p *Project) declaration(argument, name string) (Declaration, error) {
	entry := strings.TrimPrefix(strings.TrimPrefix(argument, "provider:"), "module:")
	source, _, _ := strings.Cut(entry, "@")
	first, _, _ := strings.Cut(source, "/")
	slashes := strings.Count(source, "/")
	isPathOrURL := strings.HasPrefix(source, ".") || strings.HasPrefix(entry, "git@") ||
		strings.Contains(source, "://") || strings.Contains(source, "::")
	startsWithRegistry := strings.Contains(first, ".") && first != "github.com" && first != "bitbucket.org"
	looksLikeProvider := !isPathOrURL && (slashes < 2 || slashes == 2 && startsWithRegistry)
	if strings.HasPrefix(argument, "provider:") || looksLikeProvider && !strings.HasPrefix(argument, "module:") {
		return p.providerDeclaration(entry, name)
	}
	m, err := ParseModule(entry)
	if err != nil {
		return Declaration{}, err
	}
	if addr.IsLocal(m.Source) && !fsutil.IsDir(p.Path(m.Source)) {
		return Declaration{}, diag.Errorf("", "the module folder %s does not exist", m.Source).
			WithFix("give a path relative to %s", FileName)
	}
	d := Declaration{List: ModulesKey, Name: name, Source: m.Source, Constraint: m.Version}
	d.Index = slices.IndexFunc(p.Modules, func(other Module) bool {
		return other.Name == cmp.Or(name, m.Name) || name == "" && other.Source == m.Source
	})
	if d.Index < 0 {
		return d, nil
	}
	other := p.Modules[d.Index]
	if other.Address() != m.Address() || other.Subdir != m.Subdir {
		return d, diag.Errorf(other.Where, "another module is already named %q", other.Name).WithFix("choose a name with --name")
	}
	d.Constraint = cmp.Or(d.Constraint, wildcard(entry), other.Version)
	return d, nil
}

func (p *Project) providerDeclaration(entry, name string) (Declaration, error) {
	provider, err := ParseProvider(entry)
	if err == nil && name != "" {
		err = addr.CheckLocalName(name)
	}
	if err != nil {
		return Declaration{}, err
	}
	d := Declaration{
		List:       ProvidersKey,
		Index:      -1,
		Name:       name,
		Source:     strings.TrimPrefix(provider.Source, "hashicorp/"),
		Constraint: provider.Constraint.String(),
	}
	other := p.ProviderNamed(cmp.Or(name, provider.Name))
	if other == nil && name == "" {
		other = p.ProviderFor("", provider.Address, pinning.Version{})
	}
	if other == nil {
		return d, nil
	}
	if other.Address.Short() != provider.Address.Short() {
		return d, diag.Errorf(other.Where, "the name %q already means %s", other.Name, other.Source).WithFix("choose another with --name")
	}
	d.Index = other.Index
	d.Constraint = cmp.Or(d.Constraint, wildcard(entry), other.Constraint.String())
	return d, nil
}

// wildcard tells "any version", which replaces a constraint, from no constraint given, which keeps it.
func wildcard(entry string) string {
	if strings.HasSuffix(entry, "@*") {
		return "*"
	}
	return ""
}
