package tf

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/overrides"
)

// document is a stack on its way to Terraform JSON.
type document struct {
	run   *synthesis
	stack *Stack
	root  *jsondoc.Node
	side  protocol.Sidecar

	providers    map[string]string // local name to source, which may be unknown
	exports      map[string]string // output name to expression
	reads        map[*document]position
	dependencies map[*Stack]position
	assets       map[string]*asset
	entries      []overrides.Entry // the stack's own overrides
	warnings     problems
}

func byAddress(a, b *element) int {
	if order := cmp.Or(strings.Compare(a.kind, b.kind), strings.Compare(a.typ, b.typ), strings.Compare(a.name, b.name)); order != 0 {
		return order
	}
	return a.at.compare(b.at)
}

func (d *document) requireProvider(r *renderer, name, source string) {
	if known := d.providers[name]; known != "" && source != "" && !strings.EqualFold(known, source) {
		r.fail("provider %s is %s here, but %s elsewhere in the stack", name, source, known)
	} else if name != "" {
		d.providers[name] = cmp.Or(known, source)
	}
}

// build renders the stack's own elements. That may export values from other stacks.
func (d *document) build() {
	s := d.stack
	slices.SortStableFunc(s.elements, byAddress)
	d.checkGroups()
	var parent *jsondoc.Node
	var parentKeys []string
	for i, el := range s.elements {
		el.check(&d.run.problems)
		keys := el.keys()
		if i > 0 && len(keys) > 1 && s.elements[i-1].name == el.name && s.elements[i-1].typ == el.typ && s.elements[i-1].kind == el.kind {
			d.reportDuplicate(el, s.elements[i-1])
		}
		d.noteHashedName(el)
		if el.kind == kindAsset {
			d.assets[el.asset.folder] = el.asset
			continue
		}
		body := d.render(el, false)
		last := len(keys) - 1
		at := el.at.String()
		d.side.Positions[at] = append(d.side.Positions[at], overrides.PathOf(keys...).String())
		if el.layout != nil && el.kind != kindModule && !slices.Contains(d.side.Bindings[el.layout.pkg], el.typ) {
			d.side.Bindings[el.layout.pkg] = append(d.side.Bindings[el.layout.pkg], el.typ)
		}
		// Elements of one type are neighbours, so their parent is looked up once.
		if parent == nil || !slices.Equal(parentKeys, keys[:last]) {
			parent = d.root.Ensure(keys[:last]...)
			parentKeys = keys[:last]
		}
		switch el.kind {
		case kindProvider, kindMoved, kindImport, kindRemoved:
			parent.Set(keys[last], jsondoc.NewArray(append(parent.Get(keys[last]).List(), body)...))
		case kindLocal:
			parent.Add(el.name, cmp.Or(body.Get("value"), &jsondoc.Node{}))
		default:
			parent.Add(keys[last], body)
		}
	}
	for _, kind := range []string{kindMoved, kindImport, kindRemoved} {
		slices.SortFunc(d.root.Get(kind).List(), func(a, b *jsondoc.Node) int { return bytes.Compare(a.Compact(), b.Compact()) })
	}
	d.root.Set("terraform", d.settings())
	for _, o := range s.overrides {
		r := &renderer{out: d, at: o.at, subject: "an override of stack " + s.name}
		d.entries = append(d.entries, r.override(o, nil)...)
	}
}

// noteHashedName warns of a name from a group that people will have to type. Only tfsynth knows of every stack that is a module.
func (d *document) noteHashedName(el *element) {
	if el.kind != kindVariable && el.kind != kindOutput || el.named {
		return
	}
	if ids := slices.DeleteFunc(el.scope.ids(el.id), func(id string) bool { return id == "Default" }); len(ids) < 2 {
		return
	}
	if el.kind == kindVariable || d.stack.module {
		d.warnings.errorf(el.at, "%s", protocol.HashedNameWarning(el.kind, el.name))
	} else {
		d.side.HashedOutputs = append(d.side.HashedOutputs, protocol.Override{Path: el.name, At: el.at.String()})
	}
}

func (d *document) checkGroups() {
	type place struct {
		parent *group
		id     string
	}
	seen := map[place]*group{}
	slices.SortStableFunc(d.stack.groups, func(a, b *group) int { return a.at.compare(b.at) })
	for _, g := range d.stack.groups {
		if first := seen[place{g.parent, g.id}]; first != nil {
			d.run.problems.errorf(g.at, "duplicate id %q: a group already has it at %s", g.id, first.at)
		} else if g.id == "" {
			d.run.problems.errorf(g.at, "a group needs an id")
		}
		seen[place{g.parent, g.id}] = g
	}
}

func (d *document) reportDuplicate(el, first *element) {
	switch {
	case el.kind == kindProvider:
		d.run.problems.errorf(el.at, "%s is already configured at %s; tell them apart with tf.Alias", el.label(), first.at)
	case el.id == first.id:
		d.run.problems.errorf(el.at, "duplicate id %q: %s is already made at %s", el.id, el.label(), first.at)
	default:
		d.run.problems.errorf(el.at, "the id %q gives the address %s, and so does %q at %s", el.id, el.label(), first.id, first.at)
	}
}

