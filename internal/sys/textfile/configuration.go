package textfile

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// ReadConfiguration is Read and then ParseConfiguration.
func ReadConfiguration(path, name string) (*jsondoc.Node, error) {
	data, err := Read(path, name, MaxStack)
	if err != nil {
		return nil, err
	}
	return ParseConfiguration(name, data)
}

// ParseConfiguration is ParseObject for Terraform JSON, which may be an array of objects, and may repeat the key of a block.
// The result is one object, with an array under each key that was repeated.
func ParseConfiguration(name string, data []byte) (*jsondoc.Node, error) {
	root, err := parse(name, data, true)
	if err != nil {
		return nil, err
	}
	if root.Kind == jsondoc.Array {
		whole := &jsondoc.Node{Kind: jsondoc.Object, Line: root.Line}
		for _, item := range root.Items {
			if item.Kind != jsondoc.Object {
				where := diag.At(name, int(item.Line))
				return nil, diag.Errorf(where, "each item of the top-level array must be an object, not %s", item.Kind)
			}
			whole.Fields = append(whole.Fields, item.Fields...)
		}
		root = whole
	}
	if root.Kind != jsondoc.Object {
		return nil, notAnObject(name, root)
	}
	j := &joiner{name: name}
	j.join(root, nil)
	return root, errors.Join(j.errs...)
}

type joiner struct {
	name string
	errs []error
}

func (j *joiner) join(n *jsondoc.Node, keys []string) {
	if len(n.Fields) > 1 && keys != nil && keys[len(keys)-1] == "provisioner" && grammar.MayBeBlock(keys) {
		splitIfRepeated(n)
	}
	for _, item := range n.Items {
		j.join(item, keys)
	}
	positions := make(map[string]int, len(n.Fields))
	joined := n.Fields[:0]
	for _, field := range n.Fields {
		below := append(keys, field.Key) //nolint:gocritic // it is used only until the next field
		j.join(field.Value, below)
		switch i, seen := positions[field.Key]; {
		case !seen:
			positions[field.Key] = len(joined)
			joined = append(joined, field)
		case field.Key == grammar.Comment:
		case grammar.MayBeBlock(below) && holdsObjects(joined[i].Value) && holdsObjects(field.Value):
			first := joined[i].Value
			joined[i].Value = &jsondoc.Node{Kind: jsondoc.Array, Line: first.Line, Items: append(first.List(), field.Value.List()...)}
		default:
			j.errs = append(j.errs, duplicateKey(j.name, field.Key, field.Value.Line, joined[i].Value.Line))
		}
	}
	n.Fields = joined
}

// splitIfRepeated makes an array of an object of provisioners, since joining those of one type would change when they run.
func splitIfRepeated(n *jsondoc.Node) {
	if len(sorted.Set(n.Keys())) == len(n.Fields) {
		return
	}
	for kind, settings := range n.Members() {
		n.Items = append(n.Items, (&jsondoc.Node{Kind: jsondoc.Object, Line: settings.Line}).Add(kind, settings))
	}
	n.Kind = jsondoc.Array
	n.Fields = nil
}

func holdsObjects(n *jsondoc.Node) bool {
	return n.Kind != jsondoc.Null && !slices.ContainsFunc(n.List(), func(item *jsondoc.Node) bool { return item.Kind != jsondoc.Object })
}

// CheckForEngine refuses a Terraform file that we can read, but the engines cannot.
func CheckForEngine(path, name string) error {
	data, err := Read(path, name, MaxStack)
	markedJSON := strings.HasSuffix(path, ".json") && bytes.HasPrefix(data, []byte("\ufeff"))
	if err != nil || utf8.Valid(data) && !markedJSON {
		return err
	}
	return diag.Errorf(name, "has an encoding or a byte order mark that the engines do not read").WithFix("save it as plain UTF-8")
}
