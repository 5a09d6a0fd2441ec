// Package jsondoc is a JSON tree that keeps what encoding/json loses: key order, line numbers,
// and numbers as they were typed. Reading methods accept a nil node, so lookups chain.
package jsondoc

import (
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
)

// Kind is a JSON type.
type Kind uint8

// The JSON types.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "an array", "an object"}[k]
}

// Node is one JSON value.
type Node struct {
	Kind Kind
	Line int32 // of the value, or of its key; 0 when it came from no file
	// Start and End are the value's offsets in the decoded text of that file. A copy has none.
	Start, End int32
	Text       string // a string's value, or a number or boolean as typed
	Items      []*Node
	Fields     []Field
}

// Field is a member of an object.
type Field struct {
	Key   string
	Value *Node
}

// NewString makes a string.
func NewString(s string) *Node { return &Node{Kind: String, Text: s} }

// NewBool makes a boolean.
func NewBool(b bool) *Node { return &Node{Kind: Bool, Text: strconv.FormatBool(b)} }

// NewObject makes an empty object.
func NewObject() *Node { return &Node{Kind: Object} }

// NewArray makes an array.
func NewArray(items ...*Node) *Node { return &Node{Kind: Array, Items: items} }

// NewStrings makes an array of strings.
func NewStrings(values []string) *Node {
	array := NewArray()
	for _, s := range values {
		array.Items = append(array.Items, NewString(s))
	}
	return array
}

// Is reports whether n exists and has the given kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Str returns a string's value, and "" for anything else.
func (n *Node) Str() string {
	if !n.Is(String) {
		return ""
	}
	return n.Text
}

// IsTrue reports whether n is the boolean true.
func (n *Node) IsTrue() bool { return n.Is(Bool) && n.Text == "true" }

// Get follows keys down through objects, and returns nil where there is nothing.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		i := n.index(key)
		if i < 0 {
			return nil
		}
		n = n.Fields[i].Value
	}
	return n
}

// Follow is Get in which a number is also an index of an array.
func (n *Node) Follow(keys []string) *Node {
	for _, key := range keys {
		if i, err := strconv.Atoi(key); err == nil && n.Is(Array) && i >= 0 && i < len(n.Items) {
			n = n.Items[i]
		} else {
			n = n.Get(key)
		}
	}
	return n
}

func (n *Node) index(key string) int {
	if n == nil {
		return -1
	}
	return slices.IndexFunc(n.Fields, func(f Field) bool { return f.Key == key })
}

// Set adds or replaces a member, and returns n.
func (n *Node) Set(key string, value *Node) *Node {
	if i := n.index(key); i >= 0 {
		n.Fields[i].Value = value
		return n
	}
	return n.Add(key, value)
}

// Add appends a member that the caller knows to be new, and returns n.
func (n *Node) Add(key string, value *Node) *Node {
	n.Fields = append(n.Fields, Field{key, value})
	return n
}

// Ensure is Get that puts an object wherever there is none.
func (n *Node) Ensure(keys ...string) *Node {
	for _, key := range keys {
		child := n.Get(key)
		if !child.Is(Object) {
			child = NewObject()
			n.Set(key, child)
		}
		n = child
	}
	return n
}

// Delete removes a member and returns it, or nil.
func (n *Node) Delete(key string) *Node {
	i := n.index(key)
	if i < 0 {
		return nil
	}
	removed := n.Fields[i].Value
	n.Fields = slices.Delete(n.Fields, i, i+1)
	return removed
}

// Members yields an object's members in order.
func (n *Node) Members() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		if n == nil {
			return
		}
		for _, f := range n.Fields {
			if !yield(f.Key, f.Value) {
				return
			}
		}
	}
}

// Keys lists an object's keys in order.
func (n *Node) Keys() []string {
	var keys []string
	for key := range n.Members() {
		keys = append(keys, key)
	}
	return keys
}

// List returns an array's items, or any other value as a list of one: Terraform takes a block either way.
func (n *Node) List() []*Node {
	switch {
	case n == nil || n.Kind == Null:
		return nil
	case n.Kind == Array:
		return n.Items
	}
	return []*Node{n}
}

