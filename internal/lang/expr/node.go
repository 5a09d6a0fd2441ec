// Package expr is a Terraform expression as one small tree, which is the same for the two syntaxes.
// It has no parentheses, and a string has the same parts however it was quoted.
package expr

import (
	"iter"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Kind says what a node's Text and Items are.
type Kind uint8

// The kinds.
const (
	Null      Kind = iota
	Bool           // Text
	Number         // Text, in decimal
	Text           // Text, which is never a template
	Template       // Items, joined as a string. No two texts are side by side, and one at least is no text.
	Tuple          // Items
	Object         // Items are keys and values in turn
	Path           // Text is a key with dots, such as aws.replica among a module's providers
	Name           // Text
	Attribute      // Items[0].Text
	Index          // Items[0][Items[1]]
	Splat          // Items[1] for each Item of Items[0]
	Item           // within a Splat
	Call           // Text(Items...). Flag expands the last.
	Operator       // Text applied to one, two or three Items. Flag marks a %{if} directive.
	For            // over Items[0], giving Items[1], with the key Items[2] and the condition Items[3] or nil. Flag groups.
	Join           // the For in Items[0], as a %{for} directive
)

// Choice is the Text of a conditional.
const Choice = "?"

// Node is an expression. It does not change once it is made.
type Node struct {
	Kind Kind
	Flag bool
	// Line is where it starts in its file, or 0.
	Line  int32
	Text  string
	Items []*Node
	// Key and Value are the names that a For binds. Key may be empty.
	Key, Value string
}

// String makes text, in the normal form that the engines give every string.
func String(text string) *Node { return &Node{Kind: Text, Text: cty.NormalizeString(text)} }

// Of makes a node that has no position.
func Of(kind Kind, text string, items ...*Node) *Node {
	return &Node{Kind: kind, Text: text, Items: items}
}

// Joined makes one string of parts.
func Joined(parts ...*Node) *Node {
	var flat []*Node
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			flat = append(flat, String(text.String()))
			text.Reset()
		}
	}
	for _, outer := range parts {
		for _, part := range outer.Parts() {
			if part.Kind == Text {
				text.WriteString(part.Text)
			} else {
				flush()
				flat = append(flat, part)
			}
		}
	}
	if len(flat) == 0 {
		return String(text.String())
	}
	flush()
	return Of(Template, "", flat...)
}

// Parts returns those of a template, and any other node as its only one.
func (n *Node) Parts() []*Node {
	if n.Kind == Template {
		return n.Items
	}
	return []*Node{n}
}

// Is reports whether n exists and is of a kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// IsScalar reports whether n is a literal number, boolean or text.
func (n *Node) IsScalar() bool { return n.Is(Number) || n.Is(Bool) || n.Is(Text) }

// IsString reports whether n is a text or a template.
func (n *Node) IsString() bool { return n.Is(Text) || n.Is(Template) }

// IsCollection reports whether n is a tuple or an object that is written out.
func (n *Node) IsCollection() bool { return n.Is(Tuple) || n.Is(Object) }

// IsStep reports whether n is an attribute or an index of Items[0].
func (n *Node) IsStep() bool { return n.Is(Attribute) || n.Is(Index) }

// IsChoice reports whether n is a conditional.
func (n *Node) IsChoice() bool { return n.Is(Operator) && n.Text == Choice }

// Calls reports whether n is a call of a function.
func (n *Node) Calls(function string) bool { return n.Is(Call) && n.Text == function }

// Str returns a text, and "" for anything else.
func (n *Node) Str() string {
	if n.Is(Text) {
		return n.Text
	}
	return ""
}

// Pairs yields an object's keys with their values, and nothing for any other node.
func (n *Node) Pairs() iter.Seq2[*Node, *Node] {
	return func(yield func(key, value *Node) bool) {
		for i := 0; n.Is(Object) && i < len(n.Items); i += 2 {
			if !yield(n.Items[i], n.Items[i+1]) {
				return
			}
		}
	}
}

// Member returns the value that an object has at a fixed key, or nil.
func (n *Node) Member(name string) (member *Node) {
	for key, value := range n.Pairs() {
		if key.Is(Text) && key.Text == name {
			member = value
		}
	}
	return member
}

