package expr

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Source spells n in the native syntax, on one line.
func (n *Node) Source() string { return layout{flat: true}.source(n) }

// SourceAt spells n as the value of an argument that is indented by some levels, over several lines where that reads better.
func (n *Node) SourceAt(depth int) string { return layout{depth: depth}.value(n) }

const widest = 80 // of an expression that stays on one line

type layout struct {
	depth int
	flat  bool
}

func (l layout) deeper() layout { return layout{l.depth + 1, l.flat} }

func (l layout) newline() string { return "\n" + strings.Repeat("  ", l.depth) }

// gap is a new line, or what stands in its place when all is on one.
func (l layout) gap(ifFlat string) string {
	if l.flat {
		return ifFlat
	}
	return l.newline()
}

// value spells what a line ends with, as an argument's or a key's value does.
func (l layout) value(n *Node) string {
	if l.flat {
		return l.source(n)
	}
	if text, ok := l.heredoc(n); ok {
		return text
	}
	isObject := func(item *Node) bool { return item.Kind == Object }
	if n.Kind == Object && len(n.Items) > 0 || n.Kind == Tuple && slices.ContainsFunc(n.Items, isObject) {
		return l.spell(n)
	}
	return l.source(n)
}

func (l layout) source(n *Node) string {
	if !l.flat && n.room(widest) >= 0 {
		if line := n.Source(); len(line) <= widest {
			return line
		}
	}
	return l.spell(n)
}

// room takes n's least length from some, and stops early, so that a large value is not spelt at each of its levels.
func (n *Node) room(left int) int {
	left -= len(n.Text) + 1
	for _, item := range n.Items {
		if item != nil && left >= 0 {
			left = item.room(left)
		}
	}
	return left
}

func (l layout) spell(n *Node) string {
	switch n.Kind {
	case Null:
		return "null"
	case Text, Template:
		return `"` + inside(n, false) + `"`
	case Join:
		return `"` + inside(Of(Template, "", n), false) + `"`
	case Tuple:
		return l.list("[", n.Items, "]", ",")
	case Object:
		return l.object(n)
	case Attribute:
		return l.subject(n.Items[0]) + "." + n.Text
	case Index:
		return l.subject(n.Items[0]) + "[" + n.Items[1].Source() + "]"
	case Splat:
		return l.subject(n.Items[0]) + "[*]" + n.Items[1].Source()
	case Call:
		return l.call(n)
	case Operator:
		return l.operation(n)
	case For:
		return l.loop(n)
	}
	return n.Text
}

// subject spells what an attribute or an index is taken of.
func (l layout) subject(n *Node) string {
	switch {
	case n.Kind == Splat && n.startsAtItem():
		// Parentheses cannot stand within a splat, so only the older spelling can have ended this one.
		return l.subject(n.Items[0]) + ".*" + strings.NewReplacer("[", ".", "]", "").Replace(n.Items[1].Source())
	case n.Kind == Splat || n.Kind == Operator || n.Kind == Number:
		return "(" + l.source(n) + ")"
	}
	return l.source(n)
}

func (n *Node) startsAtItem() bool {
	return n.Kind == Item || (n.IsStep() || n.Kind == Splat) && n.Items[0].startsAtItem()
}

// list spells items between brackets. Last follows the last of them when each has a line.
func (l layout) list(open string, items []*Node, end, last string) string {
	sources := make([]string, len(items))
	for i, item := range items {
		if item.Kind == Object {
			sources[i] = l.deeper().value(item)
		} else {
			sources[i] = l.deeper().source(item)
		}
		if i == 0 && open == "[" && strings.HasPrefix(sources[i], "for") && startsWithFor(item) {
			sources[i] = "(" + sources[i] + ")"
		}
	}
	if l.flat || len(items) == 0 {
		return open + strings.Join(sources, ", ") + strings.TrimSuffix(last, ",") + end
	}
	return open + l.deeper().newline() + strings.Join(sources, ","+l.deeper().newline()) + last + l.newline() + end
}

func startsWithFor(n *Node) bool {
	return n.Kind == Name && n.Text == "for" || n.Kind != Call && len(n.Items) > 0 && startsWithFor(n.Items[0])
}

