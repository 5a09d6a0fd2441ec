package protocol

import "strings"

// RemoteStatePrefix starts the name of the data source through which a stack reads another.
const RemoteStatePrefix = "cross-stack-reference-input-"

// OutputPrefix starts the name of an output through which a value crosses to another stack.
const OutputPrefix = "cross-stack-output-"

// StateFile is the name of a stack's state beside the project file, when it has no backend of its own.
func StateFile(stack string) string { return "terraform." + stack + ".tfstate" }

// StackOfStateFile undoes StateFile.
func StackOfStateFile(name string) string {
	return strings.TrimSuffix(strings.TrimPrefix(name, "terraform."), ".tfstate")
}

// NameCharacters returns what is left of an id in the name of a block.
func NameCharacters(id string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return -1
	}, id)
}

// BadStackName says why name cannot be a folder on every system, or returns "".
func BadStackName(name string) string {
	const longest = 200 // leaves room in a file name for StateFile and the engine's suffixes
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	switch {
	case name == "":
		return "it is empty"
	case len(name) > longest:
		return "it is longer than 200 bytes"
	case strings.HasPrefix(name, ".") || strings.HasSuffix(name, "."):
		return "it starts or ends with a dot"
	case strings.ContainsAny(name, `/\:*?"<>|`):
		return `it holds one of / \ : * ? " < > |`
	case strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == 0x7f }):
		return "it holds white space or a control character"
	case strings.Contains(name, "${") || strings.Contains(name, "%{"):
		return "it holds a Terraform template"
	case stem == "CON" || stem == "PRN" || stem == "AUX" || stem == "NUL":
		return "Windows reserves it"
	}
	return ""
}

// WorkSuffix ends the name of the folders that lie beside the output folder while an app runs.
const WorkSuffix = ".tfsynth-work"

// ExportFile marks the folder of a stack's export.
const ExportFile = "tfsynth.export.json"

// StacksFolder has a folder for each stack, in the output folder.
const StacksFolder = "stacks"

// PrivateFolder holds tfsynth's own records in the output folder.
const PrivateFolder = ".tfsynth"

// StatesFolder lies beside the project file, and says where the stacks have their states. People commit it.
const StatesFolder = "tfsynth.states"

// LibraryFolder is where a Go module has its copy of the library.
const LibraryFolder = "third_party/tfsynth"
