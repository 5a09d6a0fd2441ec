package plan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Describe puts a plan into lines that are fit to publish, each of which starts as in a diff. The engine's own text is not:
// it shows a secret wherever its mark has been lost. Known has secrets beside those that the plan marks, and gains those.
func Describe(shown *engine.Plan, refreshOnly bool, known secret.Values) []string {
	d := newDescriber(known, shown)
	for _, c := range shown.Drift {
		if refreshOnly {
			d.add("! %s: %s, after an outside %s", d.hide(c.Address), Refresh, resourceOf(c).Action)
			d.compareChange(resourceOf(c), c.Change)
		}
	}
	for _, c := range shown.Resources {
		r := resourceOf(c)
		if r.Action == "" || c.Mode == grammar.Ephemeral {
			continue
		}
		d.add("%s %s: %s", signOf(r.Action), d.hide(r.Address), d.hide(r.story()))
		d.compareChange(r, c.Change)
	}
	for _, name := range slices.Sorted(maps.Keys(shown.Outputs)) {
		if c := shown.Outputs[name]; !c.Actions.NoOp() && !strings.HasPrefix(name, protocol.OutputPrefix) {
			d.add("! output %s", name)
			d.compareOutput(name, before(c), after(c))
		}
	}
	for _, action := range shown.Invoked {
		d.add("! %s: invoke", action.Address)
	}
	return d.lines
}

// story is the action, with all that comes with it.
func (r Resource) story() string {
	text := string(r.Action)
	if r.From != "" {
		text += ", from " + r.From
	}
	if r.Imported && r.Action != Import {
		text += ", imported"
	}
	return text
}

func signOf(action ResourceAction) string {
	switch action {
	case Delete, Replace:
		return "-"
	case Create:
		return "+"
	}
	return "!"
}

type describer struct {
	hide  func(string) string
	lines []string
	// forcing has the paths for which the present resource is replaced.
	forcing [][]any
}

func newDescriber(known secret.Values, plans ...*engine.Plan) *describer {
	for _, shown := range plans {
		for _, c := range slices.Concat(shown.Resources, shown.Drift) {
			addMarked(known, before(c.Change))
			addMarked(known, after(c.Change))
		}
		for name, c := range shown.Outputs {
			if !strings.HasPrefix(name, protocol.OutputPrefix) {
				addMarked(known, before(c))
				addMarked(known, after(c))
			}
		}
	}
	return &describer{hide: known.Hider()}
}

func addMarked(secrets secret.Values, s side) {
	if s.marks.IsTrue() {
		secrets.Add(s.value)
		return
	}
	for _, key := range (side{value: s.marks}).keys() {
		addMarked(secrets, s.at(key))
	}
}

func (d *describer) add(format string, args ...any) {
	d.lines = append(d.lines, fmt.Sprintf(format, args...))
}

var marked = jsondoc.NewBool(true)

func (d *describer) compareChange(r Resource, c engine.Change) {
	if r.Action != Delete && !c.Actions.Forget() {
		d.forcing = c.Forcing
		d.compare(nil, before(c), after(c))
		d.forcing = nil
	}
}

func (d *describer) compareOutput(name string, old, now side) {
	if secret.Named(name) {
		now.marks = marked
	}
	d.compare([]string{"value"}, old, now)
}

// compare adds a line for each part that differs.
func (d *describer) compare(path []string, old, now side) {
	if old.admits(now) {
		return
	}
	isSecret := old.marks.IsTrue() || now.marks.IsTrue()
	keys := keysOfBoth(old, now)
	if isSecret || len(keys) == 0 {
		d.addValues(path, old, now)
		return
	}
	for _, key := range keys {
		d.compareMember(path, key, old, now)
	}
}

func (d *describer) compareMember(path []string, key string, old, now side) {
	part := now.at(key)
	if secret.IsMember(now.value, key) || secret.IsMember(old.value, key) {
		part.marks = marked
	}
	d.compare(append(slices.Clip(path), key), old.at(key), part)
}

// keysOfBoth returns none unless the two can be compared part by part.
func keysOfBoth(old, now side) []string {
	isComparable := old.isNull() || now.isNull() || old.value.Kind == now.value.Kind
	switch {
	case !isComparable:
		return nil
	case old.value.Is(jsondoc.Object) || now.value.Is(jsondoc.Object):
		return sorted.Set(old.keys(), now.keys())
	case len(old.keys()) > len(now.keys()):
		return old.keys()
	}
	return now.keys()
}

const longestValue = 120

func (d *describer) addValues(path []string, old, now side) {
	name := d.hide(spelt(path))
	isSecret := old.marks.IsTrue() || now.marks.IsTrue()
	var why string
	if slices.ContainsFunc(d.forcing, func(forcing []any) bool { return startsWith(path, forcing) }) {
		why = "  # forces replacement"
	}
	from, to := d.text(old, isSecret), d.text(now, isSecret)
	switch isLong := max(len(from), len(to)) > longestValue; {
	case isLong && !isSecret && (old.value.Is(jsondoc.String) || old.isNull()) && now.value.Is(jsondoc.String):
		d.add("!     %s:%s", name, why)
		d.addDiff(d.document(old.value.Str()), d.document(now.value.Str()))
	case old.isNull():
		d.add("+     %s = %s%s", name, to, why)
	case now.isNull():
		d.add("-     %s = %s%s", name, from, why)
	default:
		d.add("!     %s = %s -> %s%s", name, from, to, why)
	}
}

// text is a value on one line.
func (d *describer) text(s side, isSecret bool) string {
	switch {
	case s.value == unknown:
		return "(known after apply)"
	case isSecret:
		return "(sensitive value)"
	case s.isCollection() && len(s.keys()) > 0:
		return "(" + s.value.Kind.String() + ")" // the other side is not one, and its parts may be secrets
	case s.value.Is(jsondoc.String):
		return d.hide(string(jsondoc.AppendString(nil, d.document(s.value.Text))))
	}
	return d.hide(string(s.value.Compact()))
}

// document returns a text without its secrets, and with a line for each value if it is long JSON.
func (d *describer) document(text string) string {
	var indented bytes.Buffer
	if strings.Contains(text, "PRIVATE KEY-----") {
		return secret.Mask
	}
	if len(text) > longestValue && json.Indent(&indented, []byte(text), "", "  ") == nil {
		text = indented.String()
	}
	return strings.TrimSuffix(secret.InLines(d.hide(text)), "\n")
}

func (d *describer) addDiff(old, now string) {
	const headerLines = 2
	lines := strings.Split(udiff.Unified("", "", strings.TrimPrefix(old+"\n", "\n"), now+"\n"), "\n")
	for _, line := range lines[min(headerLines, len(lines)):] {
		if line != "" && line[0] != '@' {
			d.add("%c       %s", line[0], line[1:])
		}
	}
}

func startsWith(path []string, start []any) bool {
	for i, key := range start[:min(len(start), len(path))] {
		if fmt.Sprint(key) != path[i] {
			return false
		}
	}
	return true
}

func spelt(path []string) string {
	var text strings.Builder
	for _, key := range path {
		if _, err := strconv.Atoi(key); err == nil {
			text.WriteString("[" + key + "]")
		} else if expr.IsIdentifier(key) {
			text.WriteString("." + key)
		} else {
			text.WriteString("[" + strconv.Quote(key) + "]")
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}