func (l layout) object(n *Node) string {
	var members []string
	for name, value := range n.Pairs() {
		members = append(members, key(name)+" = "+l.deeper().value(value))
	}
	if len(members) == 0 {
		return "{}"
	}
	return "{" + l.deeper().gap(" ") + strings.Join(members, l.deeper().gap(", ")) + l.gap(" ") + "}"
}

func key(n *Node) string {
	switch {
	case n.Kind == Path, n.Kind == Text && IsIdentifier(n.Text) && !slices.Contains([]string{"for", "null", "true", "false"}, n.Text):
		return n.Text
	case n.IsString():
		return n.Source()
	}
	return "(" + n.Source() + ")"
}

// IsIdentifier reports whether a name needs no quotes.
func IsIdentifier(name string) bool {
	for i, c := range []byte(name) {
		if c >= 0x80 {
			return !strings.HasPrefix(name, "\ufeff") && hclsyntax.ValidIdentifier(name)
		}
		if c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c != '-' && (c < '0' || c > '9')) {
			return false
		}
	}
	return name != ""
}

func (l layout) call(n *Node) string {
	if n.Flag {
		return l.list(n.Text+"(", n.Items, ")", "...")
	}
	// A last argument that has brackets of its own opens on the call's line.
	if last := len(n.Items) - 1; !l.flat && last >= 0 && slices.Contains([]Kind{Object, Tuple, For}, n.Items[last].Kind) {
		if start := Of(Call, n.Text, n.Items[:last]...); start.room(widest/2) >= 0 {
			opening := strings.TrimSuffix(start.Source(), ")")
			if last > 0 {
				opening += ", "
			}
			return opening + l.spell(n.Items[last]) + ")"
		}
	}
	return l.list(n.Text+"(", n.Items, ")", ",")
}

var binding = map[string]int{
	Choice: 0,
	"||":   1,
	"&&":   2,
	"==":   3,
	"!=":   3,
	"<":    4,
	"<=":   4,
	">":    4,
	">=":   4,
	"+":    5,
	"-":    5,
	"*":    6,
	"/":    6,
	"%":    6,
}

const unary = 7

func (n *Node) binding() int {
	switch {
	case n.Kind == Operator && len(n.Items) > 1:
		return binding[n.Text]
	case n.Kind == Operator || n.Kind == Number && n.Text[0] == '-':
		return unary
	}
	return unary + 1
}

// operand puts parentheses around what binds less tightly than it must.
func (l layout) operand(n *Node, least int) string {
	if n.binding() < least {
		return "(" + l.source(n) + ")"
	}
	return l.source(n)
}

func (l layout) operation(n *Node) string {
	switch own := n.binding(); len(n.Items) {
	case 1:
		return n.Text + l.operand(n.Items[0], own+1)
	case 2:
		return l.operand(n.Items[0], own) + " " + n.Text + " " + l.operand(n.Items[1], own+1)
	default:
		return l.operand(n.Items[0], own+1) + " ? " + l.operand(n.Items[1], own+1) + " : " + l.operand(n.Items[2], own)
	}
}

func (n *Node) loopHeader() string {
	names := n.Value
	if n.Key != "" && (n.Items[1].Uses(n.Key) || n.Items[2].Uses(n.Key) || n.Items[3].Uses(n.Key)) {
		names = n.Key + ", " + names
	}
	return "for " + names + " in "
}

func (l layout) loop(n *Node) string {
	inner := l.deeper()
	text := n.loopHeader() + inner.operand(n.Items[0], 1) + " : "
	if n.Items[2] != nil {
		text += inner.source(n.Items[2]) + " => "
	}
	text += inner.source(n.Items[1])
	if n.Flag {
		text += " ..."
	}
	if n.Items[3] != nil {
		text += inner.gap(" ") + "if " + inner.source(n.Items[3])
	}
	if n.Items[2] != nil {
		return "{" + inner.gap(" ") + text + l.gap(" ") + "}"
	}
	return "[" + inner.gap("") + text + l.gap("") + "]"
}
