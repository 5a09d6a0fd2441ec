// Package golang writes typed Go packages for providers and modules, and knows a Go project's folder of them.
package golang

import (
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/bindings/golang/goname"
	"github.com/tfsynth/tfsynth/internal/bindings/golang/model"
	"github.com/tfsynth/tfsynth/schema"
)

// names are the Go names in one package.
type names struct {
	objects map[*model.Object]*objectNames
	nested  []*model.Object // as they are reached
	taken   map[string]bool
}

type objectNames struct {
	// args is empty for a root. Aliases name the object's other places, so that no name moves
	// when a later version adds a place that sorts first.
	args, ref string
	aliases   []string
	path      string
	members   []string        // as in the object
	taken     map[string]bool // by those
}

// reservedMembers are the library's own fields and methods, and names whose signatures go vet insists on.
var reservedMembers = strings.Fields(`ArgsOf NestedArgs Element Expr Override MarshalJSON UnmarshalJSON MarshalXML UnmarshalXML
	GobEncode GobDecode ReadByte ReadRune UnreadByte UnreadRune WriteByte Is As Unwrap`)

var handles = []string{"Resource", "DataSource", "Ephemeral", "Provider", "Module", "New"}

// nameAll names every object below the roots after its path. Shallow ones go first, and so get the plain names.
func nameAll(handle string, roots []*model.Object) *names {
	n := &names{objects: map[*model.Object]*objectNames{}, taken: map[string]bool{"Args": true, "New": true, handle: true}}
	for queue := roots; len(queue) > 0; queue = queue[1:] {
		parent := n.of(queue[0])
		for i, m := range queue[0].Members {
			object := m.Value.Innermost().Object
			if object == nil {
				continue
			}
			name := parent.args + parent.members[i]
			if name == "Args" || parent.args == "" && slices.Contains(handles, name) {
				name += "Block"
			}
			child := n.of(object)
			if child.args != "" {
				child.aliases = append(child.aliases, claim(n.taken, name))
				continue
			}
			child.args = claim(n.taken, name)
			child.path = strings.TrimPrefix(parent.path+"."+m.Name, ".")
			n.nested = append(n.nested, object)
			queue = append(queue, object)
		}
	}
	for _, o := range n.nested {
		n.of(o).ref = claim(n.taken, n.of(o).args+"Ref")
	}
	return n
}

func (n *names) of(o *model.Object) *objectNames {
	if n.objects[o] != nil {
		return n.objects[o]
	}
	named := &objectNames{taken: map[string]bool{}}
	for _, m := range o.Members {
		name := goname.Exported(m.Name)
		if slices.Contains(reservedMembers, name) {
			name += "Attr"
		}
		named.members = append(named.members, claim(named.taken, name))
	}
	n.objects[o] = named
	return named
}

// claim returns name, with underscores added until no one else has it.
func claim(taken map[string]bool, name string) string {
	for taken[name] {
		name += "_"
	}
	taken[name] = true
	return name
}

// refType is the Go type of a reference to a value. The qualifier stands before each of the package's own types.
func (n *names) refType(t *model.Type, qualifier string) string {
	switch t.Kind {
	case schema.String:
		return "string"
	case schema.Number:
		return "tf.Number"
	case schema.Bool:
		return "tf.Bool"
	case schema.Object:
		return qualifier + n.of(t.Object).ref
	}
	if t.Element == nil {
		return "tf.Expr"
	}
	return "tf." + goname.Exported(string(t.Kind)) + "[" + n.refType(t.Element, qualifier) + "]"
}

// ArgType is the Go type of an argument, qualified in the same way. A collection's items have the type that Spread gives.
func (n *names) ArgType(t *model.Type, qualifier string) string {
	inner := t.Innermost()
	switch {
	case t.Kind == schema.Object:
		return "*" + qualifier + n.of(t.Object).args
	case n.refType(inner, "") == "tf.Expr":
		return "any"
	case t.Element == nil:
		return n.refType(t, qualifier)
	}
	item := n.refType(t.Element, qualifier)
	if inner.Kind == schema.Object {
		item = strings.TrimPrefix(n.ArgType(t.Element, qualifier), "*")
	}
	if t.Kind == schema.Map {
		return "map[string]" + item
	}
	return "[]" + item
}
