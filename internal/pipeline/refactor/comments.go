package refactor

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
)

// remark is the comments that belong to a line of the record: the lines above it, and what follows it.
type remark struct {
	above  []string
	beside string
}

// remarks are a file's, by the key that they stand at, and for the object itself by its braces.
type remarks map[string]remark

const (
	openingBrace = "{"
	closingBrace = "}"
)

var commentPattern = regexp.MustCompile(`//[^\r\n]*|/\*(?s:.*?)\*/`)

func remarksIn(file hujson.Value) remarks {
	all := remarks{}
	last := openingBrace
	var above []string
	// A comment before the first line break is about what came before it.
	take := func(extra hujson.Extra) {
		for _, at := range commentPattern.FindAllIndex(extra, -1) {
			comment := string(extra[at[0]:at[1]])
			if strings.Contains(string(extra[:at[0]]), "\n") {
				above = append(above, comment)
			} else {
				all[last] = remark{above: all[last].above, beside: all[last].beside + " " + comment}
			}
		}
	}
	all[openingBrace] = remark{above: commentPattern.FindAllString(string(file.BeforeExtra), -1)}
	object := file.Value.(*hujson.Object)
	for _, member := range object.Members {
		take(member.Name.BeforeExtra)
		above = append(above, commentsWithin(member)...)
		key := member.Name.Value.(hujson.Literal).String()
		if key == grammar.Comment {
			value := member.Value.Clone()
			value.Minimize()
			above = append(above, fmt.Sprintf("%q: %s,", key, value.Pack()))
			continue
		}
		all[key] = remark{above: above}
		above = nil
		last = key
	}
	take(object.AfterExtra)
	all[closingBrace] = remark{above: append(above, commentPattern.FindAllString(string(file.AfterExtra), -1)...)}
	return all
}

func commentsWithin(member hujson.ObjectMember) []string {
	extra := string(member.Name.AfterExtra)
	for value := range member.Value.All() {
		extra += string(value.BeforeExtra) + string(value.AfterExtra)
		switch inner := value.Value.(type) {
		case *hujson.Object:
			extra += string(inner.AfterExtra)
		case *hujson.Array:
			extra += string(inner.AfterExtra)
		}
	}
	return commentPattern.FindAllString(extra, -1)
}

// rekey has the comments of one line go with another.
func (r remarks) rekey(from, to string) {
	if moved, has := r[from]; has && from != to {
		r[to] = remark{above: append(r[to].above, moved.above...), beside: moved.beside + r[to].beside}
		delete(r, from)
	}
}

// around returns a line with its comments.
func (r remark) around(indent, line string) (text string) {
	for _, comment := range r.above {
		text += indent + comment + "\n"
	}
	return text + indent + line + r.beside + "\n"
}

// alone returns the comments of a line that is gone, as lines of their own.
func (r remark) alone() []string {
	if r.beside == "" {
		return r.above
	}
	return append(r.above, strings.TrimSpace(r.beside))
}
