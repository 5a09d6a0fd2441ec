package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// scope pairs the names that loops bind on the two sides, from the outside in.
type scope struct{ original, copied []string }

func (s scope) with(original, copied string) scope {
	return scope{append(slices.Clip(s.original), original), append(slices.Clip(s.copied), copied)}
}

// binder returns which loop a name on one side belongs to, or -1.
func binder(bound []string, name string) int {
	for i, other := range slices.Backward(bound) {
		if other == name {
			return i
		}
	}
	return -1
}

type mismatch struct {
	line    int
	message string
}

// mismatch returns the first difference between two expressions, or nil.
func (s scope) mismatch(a, b *expr.Node) *mismatch {
	if a == nil && b == nil {
		return nil
	} else if a == nil || b == nil {
		return &mismatch{message: "has a for expression with other parts"}
	}
	a = plain(a)
	b = plain(b)
	m := s.within(a, b)
	if m != nil && m.line == 0 {
		m.line = int(a.Line)
	}
	return m
}

func (s scope) within(a, b *expr.Node) *mismatch {
	same := a.Kind == b.Kind && a.Text == b.Text && len(a.Items) == len(b.Items) && (a.Flag == b.Flag || a.Kind == expr.Operator)
	if a.Kind == expr.Name && b.Kind == expr.Name {
		loop := binder(s.original, a.Text)
		same = loop == binder(s.copied, b.Text) && (loop >= 0 || same)
	}
	if !same {
		if describe(a) == describe(b) {
			return &mismatch{message: "differs in " + describe(a)}
		}
		return &mismatch{message: fmt.Sprintf("has %s where the original has %s", describe(b), describe(a))}
	}
	ours, theirs := byKey(a), byKey(b)
	for i := range ours {
		if a.Kind == expr.For && i == 1 {
			s = s.with(a.Key, b.Key).with(a.Value, b.Value)
		}
		if m := s.mismatch(ours[i], theirs[i]); m != nil {
			return m
		}
	}
	return nil
}

// plain drops what is only spelling: a["b"] is a.b of any map or object, a string that is made a string stays as it is,
// and merging objects that are written out gives what writing them as one does.
func plain(n *expr.Node) *expr.Node {
	switch {
	case n.Kind == expr.Index && n.Items[1].Kind == expr.Text && expr.IsIdentifier(n.Items[1].Text):
		return &expr.Node{Kind: expr.Attribute, Line: n.Line, Text: n.Items[1].Text, Items: n.Items[:1]}
	case n.Kind == expr.Template && len(n.Items) == 1 && isString(n.Items[0]):
		return n.Items[0]
	case n.Kind == expr.Operator && n.Text == "!" && n.Items[0].Kind == expr.Operator && n.Items[0].Text == "==":
		return &expr.Node{Kind: expr.Operator, Line: n.Line, Text: "!=", Items: n.Items[0].Items}
	case n.Calls("merge") && !n.Flag && len(n.Items) > 0:
		merged := &expr.Node{Kind: expr.Object, Line: n.Line}
		for _, item := range n.Items {
			item = plain(item)
			if item.Kind != expr.Object {
				return n
			}
			merged.Items = append(merged.Items, item.Items...)
		}
		return merged
	}
	return n
}

func isString(n *expr.Node) bool {
	return n.IsString() || n.Kind == expr.Join || n.IsChoice() && isString(n.Items[1]) && isString(n.Items[2])
}

// byKey sorts an object's members where their order cannot matter: a later one replaces an earlier one of its key.
func byKey(n *expr.Node) (items []*expr.Node) {
	if n.Kind != expr.Object {
		return n.Items
	}
	for _, run := range n.Runs() {
		pairs := slices.Collect(slices.Chunk(run.Items, 2))
		slices.SortFunc(pairs, func(a, b []*expr.Node) int { return strings.Compare(a[0].Text, b[0].Text) })
		items = append(items, slices.Concat(pairs...)...)
	}
	return items
}

// describe names a node without giving a literal away.
func describe(n *expr.Node) string {
	if names := n.Dotted(); names != nil {
		return strings.Join(names, ".")
	}
	switch n.Kind {
	case expr.Null, expr.Bool, expr.Path:
		return n.Source()
	case expr.Number:
		return "a number"
	case expr.Text:
		return "a text"
	case expr.Template:
		return fmt.Sprintf("a string of %d parts", len(n.Items))
	case expr.Tuple:
		return fmt.Sprintf("a list of %d", len(n.Items))
	case expr.Object:
		return fmt.Sprintf("an object of %d", len(n.Items)/2)
	case expr.Attribute:
		return "the attribute " + n.Text
	case expr.Call:
		return fmt.Sprintf("%s with %d arguments", n.Text, len(n.Items))
	case expr.Operator:
		return "the operator " + n.Text
	case expr.For, expr.Join:
		return "a for expression"
	}
	return "an index or a splat"
}
