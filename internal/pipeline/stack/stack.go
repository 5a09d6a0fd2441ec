// Package stack is one Terraform module on its way from the app to the output folder,
// and the changes that are made to its document.
package stack

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/overrides"
	"github.com/tfsynth/tfsynth/pinning"
)

// Kind says where a stack comes from.
type Kind uint8

// The kinds.
const (
	FromApp     Kind = iota // CDKTF, or any other program that follows its protocol
	FromLibrary             // an app on the Go library
	Plain                   // a file of Terraform JSON
)

// Stack is a document and the files that go with it. A stage never changes the one that it is given:
// the methods that edit are for the result of Editable.
type Stack struct {
	Name string
	Kind Kind
	Doc  *jsondoc.Node
	// Source is the file that Doc was read from.
	Source string
	// Label is how messages call the Source of a plain stack. The lines of an app's output mean nothing to users.
	Label string
	// Files go into the stack's folder beside the document. They are sorted by name.
	Files []File
	// Outgrown are the asset folders among those that keep a name which is no longer the hash of what they hold.
	Outgrown []string
	Manifest protocol.ManifestStack
	// Listed says that the app's manifest described the stack, so its dependencies are known.
	Listed bool
	// Side is what the Go library said, or of a CDKTF app which versions it has overridden.
	Side protocol.Sidecar
	// Held lists, by a provider's local name, the bindings in a CDKTF stack that do not follow the project's lock.
	Held map[string][]Hold
	// Lines has, by construct path, where a CDKTF app has made a block, if that is known.
	Lines map[string]string
	// Overrides are the entries of the override file that have been applied.
	Overrides []overrides.Entry

	positions func() map[string]string // by block, from Side
}

// Hold is bindings that keep a provider at the version that they were made from. By is how messages call them.
type Hold struct {
	Version pinning.Version
	By      string
	// Name is what they call themselves, if tfsynth has made them for another project.
	Name string
}

// Editable returns a copy whose files, manifest and the named top-level members of whose document may be changed.
// The rest is shared, since a document may be very large.
func (s *Stack) Editable(keys ...string) *Stack {
	copied := *s
	copied.Doc = s.Doc.CloneAt(keys...)
	copied.Files = slices.Clone(s.Files)
	copied.Outgrown = slices.Clone(s.Outgrown)
	copied.Manifest.Dependencies = slices.Clone(s.Manifest.Dependencies)
	return &copied
}

// IsModule reports whether the stack is to be a child module.
func (s *Stack) IsModule() bool { return s.Manifest.ModuleMode }

// File is something to copy into a stack's folder.
type File = filetree.Entry

// Where says where a value came from, as closely as is known.
func (s *Stack) Where(n *jsondoc.Node) string {
	switch {
	case s.Kind != Plain:
		return "stack " + s.Name
	case n == nil:
		return s.Label
	}
	return diag.At(s.Label, int(n.Line))
}

// FromCDKTF reports whether CDKTF or its fork wrote a document.
func FromCDKTF(doc *jsondoc.Node) bool {
	metadata := doc.Get(grammar.Comment, "metadata")
	return metadata.Get("stackName").Is(jsondoc.String) && metadata.Get("version").Is(jsondoc.String)
}

// EachResource visits every resource, data source and ephemeral resource, those in check blocks included.
func (s *Stack) EachResource(visit func(kind, resourceType string, body *jsondoc.Node)) {
	owners := []*jsondoc.Node{s.Doc}
	for _, check := range s.Doc.Get(grammar.Check).Members() {
		owners = append(owners, check)
	}
	for _, owner := range owners {
		for _, kind := range grammar.Typed {
			for resourceType, named := range owner.Get(kind.Name).Members() {
				for _, body := range named.Members() {
					visit(kind.Name, resourceType, body)
				}
			}
		}
	}
}

// dropIfEmpty removes a member that has become an empty object.
func dropIfEmpty(parent *jsondoc.Node, key string) {
	if child := parent.Get(key); child.Is(jsondoc.Object) && len(child.Fields) == 0 {
		parent.Delete(key)
	}
}
