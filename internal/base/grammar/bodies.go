package grammar

import "slices"

// Body is what the engine itself reads in a block, whichever provider or module it is for.
type Body struct {
	// Labels is how many names stand before it.
	Labels int
	Blocks map[string]Body
	// Text is how its arguments' strings are read in JSON, apart from those in Literal and Bare.
	Text          Text
	Literal, Bare []string
	// Early lists the arguments that are needed before a plan, so that some engine takes no reference in them.
	Early []string
	// NullIsUnset says that an argument which is null might as well be left out.
	NullIsUnset bool
	// Provided says that a provider's schema describes the rest.
	Provided bool
}

// The nested blocks and arguments that several packages look for.
const (
	Lifecycle   = "lifecycle"
	Provisioner = "provisioner"
	Connection  = "connection"
	Dynamic     = "dynamic"
	Content     = "content"
	Iterator    = "iterator"
	ForEach     = "for_each"
	Count       = "count"
	DependsOn   = "depends_on"
	Alias       = "alias"
)

// TextOf says how JSON's strings are read in one of the body's arguments.
func (b Body) TextOf(argument string) Text {
	switch {
	case slices.Contains(b.Literal, argument):
		return Literal
	case slices.Contains(b.Bare, argument):
		return Bare
	}
	return b.Text
}

type blocks = map[string]Body

// DynamicBody is that of a dynamic block, apart from its content.
var DynamicBody = Body{Labels: 1, Bare: []string{Iterator}}

// File returns the body of a whole file. Only OpenTofu reads templates in a backend's settings.
func File(tofu bool) Body {
	file := Body{Blocks: topLevel(tofu)}
	for _, kind := range Kinds {
		body := file.Blocks[kind.Name]
		body.Labels = kind.Labels
		body.Provided = kind.Noun != "" || kind.Name == Provider
		if kind.Name != Locals {
			body.Bare = append(slices.Clip(body.Bare), DependsOn)
		}
		file.Blocks[kind.Name] = body
	}
	file.Blocks[Check].Blocks[Data] = file.Blocks[Data]
	return file
}

// topLevel has what Kinds does not say of each kind. File adds depends_on.
func topLevel(tofu bool) blocks {
	connection := Body{NullIsUnset: true}
	provisioner := Body{Labels: 1, Bare: []string{"when", "on_failure"}, NullIsUnset: true, Blocks: blocks{Connection: connection}}
	lifecycle := Body{Bare: []string{"ignore_changes", "replace_triggered_by"}, Blocks: blocks{
		"precondition": {}, "postcondition": {}, "action_trigger": {Bare: []string{"events", "actions"}},
	}}
	ofResources := blocks{Lifecycle: lifecycle, Provisioner: provisioner, Connection: connection}
	provider := []string{Provider}
	typed := []string{"type"}
	keywords := []string{"experiments", "edition"}
	return blocks{
		Resource:  {Bare: provider, Blocks: ofResources},
		Data:      {Bare: provider, Blocks: blocks{Lifecycle: lifecycle}},
		Ephemeral: {Bare: provider, Blocks: blocks{Lifecycle: lifecycle}},
		Action:    {Bare: provider, Blocks: blocks{"config": {Provided: true}}},
		Provider:  {Literal: []string{Alias}},
		Module:    {Early: []string{"source", "version"}, Bare: []string{"providers"}, Blocks: blocks{Lifecycle: lifecycle}},
		Output:    {Literal: []string{"description", "deprecated"}, Bare: typed, Early: typed, Blocks: blocks{"precondition": {}}},
		Variable:  {Literal: []string{"default", "description", "deprecated"}, Bare: typed, Early: typed, Blocks: blocks{"validation": {}}},
		Check:     {Blocks: blocks{"assert": {}}},
		Import:    {Bare: []string{"to", Provider}},
		Moved:     {Bare: []string{"from", "to"}},
		Removed:   {Bare: []string{"from"}, Blocks: ofResources},
		Terraform: {Text: Literal, Bare: keywords, Blocks: settingsBlocks(tofu)},
		Language:  {Text: Literal, Bare: keywords, Blocks: blocks{CompatibleWith: {Text: Literal}}},
	}
}

func settingsBlocks(tofu bool) blocks {
	settings := Body{Text: Literal, NullIsUnset: true}
	if tofu {
		settings.Text = Template
	}
	cloud := settings
	cloud.Blocks = blocks{"workspaces": settings}
	backend := cloud
	backend.Labels = 1
	target := Body{Bare: []string{"method"}}
	source := Body{Labels: 1, Bare: target.Bare}
	target.Blocks = blocks{"fallback": target}
	return blocks{
		Backend: backend, Cloud: cloud, RequiredProviders: {Text: Literal}, "provider_meta": {Labels: 1, Text: Literal},
		Encryption: {Blocks: blocks{
			"key_provider": {Labels: 2}, "method": {Labels: 2}, "state": target, "plan": target,
			"remote_state_data_sources": {Blocks: blocks{"default": target, "remote_state_data_source": source}},
		}},
	}
}

// BackendBlock names the one kind of nested block that a backend has. In any other, such as s3, an object is an argument.
var BackendBlock = map[string]string{"remote": "workspaces", "kubernetes": "exec", "oss": "assume_role", "cos": "assume_role"}
