package secret

import (
	"fmt"
	"regexp"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

const listing = `\b(?:name|key)\\*["']?\s*[=:]\s*\\*["']?[\w.-]*(?:` + names + `)`

var (
	plainReference = regexp.MustCompile(`^\$\{[^"{}]*\}$`)
	// embedded finds a secret in a file or a script that stands in a string.
	embedded = regexp.MustCompile(`(?i)(?:` + names + `)[\w.-]*(?:\\*["']?\s*=|\\*["']\s*:|:\s)|PRIVATE KEY-----|\bBearer \S|` + listing)
	// listed finds one in a list of names and values.
	listed = regexp.MustCompile(`(?i)` + listing)
)

// InDocuments hides the secrets of Terraform documents, any of which may be nil. Each secret gets a number,
// so that a diff shows that it changed but not what it is.
func InDocuments(documents ...*jsondoc.Node) {
	h := hider{numbers: map[string]int{}, sensitive: map[string]bool{}}
	// What one side marks as sensitive is hidden on the other too, or adding the mark would print the value.
	for _, doc := range documents {
		for _, kind := range []string{"variable", "output"} {
			for name, body := range doc.Get(kind).Members() {
				h.sensitive[name] = h.sensitive[name] || isSensitive(body)
			}
		}
	}
	for _, doc := range documents {
		if doc != nil {
			h.walk("", doc, false)
		}
	}
}

// InArguments is InDocuments for one in which only the names of arguments count, and not the labels of blocks.
func InArguments(doc *jsondoc.Node) {
	rest := jsondoc.NewObject()
	bodies := []*jsondoc.Node{rest}
	var descend func(n *jsondoc.Node, labels int)
	descend = func(n *jsondoc.Node, labels int) {
		if labels == 0 || !n.Is(jsondoc.Object) {
			bodies = append(bodies, n)
			return
		}
		for _, inner := range n.Members() {
			descend(inner, labels-1)
		}
	}
	for kind, blocks := range doc.Members() {
		if kind == grammar.Variable || kind == grammar.Output {
			rest.Add(kind, blocks)
		} else {
			descend(blocks, grammar.Of(kind).Labels)
		}
	}
	InDocuments(bodies...)
}

// IsMember reports whether what an object has at a key counts as a secret. Environment variables and headers are listed by name and value.
func IsMember(object *jsondoc.Node, key string) bool {
	return Named(key) || key == "value" && (Named(object.Get("name").Str()) || Named(object.Get("key").Str()))
}

// isIn reports whether a text holds a secret, as a script or a file may.
func isIn(text string) bool { return embedded.MatchString(parameter.ReplaceAllString(text, "")) }

func isSensitive(body *jsondoc.Node) bool {
	mark := body.Get("sensitive")
	return mark != nil && grammar.IsTrue(mark.Text)
}

type hider struct {
	numbers   map[string]int
	sensitive map[string]bool // by the name of a variable or output
}

func (h hider) walk(key string, n *jsondoc.Node, hidden bool) {
	switch n.Kind {
	case jsondoc.String, jsondoc.Number:
		h.value(n, hidden)
	case jsondoc.Array:
		for _, item := range n.Items {
			h.walk(key, item, hidden)
		}
	case jsondoc.Object:
		holdsOne := h.sensitive[key] || isSensitive(n)
		for name, member := range n.Members() {
			h.walk(name, member, hidden || IsMember(n, name) || holdsOne && (name == "default" || name == "value"))
		}
	}
}

func (h hider) value(n *jsondoc.Node, hidden bool) {
	if plainReference.MatchString(n.Text) {
		return
	}
	if !hidden && !isIn(n.Text) {
		n.Text = InURLs(n.Text)
		return
	}
	if h.numbers[n.Text] == 0 {
		h.numbers[n.Text] = len(h.numbers) + 1
	}
	n.Kind = jsondoc.String
	n.Text = fmt.Sprintf("(hidden %d)", h.numbers[n.Text])
}
