package grammar

import (
	"slices"
	"strings"
)

// Text is how the JSON syntax reads the strings at some place.
type Text uint8

// The ways to read a string.
const (
	Template Text = iota // "${...}" is an expression
	Literal              // text as it stands; references are impossible
	Bare                 // a reference is written without "${}"
)

var anyEngine = File(false)

// TextAt says how the strings at and below keys are read. Where the engines differ, as in the terraform block, they are Literal.
// The keys start at the document's root, and hold no indexes.
func TextAt(keys []string) Text {
	if keys[0] == Comment {
		return Literal
	}
	body := anyEngine
	for len(keys) > 0 && body.Text == Template {
		nested, isBlock := body.Blocks[keys[0]]
		switch {
		case isBlock:
			body = nested
			keys = keys[min(1+nested.Labels, len(keys)):]
		case slices.Contains(body.Early, keys[0]):
			return Literal
		default:
			return body.TextOf(keys[0])
		}
	}
	return body.Text
}

// HasTemplate reports whether a string that is read as a template may be more than text.
func HasTemplate(s string) bool { return strings.Contains(s, "${") || strings.Contains(s, "%{") }

var escaper = strings.NewReplacer("${", "$${", "%{", "%%{")

// Escape returns the template whose value is s.
func Escape(s string) string { return escaper.Replace(s) }

// IsTrue takes a mark such as sensitive as the engines do, which convert a string.
func IsTrue(text string) bool { return text == "true" || text == "1" || text == "${true}" }
