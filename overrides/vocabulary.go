package overrides

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
)

var topLevelKeys = func() (keys []string) {
	for _, kind := range grammar.Kinds {
		keys = append(keys, kind.Name)
	}
	return keys
}()

// blockDepth is how many keys of a path name a block. A local value and a setting count as blocks, and so does a requirement.
func blockDepth(keys []string) int {
	switch {
	case keys[0] == grammar.Terraform && len(keys) > 1 && (keys[1] == grammar.RequiredProviders || grammar.LabelsOf(keys[1]) > 0):
		return 3
	case keys[0] == grammar.Terraform || keys[0] == grammar.Locals:
		return 2
	}
	return 1 + grammar.LabelsOf(keys[0])
}

// guardsBlocks reports whether a path may only go through a block that exists.
func guardsBlocks(keys []string) bool {
	switch keys[0] {
	case grammar.Terraform:
		return len(keys) > 1 && keys[1] == grammar.RequiredProviders
	case grammar.Locals, grammar.Comment:
		return false
	}
	return true
}

// checkVocabulary catches a typo where Terraform has a fixed set of keys, which would otherwise be created.
func checkVocabulary(path Path) error {
	check := func(i int, known []string) error {
		const inRequirement = 3 // which takes no comment
		if i >= len(path.segments) {
			return nil
		}
		if key := path.segments[i].key; slices.Contains(known, key) || key == grammar.Comment && i != inRequirement {
			return nil
		}
		return diag.Errorf("", "%s is not something that Terraform has", path.prefix(i+1)).
			WithFix("%s", diag.Choices(path.segments[i].key, known))
	}
	if err := check(0, topLevelKeys); err != nil || path.segments[0].key != grammar.Terraform {
		return err
	}
	if err := check(1, grammar.SettingsKeys); err != nil || len(path.segments) < 2 || path.segments[1].key != grammar.RequiredProviders {
		return err
	}
	return check(3, grammar.RequirementKeys)
}
