// Package summary reads, from Terraform files that people wrote, what bears on versions, backends and
// bindings. It is a view of the blocks that config skims.
// Reading them ourselves is what lets a run with nothing new start no engine.
package summary

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Module is the files of one folder, with override files applied.
type Module struct {
	// Requirements holds the required_providers entries, and an entry for each provider that is only implied.
	Requirements map[string]*Requirement
	// RequiredAt is where the required_providers block is, unless only an override file has one, and RequiredIn that file's path.
	RequiredAt, RequiredIn string
	Calls                  map[string]*Call
	Backend                *Backend
	// RemoteStates holds the arguments of each terraform_remote_state, as Terraform JSON.
	RemoteStates map[string]*jsondoc.Node
	// Resources holds the addresses of resources and data sources.
	Resources map[string]bool
	// Protected lists the resources that have prevent_destroy.
	Protected []string
	Moves     Moves
	Variables map[string]*Variable
	Outputs   map[string]*Output
	Locals    map[string]*config.Written
	Files     []config.File
	// Digest changes with the files' content, but not with their line ends.
	Digest string
	// ConfiguresProviders says that there is a provider block.
	ConfiguresProviders bool
	// ImportsUndeclared says that an import block names a resource for which the engine has to generate the configuration.
	ImportsUndeclared bool
}

// Requirement is a provider that a module needs.
type Requirement struct {
	Source, Version string
	Aliases         []string // configuration_aliases, without the provider's name
	Implied         bool
	Where           string
	// Constraints are the parts of Version: the entry's, and then those of provider blocks.
	Constraints []Literal
	// SourceAt is the zero value for an entry without a source.
	SourceAt Literal
}

// Literal is a string in a file. Start and End are offsets in the decoded text, and take in the quotes.
type Literal struct {
	Text, Where string
	File        config.File
	Start, End  int
}

// Call is a module block. Source and Version are empty if they are not literals.
type Call struct {
	Source, Version, Where string
	Computed               bool // one of them is not
}

// Backend is a backend or cloud block, with its settings as Terraform JSON.
type Backend struct {
	Type     string
	Config   *jsondoc.Node
	Where    string
	Override bool
}

// Variable is an input.
type Variable struct {
	Type        hcl.Expression // nil for any
	Description string
	Deprecated  string
	Required    bool
	Default     hcl.Expression
	Sensitive   bool // or ephemeral
	Ephemeral   bool
}

// Output is an output.
type Output struct {
	Description string

	value, declared *config.Written
}

// Files lists the files in dir that an engine reads. Label is how messages call dir.
func Files(dir, label string, tofu bool) []config.File {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	var files []config.File
	for _, name := range Read(names, tofu) {
		files = append(files, config.File{Path: filepath.Join(dir, name), Name: path.Join(label, name)})
	}
	return files
}

// Read returns those of a folder's sorted file names that an engine reads.
func Read(names []string, tofu bool) (read []string) {
	for _, name := range names {
		if strings.HasPrefix(name, ".") || strings.Contains(name, "/") {
			continue
		}
		base := strings.TrimSuffix(name, ".json")
		_, hidden := slices.BinarySearch(names, strings.TrimSuffix(base, ".tf")+".tofu"+name[len(base):])
		if strings.HasSuffix(base, ".tf") && (!tofu || !hidden) || tofu && strings.HasSuffix(base, ".tofu") {
			read = append(read, name)
		}
	}
	return read
}

// IsVariableFile reports whether a file has the name of one.
func IsVariableFile(name string) bool {
	return strings.HasSuffix(name, ".tfvars") || strings.HasSuffix(name, ".tfvars.json")
}

// IsConfiguration reports whether either engine reads a file of that name.
func IsConfiguration(name string) bool {
	return slices.Contains([]string{".tf", ".tofu"}, filepath.Ext(strings.TrimSuffix(name, ".json")))
}

// Load reads files as one module. With an error, it has what could be read.
func Load(files []config.File) (*Module, error) {
	m := &Module{
		Files:        files,
		Requirements: map[string]*Requirement{},
		Calls:        map[string]*Call{},
		Variables:    map[string]*Variable{},
		Outputs:      map[string]*Output{},
		Locals:       map[string]*config.Written{},
		RemoteStates: map[string]*jsondoc.Node{},
		Resources:    map[string]bool{},
	}
	blocks, err := config.ReadAll(config.OverridesLast(files), func(file config.File, text []byte) ([]*config.Block, error) {
		m.Digest = fsutil.Key(m.Digest, string(fsutil.UnixLines(text)))
		return config.Skim(file, text)
	})
	m.summarize(config.Merged(blocks))
	return m, err
}

// Skim reads the module's blocks again, since keeping those of every stack would take much memory. They are not merged.
func (m *Module) Skim() []*config.Block {
	blocks, _ := config.ReadAll(config.OverridesLast(m.Files), config.Skim) // Load has reported what cannot be read
	return blocks
}

// Declares reports whether m has the resource or the module call at an address.
func (m *Module) Declares(address string) bool {
	call, isCall := strings.CutPrefix(address, grammar.Module+".")
	return m.Resources[address] || isCall && m.Calls[call] != nil
}

// Declared lists, in order, the addresses of m's managed resources and module calls.
func (m *Module) Declared() (addresses []string) {
	for address := range m.Resources {
		if grammar.ReferenceOf(strings.Split(address, ".")).Kind == grammar.Resource {
			addresses = append(addresses, address)
		}
	}
	for name := range m.Calls {
		addresses = append(addresses, grammar.AddressOf(grammar.Module, name))
	}
	slices.Sort(addresses)
	return addresses
}
