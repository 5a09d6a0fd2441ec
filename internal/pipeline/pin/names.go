package pin

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project"
)

// StrayRules warns of each policy for a name that nothing has, which would otherwise be ignored silently.
func StrayRules(p *project.Project, sets []*require.Set) (warnings []*diag.Diagnostic) {
	var providers, modules []string
	for _, declared := range p.Providers {
		providers = append(providers, declared.Name)
	}
	for _, declared := range p.Modules {
		modules = append(modules, declared.Name)
	}
	for _, set := range sets {
		for _, provider := range set.Providers {
			providers = append(providers, provider.Names()...)
		}
		for _, call := range set.Calls {
			modules = append(modules, call.Names()...)
		}
	}
	check := func(rules map[string]project.Rule, kind string, known []string) {
		for _, name := range slices.Sorted(maps.Keys(rules)) {
			if !slices.ContainsFunc(known, func(other string) bool { return strings.EqualFold(other, name) }) {
				rule := rules[name]
				warnings = append(warnings, diag.Warningf(rule.Where, "%s names no %s of this project", rule.Key, kind).
					WithFix("%s", diag.Choices(name, known)))
			}
		}
	}
	for _, layer := range append([]project.Layer{p.Pinning.Project}, p.Pinning.Stacks...) {
		check(layer.Providers, "provider", providers)
		check(layer.Modules, "module", modules)
	}
	return warnings
}
