// Package schema models what a provider or module accepts, and checks a stack against that. It does no I/O.
//
// [Parse] reads the output of `terraform providers schema -json`. The types also decode from its pieces, one at a time.
package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
)

// Kind is the outermost part of a [Type].
type Kind string

// The kinds.
const (
	Dynamic Kind = "dynamic"
	String  Kind = "string"
	Number  Kind = "number"
	Bool    Kind = "bool"
	List    Kind = "list"
	Set     Kind = "set"
	Map     Kind = "map"
	Object  Kind = "object"
	Tuple   Kind = "tuple"
)

func (k Kind) isCollection() bool { return k == List || k == Set || k == Map }

// Type is a value's type.
type Type struct {
	Kind       Kind
	Element    *Type                 // of a list, set or map
	Attributes map[string]*Attribute // of an object
}

// element tolerates a collection that a caller built without one.
func (t Type) element() Type { return *cmp.Or(t.Element, &Type{Kind: Dynamic}) }

// Attribute is an argument, a result, or a member of an object.
type Attribute struct {
	// Type also describes nested attributes, as objects whose members have their own flags.
	Type        Type   `json:"type"`
	Description string `json:"description"`
	Required    bool   `json:"required"`
	Optional    bool   `json:"optional"`
	Computed    bool   `json:"computed"`
	Sensitive   bool   `json:"sensitive"`
	WriteOnly   bool   `json:"write_only"`
	Deprecated  bool   `json:"deprecated"`
	// Nested says that Type is of nested attributes, of which a value may leave the optional ones out.
	Nested bool `json:"-"`
}

// Settable reports whether a configuration may give the attribute a value.
func (a *Attribute) Settable() bool { return a.Required || a.Optional }

// Block is the body of a provider, resource or nested block, or a module's inputs or outputs.
type Block struct {
	Attributes  map[string]*Attribute   `json:"attributes"`
	Blocks      map[string]*NestedBlock `json:"block_types"`
	Description string                  `json:"description"`
	Deprecated  bool                    `json:"deprecated"`
}

// NestedBlock is a kind of block within another.
type NestedBlock struct {
	Nesting  string `json:"nesting_mode"` // single, group, list, set or map
	Block    Block  `json:"block"`
	MinItems int    `json:"min_items"`
	MaxItems int    `json:"max_items"`
}

// Function is a provider's function, or a built-in one.
type Function struct {
	Description string      `json:"description"`
	Summary     string      `json:"summary"`
	Deprecation string      `json:"deprecation_message"`
	Parameters  []Parameter `json:"parameters"`
	Variadic    *Parameter  `json:"variadic_parameter"`
	Returns     Type        `json:"return_type"`
}

// Parameter is a function's parameter.
type Parameter struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
}

// Module is a module's interface.
type Module struct {
	Inputs, Outputs Block
	// Providers lists the configuration_aliases that a caller must pass, such as "aws.replica".
	Providers []string
}

// Provider gives access to one release's schema without holding all of it.
type Provider interface {
	// Block returns the schema of a "resource", "data", "ephemeral" or "action" type, or of the "provider" block,
	// whose type is "". It returns nil if there is no such thing.
	Block(kind, typeName string) (*Block, error)
	// Function returns nil if there is no such function.
	Function(name string) (*Function, error)
}

// UnmarshalJSON reads the engines' notation: "string", or ["list", "string"].
func (t *Type) UnmarshalJSON(data []byte) error {
	if len(data) > 2 && data[0] == '"' {
		*t = Type{Kind: Kind(data[1 : len(data)-1])}
		if t.Kind != Dynamic && t.Kind != String && t.Kind != Number && t.Kind != Bool {
			return fmt.Errorf("%.80s is not a complete type", data)
		}
		return nil
	}
	var parts []json.RawMessage
	if err := json.Unmarshal(data, &parts); err != nil || len(parts) < 2 {
		return errors.New("a type must be a name, or a name with an argument")
	}
	if err := json.Unmarshal(parts[0], &t.Kind); err != nil {
		return err
	}
	switch t.Kind {
	case List, Set, Map:
		t.Element = new(Type)
		return t.Element.UnmarshalJSON(parts[1])
	case Object:
		var members map[string]Type
		err := json.Unmarshal(parts[1], &members)
		t.Attributes = make(map[string]*Attribute, len(members))
		for name, member := range members {
			t.Attributes[name] = &Attribute{Type: member, Optional: true}
		}
		return err
	case Tuple:
		return nil
	}
	return fmt.Errorf("unknown type %q", t.Kind)
}

// UnmarshalJSON reads an attribute, and folds a nested_type into its Type.
func (a *Attribute) UnmarshalJSON(data []byte) error {
	type flags Attribute
	raw := struct {
		*flags
		Nested *struct {
			Attributes map[string]*Attribute `json:"attributes"`
			Nesting    Kind                  `json:"nesting_mode"`
		} `json:"nested_type"`
	}{flags: (*flags)(a)}
	if err := json.Unmarshal(data, &raw); err != nil || raw.Nested == nil {
		return err
	}
	if err := noNull(raw.Nested.Attributes); err != nil {
		return err
	}
	object := Type{Kind: Object, Attributes: raw.Nested.Attributes}
	a.Type = object
	a.Nested = true
	if raw.Nested.Nesting.isCollection() {
		a.Type = Type{Kind: raw.Nested.Nesting, Element: &object}
	}
	return nil
}

// UnmarshalJSON reads a block, and refuses a member that is null.
func (b *Block) UnmarshalJSON(data []byte) error {
	type fields Block
	if err := json.Unmarshal(data, (*fields)(b)); err != nil {
		return err
	}
	if err := noNull(b.Attributes); err != nil {
		return err
	}
	return noNull(b.Blocks)
}

func noNull[T Attribute | NestedBlock](members map[string]*T) error {
	for name, member := range members {
		if member == nil {
			return fmt.Errorf("%.80q is null, but must be an object", name)
		}
	}
	return nil
}

// Value is the type that an expression sees when it refers to the block.
func (b *Block) Value() Type {
	t := Type{Kind: Object, Attributes: make(map[string]*Attribute, len(b.Attributes)+len(b.Blocks))}
	maps.Copy(t.Attributes, b.Attributes)
	for name, nested := range b.Blocks {
		value := nested.Block.Value()
		if kind := Kind(nested.Nesting); kind.isCollection() {
			value = Type{Kind: kind, Element: new(value)}
		}
		t.Attributes[name] = &Attribute{
			Type:        value,
			Optional:    true,
			Description: nested.Block.Description,
			Deprecated:  nested.Block.Deprecated,
		}
	}
	return t
}