// Strings returns the strings in List.
func (n *Node) Strings() []string {
	var values []string
	for _, item := range n.List() {
		if item.Is(String) {
			values = append(values, item.Text)
		}
	}
	return values
}

// EachString calls visit on every string value at or below n, except in "//" comments.
func (n *Node) EachString(visit func(*Node)) {
	if n == nil {
		return
	}
	if n.Kind == String {
		visit(n)
	}
	for _, item := range n.Items {
		item.EachString(visit)
	}
	for _, f := range n.Fields {
		if f.Key != "//" {
			f.Value.EachString(visit)
		}
	}
}

// Clone copies the whole tree.
func (n *Node) Clone() *Node {
	if n == nil {
		return nil
	}
	return n.copyWith(n.Fields, (*Node).Clone)
}

// copyWith returns a node like n that has some fields, and what inner makes of each value in it.
func (n *Node) copyWith(fields []Field, inner func(*Node) *Node) *Node {
	c := &Node{Kind: n.Kind, Line: n.Line, Text: n.Text, Items: slices.Clone(n.Items), Fields: slices.Clone(fields)}
	for i, item := range c.Items {
		c.Items[i] = inner(item)
	}
	for i, f := range c.Fields {
		c.Fields[i].Value = inner(f.Value)
	}
	return c
}

// CloneAt copies an object and the named members, and shares the others.
func (n *Node) CloneAt(keys ...string) *Node {
	c := &Node{Kind: n.Kind, Line: n.Line, Fields: slices.Clone(n.Fields)}
	for i, f := range c.Fields {
		if slices.Contains(keys, f.Key) {
			c.Fields[i].Value = f.Value.Clone()
		}
	}
	return c
}

// FromValid builds the tree of JSON that a program wrote. Files that people write go through textfile.
func FromValid(data []byte) *Node { return fromResult(gjson.ParseBytes(data)) }

func fromResult(r gjson.Result) *Node {
	switch r.Type {
	case gjson.Null:
		return &Node{}
	case gjson.String:
		return NewString(r.Str)
	case gjson.Number:
		return &Node{Kind: Number, Text: r.Raw}
	case gjson.True, gjson.False:
		return NewBool(r.Bool())
	}
	n := NewObject()
	if r.IsArray() {
		n.Kind = Array
	}
	r.ForEach(func(key, value gjson.Result) bool {
		if n.Kind == Array {
			n.Items = append(n.Items, fromResult(value))
		} else {
			n.Add(key.Str, fromResult(value))
		}
		return true
	})
	return n
}

// InheritLines gives n the line numbers of the values at the same keys in an earlier form of it.
func (n *Node) InheritLines(earlier *Node) {
	n.Line = earlier.Line
	inheritInArray(n.Items, earlier.Items)
	byKey := maps.Collect(earlier.Members())
	for key, value := range n.Members() {
		if old := byKey[key]; old != nil {
			value.InheritLines(old)
		}
	}
}

// inheritInArray pairs items by position. Where some were deleted or added, the positions have shifted, so it pairs equal ones.
func inheritInArray(items, earlier []*Node) {
	if len(items) == len(earlier) {
		for i, item := range items {
			item.InheritLines(earlier[i])
		}
		return
	}
	unused := map[string][]*Node{}
	for _, old := range earlier {
		text := string(old.Compact())
		unused[text] = append(unused[text], old)
	}
	for _, item := range items {
		if text := string(item.Compact()); len(unused[text]) > 0 {
			item.InheritLines(unused[text][0])
			unused[text] = unused[text][1:]
		}
	}
}

// GainedKey reports whether the last of keys is a key of an object in n, and was nothing in an earlier form of it.
func (n *Node) GainedKey(earlier *Node, keys []string) bool {
	return n.Follow(keys[:len(keys)-1]).Get(keys[len(keys)-1]) != nil && earlier.Follow(keys) == nil
}
