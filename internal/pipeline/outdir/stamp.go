package outdir

import (
	"bytes"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// A Terraform file proves that it is ours, and unedited, by a hash of its canonical JSON under "//".
// The hash is taken with a placeholder in its own place.
const (
	stampKey   = "tfsynth"
	hashPrefix = "sha256:"
)

var placeholder = hashPrefix + strings.Repeat("0", 64)

// unstamped returns a document that came from elsewhere with room for a stamp.
func unstamped(doc *jsondoc.Node) *jsondoc.Node {
	doc = doc.CloneAt(grammar.Comment)
	if comment := doc.Get("//"); comment != nil && comment.Kind != jsondoc.Object {
		doc.Set("//", jsondoc.NewObject().Add("comment", comment))
	}
	doc.Get("//").Delete(stampKey)
	return doc
}

// stamped renders a document with its hash. One that holds the project's path also records that path,
// which lets a clone in another place tell a move from a difference.
func stamped(doc *jsondoc.Node, projectDir string) []byte {
	stamp := doc.Ensure("//", stampKey).Set("hash", jsondoc.NewString(placeholder))
	doc.EachString(func(n *jsondoc.Node) {
		if strings.Contains(n.Text, projectDir) {
			stamp.Set("projectDir", jsondoc.NewString(projectDir))
		}
	})
	data := doc.Canonical()
	before, _, _ := bytes.Cut(data, []byte(placeholder))
	copy(data[len(before):], hashPrefix+fsutil.Digest(data))
	return data
}

// found is a Terraform file in the output folder.
type found struct {
	doc     *jsondoc.Node // nil if it does not parse
	problem error
	marked  bool         // it carries our stamp, or the remains of one
	intact  bool         // the stamp's hash matches
	files   owned.Claims // that were copied beside it
	home    string       // the project folder that it was written in, if it mentions that
}

func inspect(name string, data []byte) found {
	doc, err := textfile.ParseObject(name, data)
	if err != nil {
		return found{problem: err, marked: bytes.Contains(data, []byte(`"`+stampKey+`": {`))}
	}
	stamp := doc.Get("//", stampKey)
	f := found{doc: doc, marked: stamp != nil, home: stamp.Get("projectDir").Str()}
	f.files = owned.Claims{}
	for name, sums := range stamp.Get("files").Members() {
		f.files[name] = sums.Strings()
	}
	dropUnsafe(f.files)
	if hash := stamp.Get("hash"); hash.Is(jsondoc.String) {
		claimed := hash.Text
		hash.Text = placeholder
		f.intact = claimed == hashPrefix+fsutil.Digest(doc.Canonical())
		hash.Text = claimed
	}
	return f
}

// relocated returns the document without its stamp, as if it had been written in projectDir.
// Strings that the new document has too only look like paths of the old place, and stay.
func (f found) relocated(projectDir string, updated *jsondoc.Node) *jsondoc.Node {
	doc := f.doc.Clone()
	doc.Get("//").Delete(stampKey)
	if f.home != "" && f.home != projectDir {
		unmoved := map[string]bool{}
		updated.EachString(func(n *jsondoc.Node) { unmoved[n.Text] = true })
		doc.EachString(func(n *jsondoc.Node) {
			if !unmoved[n.Text] {
				n.Text = strings.ReplaceAll(n.Text, f.home, projectDir)
			}
		})
	}
	return doc
}

// diffDocuments compares two documents, which it may change. Either may be nil.
func diffDocuments(name string, before, after *jsondoc.Node) string {
	secret.InDocuments(before, after)
	text := func(doc *jsondoc.Node) []byte {
		if doc == nil {
			return nil
		}
		return doc.Canonical()
	}
	return owned.Diff(name, text(before), text(after))
}
