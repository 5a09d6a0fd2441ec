package jsondoc

import (
	"slices"
	"strings"
)

// Canonical is the one form in which files are written: sorted keys, two-space indent, numbers as
// typed, no HTML escaping, and a final newline. Content hashes cover it, so it must never change.
func (n *Node) Canonical() []byte {
	return append(n.appendTo(make([]byte, 0, n.size(0)+1), 0, true), '\n')
}

// Compact is Canonical without white space.
func (n *Node) Compact() []byte { return n.appendTo(make([]byte, 0, n.size(0)), 0, false) }

// size estimates the indented length, which saves growing a buffer of many megabytes.
func (n *Node) size(depth int) int {
	if n == nil {
		return len("null")
	}
	total := len(n.Text) + 2*depth + 6
	for _, item := range n.Items {
		total += item.size(depth + 1)
	}
	for _, f := range n.Fields {
		total += len(f.Key) + 4 + f.Value.size(depth+1)
	}
	if n.Kind >= Array {
		total += 2 * depth
	}
	return total
}

func (n *Node) appendTo(b []byte, depth int, indent bool) []byte {
	switch {
	case n == nil || n.Kind == Null:
		return append(b, "null"...)
	case n.Kind == String:
		return AppendString(b, n.Text)
	case n.Kind == Array:
		b = append(b, '[')
		for i, item := range n.Items {
			b = item.appendTo(separate(b, i > 0, depth+1, indent), depth+1, indent)
		}
		return append(separate(b, false, depth, indent && len(n.Items) > 0), ']')
	case n.Kind == Object:
		b = append(b, '{')
		for i, f := range sorted(n.Fields) {
			b = append(AppendString(separate(b, i > 0, depth+1, indent), f.Key), ':')
			if indent {
				b = append(b, ' ')
			}
			b = f.Value.appendTo(b, depth+1, indent)
		}
		return append(separate(b, false, depth, indent && len(n.Fields) > 0), '}')
	}
	return append(b, n.Text...)
}

func sorted(fields []Field) []Field {
	byKey := func(a, b Field) int { return strings.Compare(a.Key, b.Key) }
	if !slices.IsSortedFunc(fields, byKey) {
		fields = slices.Clone(fields)
		slices.SortFunc(fields, byKey)
	}
	return fields
}

func separate(b []byte, comma bool, depth int, newline bool) []byte {
	if comma {
		b = append(b, ',')
	}
	if newline {
		b = append(b, '\n')
		for range depth {
			b = append(b, ' ', ' ')
		}
	}
	return b
}

// AppendString appends s as a JSON string, escaping only what JSON requires.
func AppendString(b []byte, s string) []byte {
	const hex = "0123456789abcdef"
	b = append(b, '"')
	start := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		b = append(b, s[start:i]...)
		start = i + 1
		if short := strings.IndexByte("\"\\\n\r\t", c); short >= 0 {
			b = append(b, '\\', `"\nrt`[short])
		} else {
			b = append(b, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		}
	}
	return append(append(b, s[start:]...), '"')
}

// InOrder returns n with its keys in the order in which Canonical writes them.
func (n *Node) InOrder() *Node {
	if n == nil || n.Kind < Array {
		return n
	}
	return n.copyWith(sorted(n.Fields), (*Node).InOrder)
}
