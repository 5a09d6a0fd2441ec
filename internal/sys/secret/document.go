package secret

import (
	"fmt"
	"regexp"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

var (
	plainReference = regexp.MustCompile(`^\$\{[^"{}]*\}$`)
	// embedded finds a secret in a file or a script that stands in a string.
	embedded = regexp.MustCompile(`(?i)(?:` + names + `)[\w.-]*(?:\\*["']?\s*=|\\*["']\s*:|:\s)|PRIVATE KEY-----|\bBearer \S`)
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
		// The last two are how environment variables and headers are listed.
		holdsOne := h.sensitive[key] || isSensitive(n) || Named(n.Get("name").Str()) || Named(n.Get("key").Str())
		for name, member := range n.Members() {
			h.walk(name, member, hidden || Named(name) || holdsOne && (name == "default" || name == "value"))
		}
	}
}

func (h hider) value(n *jsondoc.Node, hidden bool) {
	if plainReference.MatchString(n.Text) {
		return
	}
	if !hidden && !embedded.MatchString(parameter.ReplaceAllString(n.Text, "")) {
		n.Text = InURLs(n.Text)
		return
	}
	if h.numbers[n.Text] == 0 {
		h.numbers[n.Text] = len(h.numbers) + 1
	}
	n.Kind = jsondoc.String
	n.Text = fmt.Sprintf("(hidden %d)", h.numbers[n.Text])
}
