package tf

import (
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/overrides"
)

type override struct {
	path  overrides.Path
	err   error
	value *expr
	at    position
}

func newOverride(path string, value any, at position) override {
	parsed, err := overrides.ParsePath(path)
	return override{path: parsed, err: err, value: orNull(encode(value)), at: at}
}

// Override sets the value at a path within an element, after all else. It follows the rules of the
// override file: an object merges, nil deletes, anything else replaces. A local's value is at "value".
func Override(path string, value any) Option {
	o := newOverride(path, value, here())
	return Option{name: "Override", kinds: nil, apply: func(el *element) {
		if !el.joinSpread(o) {
			el.overrides = append(el.overrides, o)
		}
	}}
}

// joinSpread merges an override into a map with a spread in it. Such a map becomes one expression, below which no path leads.
func (el *element) joinSpread(o override) bool {
	keys := o.path.Keys()
	entries := o.value
	if len(keys) == 2 && o.value != null {
		entries = object(keys[1:], o.value)
	}
	if len(keys) == 0 || len(keys) > 2 || entries.kind != exprObject || entries.has(exprSpread) {
		return false
	}
	target := el.body.member(keys[0])
	if target == nil || target.kind != exprObject || !target.has(exprSpread) ||
		slices.ContainsFunc(el.overrides, func(earlier override) bool { return earlier.err == nil && earlier.path.Keys()[0] == keys[0] }) {
		return false
	}
	for i, key := range entries.keys {
		el.body = el.body.with(entries.items[i], keys[0], key)
	}
	return true
}

// applyOverrides changes the body of the renderer's element.
func (r *renderer) applyOverrides(body *jsondoc.Node) *jsondoc.Node {
	el := r.element
	for _, o := range el.overrides {
		r.at = o.at
		for _, entry := range r.override(o, el.keys()) {
			if el.kind == kindModule && entry.Touches("version") {
				r.out.side.VersionOverrides[protocol.ModuleKey+el.name] = entry.Where
			}
			r.displaceDynamic(body, o)
			changed, err := overrides.ApplyToBlock(body.Compact(), []overrides.Entry{entry})
			if err != nil {
				r.out.reportOverrides(err, el.overrides, el.label())
				continue
			}
			before := body
			body = jsondoc.FromValid(changed)
			r.out.warnOfNumberKeys(o, before, body)
		}
	}
	return body
}

// displaceDynamic lets an override replace or delete blocks that are written under "dynamic", not under their own name.
func (r *renderer) displaceDynamic(body *jsondoc.Node, o override) {
	keys := o.path.Keys()
	for i, key := range keys {
		switch dynamic := body.Get("dynamic"); {
		case dynamic.Get(key) == nil:
			body = body.Follow(keys[i : i+1])
			continue
		case i < len(keys)-1:
			r.fail("%s is made by tf.Dynamic; override it as a whole, or go through dynamic.%[1]s[0].content", key)
		case len(dynamic.Fields) == 1:
			body.Delete("dynamic")
		default:
			dynamic.Delete(key)
		}
		return
	}
}

// override renders a value as its place demands. It returns no entry for a bad path.
func (r *renderer) override(o override, block []string) []overrides.Entry {
	if o.err != nil {
		r.fail("%v", o.err)
		return nil
	}
	var descend func(keys []string) *jsondoc.Node
	descend = func(keys []string) *jsondoc.Node {
		switch {
		case len(keys) == 0:
			return r.value(o.value)
		case keys[0] != "" && strings.Trim(keys[0], "0123456789") == "" && len(r.keys) > 0:
			return descend(keys[1:]) // an index is no level of the document's grammar
		case fromString(keys[0]).kind != exprText:
			r.fail("a path cannot hold a reference; put it in the key of a map value")
		}
		return r.under(keys[0], func() *jsondoc.Node { return descend(keys[1:]) })
	}
	entry := overrides.Entry{Path: o.path, Value: descend(o.path.Keys()).Compact(), Where: o.at.String()}
	path := overrides.PathOf(slices.Concat(block, o.path.Keys())...)
	r.out.side.Overrides = append(r.out.side.Overrides, protocol.Override{Path: path.String(), At: entry.Where})
	return []overrides.Entry{entry}
}

// warnOfNumberKeys tells where a.0 has made an object, since nearly everyone means a list.
func (d *document) warnOfNumberKeys(o override, before, after *jsondoc.Node) {
	for _, i := range o.path.BareNumbers() {
		if keys := o.path.Keys()[:i+1]; after.GainedKey(before, keys) {
			const message = "the override of %s creates the key %q; for a list set the whole list, and for a key write [%[2]q]"
			d.warnings.errorf(o.at, message, o.path, keys[i])
		}
	}
}

func (d *document) reportOverrides(err error, written []override, subject string) {
	for _, problem := range diag.Flatten(err) {
		i := max(0, slices.IndexFunc(written, func(o override) bool { return o.at.String() == problem.Where }))
		d.run.problems.errorf(written[i].at, "%s: %s", subject, strings.TrimSuffix(problem.Message+"; "+problem.Fix, "; "))
	}
}

// applyOverrides changes the whole document by the stack's own overrides.
func (d *document) applyOverrides() {
	if len(d.entries) == 0 {
		return
	}
	changed, misses, err := overrides.Apply(d.root.Compact(), d.entries)
	for i, miss := range misses {
		if miss != nil {
			problem := diag.Errorf(d.entries[i].Where, "%s does not exist", miss.Path).WithFix("to add a block, end the path at its name")
			if nearest, _ := miss.Nearest(); nearest != "" {
				problem.Fix = "the nearest is " + nearest
			}
			d.reportOverrides(problem, d.stack.overrides, "an override of stack "+d.stack.name)
		}
	}
	if err != nil {
		d.reportOverrides(err, d.stack.overrides, "an override of stack "+d.stack.name)
		return
	}
	before := d.root
	d.root = jsondoc.FromValid(changed)
	for _, o := range d.stack.overrides {
		d.warnOfNumberKeys(o, before, d.root)
	}
	versioned := map[string][]string{protocol.ProviderKey: {grammar.Terraform, grammar.RequiredProviders}, protocol.ModuleKey: {kindModule}}
	for _, entry := range d.entries {
		for prefix, keys := range versioned {
			for name := range d.root.Get(keys...).Members() {
				if entry.Touches(append(slices.Clip(keys), name, "version")...) {
					d.side.VersionOverrides[prefix+name] = entry.Where
				}
			}
		}
	}
}
