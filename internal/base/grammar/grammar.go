// Package grammar is the shape of a Terraform configuration: its kinds of block, their labels, and how the strings in
// them are read. To add a kind of block, add it to Kinds, and to topLevel if the engine reads anything in its body.
package grammar

import (
	"cmp"
	"slices"
	"strings"
)

// The top-level keys of a configuration.
const (
	Action    = "action"
	Check     = "check"
	Data      = "data"
	Ephemeral = "ephemeral"
	Import    = "import"
	Language  = "language"
	Locals    = "locals"
	Module    = "module"
	Moved     = "moved"
	Output    = "output"
	Provider  = "provider"
	Removed   = "removed"
	Resource  = "resource"
	Terraform = "terraform"
	Variable  = "variable"

	// Comment is ignored in the body of any block.
	Comment = "//"
)

// Kind is a kind of top-level block.
type Kind struct {
	Name string
	// Labels is how many names stand between the kind and a block's body.
	Labels int
	// Repeats says that several blocks may have the same labels.
	Repeats bool
	// Noun is what messages call a block whose first label is a type from a provider's schema. It is empty for other kinds.
	Noun string
	// Nests says that the body may have nested blocks, and so dynamic ones.
	Nests bool
	// Meta lists the arguments that are the engine's own, not a provider's or a module's.
	Meta []string
}

// MetaArguments are those of a resource that are no blocks.
var MetaArguments = []string{Count, ForEach, Provider, DependsOn}

var resourceMeta = slices.Concat(MetaArguments, []string{Lifecycle, Provisioner, Connection})

var callMeta = []string{"source", "version", "providers", Count, ForEach, DependsOn}

// Kinds lists every kind.
var Kinds = []Kind{
	{Name: Resource, Labels: 2, Noun: "resource", Nests: true, Meta: resourceMeta},
	{Name: Data, Labels: 2, Noun: "data source", Nests: true, Meta: resourceMeta},
	{Name: Ephemeral, Labels: 2, Noun: "ephemeral resource", Nests: true, Meta: resourceMeta},
	{Name: Action, Labels: 2, Nests: true},
	{Name: Provider, Labels: 1, Repeats: true, Nests: true, Meta: []string{Alias, "version", ForEach}},
	{Name: Module, Labels: 1, Meta: callMeta},
	{Name: Locals, Repeats: true},
	{Name: Output, Labels: 1},
	{Name: Variable, Labels: 1},
	{Name: Check, Labels: 1, Nests: true},
	{Name: Import, Repeats: true},
	{Name: Moved, Repeats: true},
	{Name: Removed, Repeats: true},
	{Name: Terraform, Repeats: true},
	{Name: Language, Repeats: true},
}

// Of returns the kind of a name, and the zero value if there is none.
func Of(name string) Kind {
	for i := range Kinds {
		if Kinds[i].Name == name {
			return Kinds[i]
		}
	}
	return Kind{}
}

// Typed lists the kinds whose blocks have a type from a provider's schema.
var Typed = slices.DeleteFunc(slices.Clone(Kinds), func(k Kind) bool { return k.Noun == "" })

// The keys that lead to the versions of OpenTofu that a language block admits.
const (
	CompatibleWith = "compatible_with"
	OpenTofu       = "opentofu"
)

// The keys of the terraform block that tfsynth reads or writes.
const (
	Backend           = "backend"
	Cloud             = "cloud"
	Encryption        = "encryption"
	RequiredProviders = "required_providers"
	RequiredVersion   = "required_version"
)

var (
	// SettingsKeys are all the keys of the terraform block.
	SettingsKeys = []string{Backend, Cloud, Encryption, "experiments", "provider_meta", RequiredProviders, RequiredVersion, "state_store"}
	// RequirementKeys are the keys of an entry of required_providers.
	RequirementKeys = []string{"configuration_aliases", "source", "version"}
)

// LabelsOf is the number of labels of a top-level block, or of one inside the terraform block.
func LabelsOf(name string) int {
	if name == Backend {
		return 1
	}
	return Of(name).Labels
}

// RemoteState is the type of the data source through which a stack reads another's state.
const RemoteState = "terraform_remote_state"

// ProviderOf returns the local name of the provider that a typed block uses, given its provider argument, which may be empty.
func ProviderOf(typeName, argument string) string {
	implied, _, _ := strings.Cut(typeName, "_")
	chosen, _, _ := strings.Cut(argument, ".")
	return cmp.Or(chosen, implied)
}

// ProviderOfFunction splits provider::NAME::FUNCTION, and is false for any other function.
func ProviderOfFunction(name string) (provider, function string, ok bool) {
	parts := strings.Split(name, "::")
	if len(parts) != 3 || parts[0] != Provider {
		return "", "", false
	}
	return parts[1], parts[2], true
}

// MayBeBlock reports whether keys, which hold no indexes, may lead to a block or to one of its labels, and not into a value.
// Inside a block with a schema only the provider knows, so there the answer is yes.
func MayBeBlock(keys []string) bool {
	kind := Of(keys[0])
	inBody := keys[min(1+kind.Labels, len(keys)):]
	switch {
	case kind.Name == "":
		return false
	case len(inBody) == 0:
		return true
	case kind.Name == Variable:
		return len(inBody) == 1 && inBody[0] == "validation"
	case kind.Name == Output:
		return len(inBody) == 1 && inBody[0] == "precondition"
	case kind.Name == Terraform:
		return inBody[0] != RequiredProviders || len(inBody) == 1
	case kind.Name == Resource && keys[1] == "terraform_data":
		return inBody[0] != "input" && inBody[0] != "triggers_replace"
	}
	return kind.Name != Locals && kind.Name != Module && inBody[0] != "for_each"
}