// FixedKeys returns an object's keys, and false if it is no object, or one is computed or given twice.
func (n *Node) FixedKeys() (keys []string, ok bool) {
	if !n.Is(Object) {
		return nil, false
	}
	for key := range n.Pairs() {
		if key.Kind != Text && key.Kind != Path {
			return nil, false
		}
		keys = append(keys, key.Text)
	}
	return keys, len(sorted.Set(keys)) == len(keys)
}

// Runs cuts an object into the fewest objects, in order, in each of which no two keys can be equal.
func (n *Node) Runs() (runs []*Node) {
	var seen map[string]bool // nil after a computed key
	for key, value := range n.Pairs() {
		fixed := key.Kind == Text || key.Kind == Path
		if seen == nil || !fixed || seen[key.Text] {
			runs = append(runs, &Node{Kind: Object, Line: key.Line})
			seen = map[string]bool{}
		}
		runs[len(runs)-1].Items = append(runs[len(runs)-1].Items, key, value)
		seen[key.Text] = true
		if !fixed {
			seen = nil
		}
	}
	return runs
}

// Walk visits n and, while visit says so, all within it.
func (n *Node) Walk(visit func(*Node) bool) {
	if n != nil && visit(n) {
		for _, item := range n.Items {
			item.Walk(visit)
		}
	}
}

// WithItems returns n with what change makes of each item, and n itself if that keeps them all.
func (n *Node) WithItems(change func(i int, item *Node) *Node) *Node {
	changed := n
	for i, item := range n.Items {
		if other := change(i, item); other != item {
			if changed == n {
				changed = new(*n)
				changed.Items = slices.Clone(n.Items)
			}
			changed.Items[i] = other
		}
	}
	return changed
}

// WithValues is WithItems for a collection, which keeps its keys. One that is no text is given as "".
func (n *Node) WithValues(change func(key string, value *Node) *Node) *Node {
	return n.WithItems(func(i int, item *Node) *Node {
		switch {
		case n.Kind == Tuple:
			return change("", item)
		case n.Kind == Object && i%2 == 1:
			return change(n.Items[i-1].Str(), item)
		}
		return item
	})
}

// Rewrite returns n with change applied to each node, from the inside out. Change returns its argument to keep it.
func (n *Node) Rewrite(change func(*Node) *Node) *Node {
	if n == nil {
		return nil
	}
	changed := n.WithItems(func(_ int, item *Node) *Node { return item.Rewrite(change) })
	if changed != n && n.Kind == Template {
		changed = Joined(changed.Items...)
	}
	return change(changed)
}

// Dotted returns the names of a reference such as data.a.b, and nil if anything else is in it.
func (n *Node) Dotted() []string {
	switch {
	case n.Is(Name):
		return []string{n.Text}
	case n.Is(Attribute):
		if names := n.Items[0].Dotted(); names != nil {
			return append(names, n.Text)
		}
	}
	return nil
}

// References visits each longest Dotted reference in n that no for expression in it binds.
func (n *Node) References(visit func(grammar.Reference)) { n.references(nil, visit) }

func (n *Node) references(bound []string, visit func(grammar.Reference)) {
	if n == nil {
		return
	}
	if names := n.Dotted(); names != nil {
		if !slices.Contains(bound, names[0]) {
			visit(grammar.ReferenceOf(names))
		}
		return
	}
	for i, item := range n.Items {
		if n.Kind == For && i == 1 {
			bound = append(slices.Clip(bound), n.Key, n.Value)
		}
		item.references(bound, visit)
	}
}

// Uses reports whether a name that is bound outside n stands in it.
func (n *Node) Uses(name string) (used bool) {
	n.References(func(r grammar.Reference) { used = used || r.Head[0] == name })
	return used
}

// Mentions also holds for a name that a for expression in n binds.
func (n *Node) Mentions(name string) (found bool) {
	n.Walk(func(inner *Node) bool {
		found = found || inner.Kind == Name && inner.Text == name || inner.Kind == For && (inner.Key == name || inner.Value == name)
		return !found
	})
	return found
}

// With returns n with a value in each place that Uses a name. No for expression in n may bind what the value uses.
func (n *Node) With(name string, value *Node) *Node {
	if n.Is(Name) && n.Text == name {
		return value
	}
	if n == nil {
		return nil
	}
	return n.WithItems(func(i int, item *Node) *Node {
		if n.Kind == For && i > 0 && (n.Key == name || n.Value == name) {
			return item
		}
		return item.With(name, value)
	})
}