// render returns an element's body, with its overrides applied.
func (d *document) render(el *element, peek bool) *jsondoc.Node {
	keys := el.keys()
	r := &renderer{out: d, element: el, at: el.at, keys: keys, peek: peek}
	if el.loop.loop != nil {
		r.loops = []binding{el.loop}
	}
	for _, o := range el.overrides {
		r.excuse = append(r.excuse, o.path.Keys()[:min(1, len(o.path.Keys()))]...)
	}
	body := r.object(el.body)
	if len(body.Get(grammar.DependsOn).List()) == 0 {
		body.Delete(grammar.DependsOn)
	}
	takesProvider := el.kind != kindModule && el.kind != kindProvider
	if takesProvider && el.provider != "" && body.Get("provider") == nil && !strings.HasPrefix(el.typ+"_", el.provider+"_") {
		body.Add("provider", jsondoc.NewString(el.provider)) // as google-beta must be named for google_* resources
	}
	if chosen, _, _ := strings.Cut(body.Get("provider").Str(), "."); el.kind != kindModule && (chosen == "" || chosen == el.provider) {
		implied := grammar.ProviderOf(el.typ, "")
		if name := cmp.Or(el.provider, implied); name != "terraform" {
			d.requireProvider(r, name, el.source)
		}
	}
	return r.applyOverrides(body)
}

// settings is the terraform block, apart from required_providers.
func (d *document) settings() *jsondoc.Node {
	s := d.stack
	settings := jsondoc.NewObject()
	if versions := slices.Compact(slices.Sorted(slices.Values(s.engineVersions))); len(versions) > 0 {
		settings.Add("required_version", jsondoc.NewString(strings.Join(versions, ", ")))
	}
	for _, meta := range s.providerMeta {
		settings.Ensure("provider_meta").Set(meta.kind, d.literal(meta, "the provider_meta of "+meta.kind))
	}
	if s.backend == nil {
		path, err := filepath.Abs(protocol.StateFile(s.name))
		if err != nil {
			d.run.problems.errorf(s.at, "%v", err)
		}
		settings.Ensure("backend", "local").Add("path", jsondoc.NewString(path))
		return settings
	}
	subject := "the backend of stack " + s.name
	config := d.literal(*s.backend, subject)
	config.EachString(func(n *jsondoc.Node) {
		if grammar.HasTemplate(n.Text) {
			const message = `%s: a setting holds "${" or "%%{", which Terraform reads as text and OpenTofu as a template`
			d.run.problems.errorf(s.backend.at, message, subject)
		}
	})
	if s.backend.kind == "cloud" {
		return settings.Add("cloud", config)
	}
	settings.Ensure("backend").Add(s.backend.kind, config)
	return settings
}

// literal renders a block of the terraform block, which takes no references.
func (d *document) literal(b settingsBlock, subject string) *jsondoc.Node {
	r := &renderer{out: d, at: b.at, subject: subject, keys: []string{"terraform"}, mode: grammar.Literal}
	return cmp.Or(r.value(b.settings), jsondoc.NewObject())
}

// finalSettings is the terraform block as the stack's overrides will leave it, so that readers follow a moved backend.
func (d *document) finalSettings() *jsondoc.Node {
	entries := slices.DeleteFunc(slices.Clone(d.entries), func(e overrides.Entry) bool { return !e.Touches("terraform") })
	settings := d.root.Get("terraform")
	if changed, _, err := overrides.Apply(jsondoc.NewObject().Add("terraform", settings).Compact(), entries); err == nil {
		return jsondoc.FromValid(changed).Get("terraform")
	}
	return settings
}

// link adds what other stacks have asked of this one, and what it reads of them.
func (d *document) link() {
	own := map[string]bool{}
	for name := range d.root.Get(kindOutput).Members() {
		own[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(d.exports)) {
		if own[name] {
			const message = "stack %s has an output %s, a name that a reference from another stack needs"
			d.run.problems.errorf(d.stack.at, message, d.stack.name, name)
		}
		value := jsondoc.NewString("${" + d.exports[name] + "}")
		d.root.Ensure(kindOutput).Add(name, jsondoc.NewObject().Add("sensitive", jsondoc.NewBool(true)).Add("value", value))
	}
	for producer, at := range d.reads {
		states := d.root.Ensure(kindData, grammar.RemoteState)
		name := remoteStateName(producer.stack)
		if states.Get(name) != nil {
			const message = "stack %s would have two data sources named %s; rename stack %s"
			d.run.problems.errorf(at, message, d.stack.name, name, producer.stack.name)
		}
		states.Set(name, producer.remoteState(d))
	}
}

// finish adds the providers, and applies the stack's overrides.
func (d *document) finish() {
	slices.SortStableFunc(d.stack.requirements, func(a, b requirement) int {
		return cmp.Or(a.at.compare(b.at), strings.Compare(a.provider, b.provider), strings.Compare(a.constraint, b.constraint))
	})
	for _, r := range d.stack.requirements {
		if _, known := d.providers[r.provider]; !known {
			d.providers[r.provider] = ""
		}
		d.side.Requirements = append(d.side.Requirements, protocol.Requirement{
			Provider:   r.provider,
			Constraint: r.constraint,
			At:         r.at.String(),
		})
	}
	for name, source := range d.providers {
		if entry := d.root.Ensure("terraform", "required_providers", name); source != "" {
			entry.Add("source", jsondoc.NewString(source))
		}
	}
	d.applyOverrides()
}
