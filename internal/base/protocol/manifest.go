// Package protocol is what passes between an app and the CLI: CDKTF's manifest and names, and the sidecar file
// in which the Go library says what Terraform JSON cannot.
package protocol

// File names in an app's output.
const (
	ManifestFile = "manifest.json"
	StackFile    = "cdk.tf.json"
)

// VersionsFile holds a stack's requirements under "versions": "file".
const VersionsFile = "versions.tf.json"

// Manifest is the content of ManifestFile. Fields are in sorted order, as they are written.
type Manifest struct {
	Stacks  map[string]ManifestStack `json:"stacks"`
	Version string                   `json:"version"`
}

// ManifestStack describes one stack.
type ManifestStack struct {
	Annotations          []Annotation `json:"annotations"`
	ConstructPath        string       `json:"constructPath"`
	Dependencies         []string     `json:"dependencies"`
	ModuleMode           bool         `json:"moduleMode,omitempty"`
	Name                 string       `json:"name"`
	StackMetadataPath    string       `json:"stackMetadataPath"`
	SynthesizedStackPath string       `json:"synthesizedStackPath"`
	WorkingDirectory     string       `json:"workingDirectory"`
}

// Annotation is a message that the app attached to a construct.
type Annotation struct {
	ConstructPath string `json:"constructPath"`
	Level         string `json:"level"`
	Message       string `json:"message"`
}

// LevelWarning is the level of a warning annotation.
const LevelWarning = "@cdktf/warn"

// OwnVersion is the manifest's version when no CDKTF library wrote it.
const OwnVersion = "tfsynth"

// NewManifestStack describes a stack at its usual place.
func NewManifestStack(name string) ManifestStack {
	dir := StacksFolder + "/" + name
	return ManifestStack{
		Annotations: []Annotation{}, Dependencies: []string{}, ConstructPath: name, Name: name,
		StackMetadataPath: dir + "/metadata.json", SynthesizedStackPath: dir + "/" + StackFile, WorkingDirectory: dir,
	}
}

// TemporaryPrefix starts the names of the files that lie in a stack's folder only while the engine runs there.
// They sort after the user's own.
const TemporaryPrefix = "zzz-tfsynth"

// ReadersFile leads the engine, in a named workspace, to other stacks' local states.
const ReadersFile = TemporaryPrefix + "_override.tf.json"

// MovesFile carries the renames inside modules to the instances that only a state shows.
const MovesFile = TemporaryPrefix + "-moved.tf.json"

// VariablesFile holds the values that the engine must find without a flag.
const VariablesFile = TemporaryPrefix + ".auto.tfvars.json"

// NativeVersionsFile is VersionsFile in an export.
const NativeVersionsFile = "versions.tf"
