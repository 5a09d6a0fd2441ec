// Package markdown writes text that came from anywhere so that it stays text.
package markdown

import (
	"fmt"
	"html"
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
	text = oneLine(text)
	if strings.TrimSpace(text) == "" {
		return ""
	}
	// Inside backticks, renderers disagree about a backslash before a cell's bar.
	if strings.ContainsAny(text, "`|") || strings.Contains(text, "<!--") {
		return "<code>" + Text(text) + "</code>"
	}
	return "`" + text + "`"
}

// oneLine also takes out the marks that would have a line read in another order than it is written in.
func oneLine(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c) {
			return ' '
		}
		return c
	}, text)
}

// Block shows lines as they are, in a fence that none of them can close.
func Block(language string, lines []string) string {
	var body strings.Builder
	for _, line := range lines {
		body.WriteString(oneLine(line) + "\n")
	}
	fence := "```"
	for strings.Contains(body.String(), fence) {
		fence += "`"
	}
	return fence + language + "\n" + body.String() + fence + "\n"
}

// Folded hides Markdown behind a title, which is a name.
func Folded(title, body string) string {
	return "\n<details><summary><code>" + html.EscapeString(oneLine(title)) + "</code></summary>\n\n" + body + "\n</details>\n"
}

// Shortened cuts a text that has more than some bytes.
func Shortened(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// Row is one line of a Table.
func Row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// Table lays out cells that are Markdown already. The first row is the header.
func Table(rows ...[]string) string {
	var b strings.Builder
	for i, row := range rows {
		b.WriteString(Row(row...))
		if i == 0 {
			b.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return b.String()
}
