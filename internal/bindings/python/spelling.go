package python

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var keywords = strings.Fields(`False None True and as assert async await break class continue def del elif else except finally for from
	global if import in is lambda nonlocal not or pass raise return try while with yield`)

var byteUnit = regexp.MustCompile(`(^|[^A-Z])([KMG]i)B($|[^a-z])`)

// snake is the name that jsii derives from one of TypeScript's: k8SVersion is k8_s_version.
func snake(name string) string {
	if strings.Contains(name, "iB") {
		name = byteUnit.ReplaceAllString(name, "$1${2}b$3")
	}
	letters := []rune(name)
	var b strings.Builder
	for i, c := range letters {
		if i > 0 && unicode.IsUpper(c) {
			before := letters[i-1]
			endsAcronym := unicode.IsUpper(before) && i+1 < len(letters) && unicode.IsLower(letters[i+1])
			if unicode.IsLower(before) || unicode.IsDigit(before) || endsAcronym {
				b.WriteByte('_')
			}
		}
		b.WriteRune(unicode.ToLower(c))
	}
	return identifier(b.String())
}

// identifier changes only a name that Python would refuse.
func identifier(name string) string {
	if slices.Contains(keywords, name) {
		return name + "_"
	}
	name = strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return c
		}
		return '_'
	}, name)
	if strings.IndexFunc(name, unicode.IsDigit) == 0 {
		return "_" + name
	}
	return name
}

// names are those of one class, or the parameters of one function.
type names map[string]bool

// claim keeps apart two names that differ only in TypeScript.
func (taken names) claim(name string) string {
	for taken[name] {
		name += "_"
	}
	taken[name] = true
	return name
}

// builtin spells one of Python's own names, which a member may hide.
func (taken names) builtin(name string) string {
	if taken[name] {
		return "_builtins." + name
	}
	return name
}

// escaped is text for the inside of a string that some quote ends. Line ends stay, unless that is a single one.
func escaped(text string, quote rune, keepsLines bool) string {
	var b strings.Builder
	for _, c := range text {
		switch {
		case c == '\\' || c == quote:
			b.WriteString(`\` + string(c))
		case unicode.IsPrint(c) || c == '\n' && keepsLines:
			b.WriteRune(c)
		default:
			fmt.Fprintf(&b, `\U%08x`, c)
		}
	}
	return b.String()
}

func quoted(text string) string { return `"` + escaped(text, '"', false) + `"` }

// described is a description for a docstring. doctest would run what follows a prompt.
func described(text string, deprecated bool) string {
	if deprecated {
		text = "(deprecated) " + text
	}
	return strings.TrimSpace(strings.NewReplacer(">>>", "> > >", "\r\n", "\n", "\t", " ").Replace(text))
}

// docstring makes a statement of any text, or nothing of none.
func docstring(indent, text string) string {
	if text == "" {
		return ""
	}
	lines := strings.Split(escaped(text, '"', true), "\n")
	if len(lines) > 1 {
		lines = append(lines, "")
	}
	return indent + `"""` + strings.Join(lines, "\n"+indent) + `"""` + "\n"
}
