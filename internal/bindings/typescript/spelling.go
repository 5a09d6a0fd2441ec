package typescript

import (
	"regexp"
	"strings"

	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

func property(name string) string {
	if cdktf.IsIdentifier(name) {
		return name
	}
	return quoted(name)
}

// quoted is a string literal. JSON's are JavaScript's too, but for two line separators.
func quoted(text string) string { return lineSeparators.Replace(textfile.Quote(text)) }

var lineSeparators = strings.NewReplacer("\u2028", `\u2028`, "\u2029", `\u2029`)

// globals are those that a module's file uses, or the helpers that a compiler adds to it.
var globals = strings.Fields("Object Function Error TypeError Array String Symbol Reflect")

// A tag in a description could make the compiler drop or skip something.
var docTag = regexp.MustCompile(`(^|[\s{])@|@(internal|ts-|jsx)`)

// comment makes a doc comment of any text, or nothing of none.
func comment(indent, text string, deprecated bool) string {
	text = strings.TrimSpace(text)
	if strings.Contains(text, "@") {
		text = docTag.ReplaceAllString(text, "$1&#64;$2")
	}
	if deprecated {
		text = strings.TrimSpace(text + "\n@deprecated by its maker") // jsii wants a reason
	}
	endsLine := func(c rune) bool { return strings.ContainsRune("\r\n\u2028\u2029", c) }
	lines := strings.FieldsFunc(strings.ReplaceAll(text, "*/", "*&#47;"), endsLine)
	switch len(lines) {
	case 0:
		return ""
	case 1:
		return indent + "/** " + lines[0] + " */\n"
	}
	return indent + "/**\n" + indent + " * " + strings.Join(lines, "\n"+indent+" * ") + "\n" + indent + " */\n"
}
