// Package markdown writes text that came from anywhere so that it stays text.
package markdown

import (
	"fmt"
	"strings"
	"unicode"
)

// Text escapes all that could be markup, a link or a mention. It gives one line, fit for a table's cell.
func Text(text string) string {
	var b strings.Builder
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	for i, c := range text {
		inWord := i > 0 && i+1 < len(text) && isAlphanumeric(text[i-1]) && isAlphanumeric(text[i+1])
		switch {
		case c == '\n':
			b.WriteString("<br>")
		case unicode.IsControl(c):
			b.WriteByte(' ')
		case c == '@' || c == '#':
			fmt.Fprintf(&b, "%c&#8203;", c) // a backslash would not stop a forge from linking it
		case c == '_' && inWord:
			b.WriteRune(c)
		case strings.ContainsRune("\\`*_[]<>|~&$", c), c == ':' && strings.HasPrefix(text[i:], "://"):
			b.WriteString(`\` + string(c))
		default:
			b.WriteRune(c)
		}
	}
	return b.String()
}

func isAlphanumeric(c byte) bool { return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }

// Code shows text as it is, on one line, in a table's cell.
func Code(text string) string {
	text = strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, text)
	if strings.TrimSpace(text) == "" {
		return ""
	}
	// Inside backticks, renderers disagree about a backslash before a cell's bar.
	if strings.ContainsAny(text, "`|") || strings.Contains(text, "<!--") {
		return "<code>" + Text(text) + "</code>"
	}
	return "`" + text + "`"
}

// Table lays out cells that are Markdown already. The first row is the header.
func Table(rows ...[]string) string {
	var b strings.Builder
	for i, row := range rows {
		b.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if i == 0 {
			b.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return b.String()
}
