package expr

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// inside spells a string for between quotes, or for a heredoc, which has no escapes but those of templates.
func inside(n *Node, heredoc bool) string {
	if n.Kind == Template && len(n.Items) == 1 && !n.Items[0].IsDirective() {
		return "${" + n.Items[0].Source() + `}${""}` // by itself it would not be made a string
	}
	return parts(n, heredoc, false)
}

// IsDirective reports whether n can stand in a template as a %{for} or an %{if}.
func (n *Node) IsDirective() bool {
	return n.Kind == Join || n.Kind == Operator && n.Flag && n.Items[1].IsString() && n.Items[2].IsString()
}

// parts spells a string's parts. Followed says that a directive comes next.
func parts(n *Node, heredoc, followed bool) string {
	var b strings.Builder
	all := n.Parts()
	for i, part := range all {
		switch {
		case part.Kind == Text:
			b.WriteString(literal(part.Text, heredoc, followed || i+1 < len(all)))
		case part.Kind == Join:
			loop := part.Items[0]
			b.WriteString("%{ " + loop.loopHeader() + loop.Items[0].Source() + " }" + parts(loop.Items[1], heredoc, true) + "%{ endfor }")
		case part.IsDirective():
			b.WriteString("%{ if " + part.Items[0].Source() + " }" + parts(part.Items[1], heredoc, true))
			if otherwise := parts(part.Items[2], heredoc, true); otherwise != "" {
				b.WriteString("%{ else }" + otherwise)
			}
			b.WriteString("%{ endif }")
		default:
			b.WriteString("${" + part.Source() + "}")
		}
	}
	return b.String()
}

// literal makes text stand for itself. Followed says that an interpolation or a directive comes next.
func literal(text string, heredoc, followed bool) string {
	var b strings.Builder
	for text != "" {
		rest := strings.TrimLeft(text, "$%")
		switch signs := text[:len(text)-len(rest)]; {
		case rest == "" && followed:
			b.WriteString(`${"` + signs + `"}`) // or they would join with what follows
		case len(signs) == 1 && strings.HasPrefix(rest, "{"):
			b.WriteString(signs + signs)
		case len(signs) > 1 && strings.HasPrefix(rest, "{"):
			// The parser misreads a doubled sign after another sign.
			b.WriteString(strings.NewReplacer("$", `\u0024`, "%", `\u0025`).Replace(signs))
		default:
			b.WriteString(signs)
		}
		end := strings.IndexAny(rest+"$", "$%")
		if heredoc {
			b.WriteString(rest[:end])
		} else {
			escape(&b, rest[:end])
		}
		text = rest[end:]
	}
	return b.String()
}

func escape(b *strings.Builder, text string) {
	for _, c := range text {
		switch short := strings.IndexRune("\"\\\n\r\t", c); {
		case short >= 0:
			b.WriteString(`\` + `"\nrt`[short:short+1])
		case unicode.IsPrint(c):
			b.WriteRune(c)
		case c > 0xffff:
			fmt.Fprintf(b, `\U%08x`, c)
		default:
			fmt.Fprintf(b, `\u%04x`, c)
		}
	}
}

// heredoc spells a string of several lines as one, if that keeps its value.
func (l layout) heredoc(n *Node) (string, bool) {
	if last := n.Parts()[len(n.Parts())-1]; !strings.HasSuffix(last.Str(), "\n") {
		return "", false
	}
	body := inside(n, true)
	lines := strings.Split(strings.TrimSuffix(body, "\n"), "\n")
	if len(lines) < 2 || strings.ContainsFunc(body, func(c rune) bool { return !unicode.IsPrint(c) && c != '\n' && c != '\t' }) {
		return "", false
	}
	mark := "EOT"
	for slices.ContainsFunc(lines, func(line string) bool { return strings.TrimSpace(line) == mark }) {
		mark += "_"
	}
	indented := "<<-" + mark
	for _, line := range lines {
		if strings.TrimSpace(line) == "" {
			indented += "\n" + line // the parser takes nothing off such a line
		} else {
			indented += l.deeper().newline() + line
		}
	}
	// The rules for indentation and escapes have corners, so the parser has the last word.
	for _, text := range []string{indented + l.newline() + mark, "<<" + mark + "\n" + body + mark} {
		if read, err := Parse(text + "\n"); err == nil && read.Source() == n.Source() {
			return text, true
		}
	}
	return "", false
}
