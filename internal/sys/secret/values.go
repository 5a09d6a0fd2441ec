package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// Values are texts that are known to be secrets. An engine forgets that in places, as when one passes through a state.
type Values map[string]bool

const (
	// shortest is the length below which a secret would be found all over any text, and so is hidden only where it is a whole string.
	shortest = 4
	// shortestPart is that below which a part of a sensitive collection is taken for a setting beside the secret, such as a port or a size.
	shortestPart = 6
)

// Add takes a sensitive value, which may be nil.
func (v Values) Add(value *jsondoc.Node) { v.add(value, 1) }

// add passes over texts that have less than some bytes.
func (v Values) add(value *jsondoc.Node, least int) {
	if value == nil {
		return
	}
	for key, member := range value.Members() {
		if IsMember(value, key) {
			v.Add(member)
		} else {
			v.add(member, shortestPart)
		}
	}
	for _, item := range value.Items {
		v.add(item, shortestPart)
	}
	if value.Kind == jsondoc.Bool || len(value.Text) < least {
		return
	}
	if strings.ContainsAny(value.Text[:1], "{[") && json.Valid([]byte(value.Text)) {
		v.add(jsondoc.FromValid([]byte(value.Text)), shortestPart)
	}
	for _, spelling := range spellingsOf(value.Text) {
		v[spelling] = true
	}
}

// spellingsOf returns the ways in which a text is shown: quoted, in JSON, in a URL, in base64, and line by line.
func spellingsOf(text string) []string {
	quoted := jsondoc.AppendString(nil, text)
	inJSON, _ := json.Marshal(text) // which escapes as jsonencode does
	all := []string{text, string(quoted[1 : len(quoted)-1]), string(inJSON[1 : len(inJSON)-1]), url.QueryEscape(text)}
	all = append(all, base64.StdEncoding.EncodeToString([]byte(text)))
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= shortest {
			all = append(all, line)
		}
	}
	return all
}

// Hider returns what puts Mask in their place in a text.
func (v Values) Hider() func(string) string {
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	var pairs []string
	for _, text := range slices.SortedFunc(maps.Keys(v), longestFirst) {
		if len(text) < shortest {
			pairs = append(pairs, `"`+text+`"`, `"`+Mask+`"`)
		} else {
			pairs = append(pairs, text, Mask)
		}
	}
	return strings.NewReplacer(pairs...).Replace
}
