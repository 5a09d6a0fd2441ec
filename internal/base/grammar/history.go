package grammar

// Since has the first release of each engine that has some part of the language. It is empty if none has.
// OpenTofu began as a copy of Terraform, so what it has inherited has Terraform's number.
type Since struct{ Terraform, OpenTofu string }

// The first releases that read today's syntax.
const (
	FirstTerraform = "0.12.0"
	FirstOpenTofu  = "1.6.0"
)

func inherited(release string) Since { return Since{release, release} }

// The parts of the language that no path leads to.
const (
	ProviderFunction = "a provider's function"
	BuiltInFunction  = "a function of the built-in provider"
	CoreFunction     = "a function under core::"
	ProviderSource   = "a provider's source"
	ForeignProvider  = "a provider that is not hashicorp's"
	ProviderAliases  = "configuration_aliases"
	WriteOnly        = "a write-only argument"
	MoveAcrossTypes  = "a move to another resource type"
	TofuFile         = "a .tofu file"
	NestedTemplate   = "templatefile() in a template"
	WideRule         = "a validation that refers to more than its variable"
	LooseMessage     = "an error_message that is no full sentence"
	// ComputedIn goes before the path of an argument that has a reference or a call.
	ComputedIn = "an expression in "
)

// History has what came after FirstTerraform. A block or an argument goes by its path, with or without the first labels on the way.
// Each row has a sample in testdata/history.txtar, by which `make test-long` holds it against real releases.
var History = map[string]Since{
	"resource.for_each":                       inherited("0.12.6"),
	"data.for_each":                           inherited("0.12.6"),
	"module.count":                            inherited("0.13.0"),
	"module.for_each":                         inherited("0.13.0"),
	"module.depends_on":                       inherited("0.13.0"),
	"variable.validation":                     inherited("0.13.0"),
	"terraform.provider_meta":                 inherited("0.13.0"),
	"variable.sensitive":                      inherited("0.14.0"),
	"variable.nullable":                       inherited("1.1.0"),
	"moved":                                   inherited("1.1.0"),
	"terraform.cloud":                         inherited("1.1.0"),
	"output.precondition":                     inherited("1.2.0"),
	"data.lifecycle":                          inherited("1.2.0"),
	"resource.lifecycle.precondition":         inherited("1.2.0"),
	"resource.lifecycle.postcondition":        inherited("1.2.0"),
	"resource.lifecycle.replace_triggered_by": inherited("1.2.0"),
	`resource "terraform_data"`:               inherited("1.4.0"),
	`resource.provisioner "local-exec".quiet`: inherited("1.4.0"),
	"check":                             inherited("1.5.0"),
	"import":                            inherited("1.5.0"),
	"import.for_each":                   {"1.7.0", "1.7.0"},
	"import.identity":                   {"1.12.0", "1.12.0"},
	"removed":                           {"1.7.0", "1.7.0"},
	"removed.lifecycle":                 {"1.7.0", "1.10.0"},
	"removed.provisioner":               {"1.9.0", "1.10.0"},
	"ephemeral":                         {"1.10.0", "1.11.0"},
	"variable.ephemeral":                {"1.10.0", "1.11.0"},
	"output.ephemeral":                  {"1.10.0", "1.11.0"},
	"action":                            {"1.14.0", ""},
	"resource.lifecycle.action_trigger": {"1.14.0", ""},
	"variable.deprecated":               {"1.15.0", "1.10.0"},
	"output.deprecated":                 {"1.15.0", "1.10.0"},
	"variable.const":                    {"1.15.0", "1.12.0"},
	"output.type":                       {"1.15.0", ""},
	"module.ignore_nested_deprecations": {"1.15.0", ""},
	"terraform.encryption":              {"", "1.7.0"},
	"provider.for_each":                 {"", "1.9.0"},
	"module.lifecycle":                  {"", "1.11.0"},
	"resource.lifecycle.enabled":        {"", "1.11.0"},
	"data.lifecycle.enabled":            {"", "1.11.0"},
	"resource.lifecycle.destroy":        {"", "1.12.0"},
	"language":                          {"", "1.12.0"},

	`terraform.backend "oss"`:                 inherited("0.12.2"),
	`terraform.backend "cos"`:                 inherited("0.12.21"),
	`terraform.backend "kubernetes"`:          inherited("0.13.0"),
	`terraform.backend "oci"`:                 {"1.12.0", ""},
	`terraform.backend "s3".assume_role`:      inherited("1.6.0"),
	`terraform.backend "s3".endpoints`:        inherited("1.6.0"),
	`terraform.backend "s3".use_path_style`:   inherited("1.6.0"),
	`terraform.backend "s3".skip_s3_checksum`: {"1.6.3", "1.6.0"},
	`terraform.backend "s3".use_lockfile`:     {"1.10.0", "1.10.0"},

	ComputedIn + "variable.validation.error_message":  inherited("1.2.0"),
	ComputedIn + "import.id":                          inherited("1.6.0"),
	ComputedIn + "module.source":                      {"1.15.0", "1.8.0"},
	ComputedIn + "module.version":                     {"1.15.0", "1.8.0"},
	ComputedIn + "terraform.backend":                  {"", "1.8.0"},
	ComputedIn + "resource.lifecycle.prevent_destroy": {"", "1.12.0"},

	LooseMessage:         inherited("1.2.0"),
	WideRule:             {"1.9.0", "1.9.0"},
	NestedTemplate:       {"", "1.7.0"},
	ProviderSource:       inherited("0.12.20"),
	ForeignProvider:      inherited("0.13.0"),
	ProviderAliases:      inherited("0.15.0"),
	ProviderFunction:     {"1.8.0", "1.7.0"},
	CoreFunction:         {"1.8.0", "1.7.0"},
	BuiltInFunction:      {"1.8.0", "1.10.0"},
	MoveAcrossTypes:      {"1.8.0", "1.10.0"},
	WriteOnly:            {"1.11.0", "1.11.0"},
	TofuFile:             {"", "1.8.0"},
	"terraform.applying": {"1.10.0", "1.11.0"},
	"tofu.workspace":     {"", "1.9.0"},
	"tofu.applying":      {"", "1.11.0"},

	"range()":            inherited("0.12.2"),
	"uuidv5()":           inherited("0.12.2"),
	"yamldecode()":       inherited("0.12.2"),
	"yamlencode()":       inherited("0.12.2"),
	"abspath()":          inherited("0.12.4"),
	"regex()":            inherited("0.12.7"),
	"regexall()":         inherited("0.12.7"),
	"fileset()":          inherited("0.12.8"),
	"cidrsubnets()":      inherited("0.12.10"),
	"parseint()":         inherited("0.12.10"),
	"trim()":             inherited("0.12.17"),
	"trimprefix()":       inherited("0.12.17"),
	"trimsuffix()":       inherited("0.12.17"),
	"can()":              inherited("0.12.20"),
	"try()":              inherited("0.12.20"),
	"setsubtract()":      inherited("0.12.21"),
	"sum()":              inherited("0.13.0"),
	"alltrue()":          inherited("0.14.0"),
	"anytrue()":          inherited("0.14.0"),
	"textdecodebase64()": inherited("0.14.0"),
	"textencodebase64()": inherited("0.14.0"),
	"nonsensitive()":     inherited("0.15.0"),
	"one()":              inherited("0.15.0"),
	"sensitive()":        inherited("0.15.0"),
	"endswith()":         inherited("1.3.0"),
	"optional()":         inherited("1.3.0"),
	"startswith()":       inherited("1.3.0"),
	"timecmp()":          inherited("1.3.0"),
	"plantimestamp()":    inherited("1.5.0"),
	"strcontains()":      inherited("1.5.0"),
	"issensitive()":      {"1.8.0", "1.7.0"},
	"templatestring()":   {"1.9.0", "1.7.0"},
	"ephemeralasnull()":  {"1.10.0", "1.11.0"},
	"convert()":          {"1.15.0", ""},
	"base64gunzip()":     {"", "1.7.0"},
	"cidrcontains()":     {"", "1.7.0"},
	"urldecode()":        {"", "1.7.0"},
}
