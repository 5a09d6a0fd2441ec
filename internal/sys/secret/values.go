package secret

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// Values are texts that are known to be secrets. An engine forgets that in places, as when one passes through a state.
type Values map[string]bool

// shortest is the length below which a secret would be found all over any text.
const shortest = 4

// Add takes each string in a value, in each way in which it may be shown: as it is, quoted, line by line, or as the JSON in it.
func (v Values) Add(value *jsondoc.Node) {
	if value.Is(jsondoc.Number) {
		v.add(value.Text)
	}
	for _, member := range value.Members() {
		v.Add(member)
	}
	if value.Is(jsondoc.Array) {
		for _, item := range value.Items {
			v.Add(item)
		}
	}
	text := value.Str()
	if (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && json.Valid([]byte(text)) {
		v.Add(jsondoc.FromValid([]byte(text)))
	}
	quoted := jsondoc.AppendString(nil, text)
	v.add(string(quoted[1 : len(quoted)-1]))
	for line := range strings.Lines(text) {
		v.add(strings.TrimSpace(line))
	}
}

func (v Values) add(text string) {
	if text != "" {
		v[text] = true
	}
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
