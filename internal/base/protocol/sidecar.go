package protocol

// SidecarFile lies beside a stack that the Go library wrote. It never reaches the output.
const SidecarFile = "tfsynth.json"

// SidecarFormat is the newest format of that file.
const SidecarFormat = 1

// Sidecar is the content of SidecarFile.
type Sidecar struct {
	Format       int           `json:"format"`
	Module       bool          `json:"module,omitempty"`
	Requirements []Requirement `json:"requirements,omitempty"`
	// VersionOverrides maps ProviderKey and a local name, or ModuleKey and a call's, to where code set or deleted its version.
	VersionOverrides map[string]string `json:"versionOverrides,omitempty"`
	// Positions maps "main.go:14" to the blocks made there, spelled as override paths.
	Positions map[string][]string `json:"positions,omitempty"`
	Overrides []Override          `json:"overrides,omitempty"`
	// Bindings maps the import path of each generated package in use to the types that it is for.
	Bindings map[string][]string `json:"bindings,omitempty"`
	// HashedOutputs are those that have their name from a group, in a stack that may turn out to be a module.
	HashedOutputs []Override `json:"hashedOutputs,omitempty"`
}

// HashedNameWarning is for a variable or an output.
func HashedNameWarning(kind, name string) string {
	const fix = "make it directly in the stack, or choose its name with tf.Name"
	return "its group gives this " + kind + " the name " + name + ", which callers have to type; " + fix
}

// Requirement is a provider range that a construct needs.
type Requirement struct {
	Provider   string `json:"provider"`
	Constraint string `json:"constraint"`
	At         string `json:"at"`
}

// Override says where code changed a path.
type Override struct {
	Path string `json:"path"`
	At   string `json:"at"`
}

// The keys of Sidecar.VersionOverrides start with these.
const (
	ProviderKey = "provider:"
	ModuleKey   = "module:"
)
