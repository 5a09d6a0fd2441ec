package grammar

import "strings"

// referred has the kind of block that a reference's first name stands for. It is empty for what the engine itself provides.
// Any other name is a resource's type.
var referred = map[string]string{
	"var": Variable, "local": Locals, Module: Module, Data: Data, Ephemeral: Ephemeral, Action: Action,
	"count": "", "each": "", "path": "", "self": "", "terraform": "", "tofu": "",
}

// Reference is the names of one such as data.aws_ami.main.id, cut where the block that they name ends.
type Reference struct {
	// Kind is that of the block. It is empty if the names are too few, or are the engine's own, as path.module is.
	Kind string
	// Type is set for the kinds that have two labels. A local value's Name is its own.
	Type, Name string
	// Head are the names that say which block it is, and Rest those that lead into its value.
	Head, Rest []string
}

// ReferenceOf takes at least one name.
func ReferenceOf(names []string) Reference {
	kind, isKeyword := referred[names[0]]
	length := 2
	if !isKeyword {
		kind = Resource
	} else if Of(kind).Labels == 2 {
		length = 3
	}
	if len(names) < length {
		return Reference{Head: names}
	}
	r := Reference{Kind: kind, Name: names[length-1], Head: names[:length], Rest: names[length:]}
	if kind == Resource || length == 3 {
		r.Type = names[length-2]
	}
	return r
}

// Address is that of the block, or of the engine's own value.
func (r Reference) Address() string { return strings.Join(r.Head, ".") }

// AddressOf is how expressions and messages name a top-level block or a local value, as in var.region or aws_vpc.main.
func AddressOf(kind string, labels ...string) string {
	switch kind {
	case Resource:
		return strings.Join(labels, ".")
	case Variable:
		kind = "var"
	case Locals:
		if len(labels) > 0 {
			kind = "local"
		}
	}
	return strings.Join(append([]string{kind}, labels...), ".")
}
