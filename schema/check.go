package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// Finding is something in a stack that a provider's release refuses or deprecates.
type Finding struct {
	// Provider is the provider's local name.
	Provider string
	// Message goes on from the release's name: "has no resource random_bytes".
	Message string
	// Path holds the keys of the place in the document.
	Path []string
	// Deprecated is set for what still works.
	Deprecated bool
}

// Check compares what a stack sets and what it reads with the schemas of the given providers, by local name.
// It reports only what is certain: an expression's value, and a provider's own validation, are the engine's to judge.
// The document's levels of labels must be objects.
func Check(document []byte, providers map[string]Provider) ([]Finding, error) {
	alone := &Configuration{Document: document, Providers: providers}
	findings, err := alone.Check()
	return findings[alone], err
}

// Configuration is a document and its providers, as for [Check], with the modules that it calls, by the names of their blocks.
type Configuration struct {
	Document  []byte
	Providers map[string]Provider
	Calls     map[string]*Configuration
}

// Check is [Check] for a configuration and all below it. It follows a resource through the modules' outputs and variables,
// and gives each finding under the configuration that reads or sets the thing.
func (root *Configuration) Check() (map[*Configuration][]Finding, error) {
	modules := map[*Configuration]*module{}
	top, err := load(root, modules)
	if err != nil {
		return nil, err
	}
	newChecker(top, nil, "").check()
	findings := map[*Configuration][]Finding{}
	var errs []error
	for configuration, m := range modules {
		findings[configuration] = m.findings
		errs = append(errs, m.errs...)
	}
	return findings, errors.Join(errs...)
}

func load(configuration *Configuration, loaded map[*Configuration]*module) (*module, error) {
	if loaded[configuration] != nil || configuration == nil {
		return loaded[configuration], nil
	}
	if !json.Valid(configuration.Document) {
		return nil, errors.New("the document is not valid JSON")
	}
	for name := range configuration.Providers {
		if strings.Contains(name, "/") {
			return nil, fmt.Errorf("%s is an address, but providers go by their local name here, such as %q", name, path.Base(name))
		}
	}
	m := &module{
		doc:       jsondoc.FromValid(configuration.Document),
		providers: configuration.Providers,
		calls:     map[string]*module{},
		blocks:    map[[3]string]*Block{},
		values:    map[*Block]map[string]*Attribute{},
		resources: map[string]*resource{},
		told:      map[string]bool{},
	}
	loaded[configuration] = m
	m.locals = maps.Collect(m.doc.Get(grammar.Locals).Members())
	m.collect(m.doc, nil)
	for name, check := range m.doc.Get(grammar.Check).Members() {
		m.collect(check, []string{grammar.Check, name})
	}
	for name, child := range configuration.Calls {
		var err error
		if m.calls[name], err = load(child, loaded); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// module is what all calls of a configuration share.
type module struct {
	doc       *jsondoc.Node
	providers map[string]Provider
	calls     map[string]*module
	all       []*resource
	resources map[string]*resource // by address
	locals    map[string]*jsondoc.Node
	blocks    map[[3]string]*Block
	values    map[*Block]map[string]*Attribute
	checked   bool
	findings  []Finding
	told      map[string]bool
	errs      []error
}

func (c *checker) check() {
	doc := c.doc
	c.checked = true
	for _, r := range c.all {
		c.resource(r)
	}
	for name, configurations := range doc.Get(grammar.Provider).Members() {
		for _, body := range configurations.List() {
			if block := c.block(name, grammar.Provider, ""); block != nil {
				place{
					checker:  c,
					provider: name,
					label:    "the provider block",
					path:     []string{grammar.Provider, name},
					lenient:  true,
				}.body(block, body, grammar.Of(grammar.Provider).Meta)
			}
		}
	}
	for _, kind := range grammar.Kinds {
		key := kind.Name
		if kind.Labels != 1 && key != grammar.Locals {
			continue
		}
		for name, body := range doc.Get(key).Members() {
			if key == grammar.Check {
				body = body.Get("assert")
			}
			c.readerAt(key, name).checkBlock(body)
		}
	}
	c.readerAt(grammar.Import).checkBlock(doc.Get(grammar.Import))
	c.checkCalls()
}

type resource struct {
	kind, typeName, provider string
	path                     []string
	body                     *jsondoc.Node
}

func (m *module) collect(owner *jsondoc.Node, prefix []string) {
	for _, typed := range grammar.Typed {
		kind := typed.Name
		for typeName, named := range owner.Get(kind).Members() {
			for name, body := range named.Members() {
				provider := grammar.ProviderOf(typeName, body.Get(grammar.Provider).Str())
				path := append(slices.Clip(prefix), kind, typeName, name)
				r := &resource{kind: kind, typeName: typeName, provider: provider, path: path, body: body}
				m.resources[grammar.AddressOf(kind, typeName, name)] = r
				m.all = append(m.all, r)
			}
		}
	}
}

// block returns nil both for a provider that is not being checked and for a type that it lacks.
func (m *module) block(provider, kind, typeName string) *Block {
	key := [3]string{provider, kind, typeName}
	if _, known := m.blocks[key]; !known && m.providers[provider] != nil {
		var err error
		m.blocks[key], err = m.providers[provider].Block(kind, typeName)
		m.errs = append(m.errs, err)
	}
	return m.blocks[key]
}

func (c *checker) resource(r *resource) {
	at := place{checker: c, provider: r.provider, label: r.typeName, path: r.path}
	block := c.block(r.provider, r.kind, r.typeName)
	switch {
	case block != nil:
		at.deprecated(block.Deprecated, "the %s %s", grammar.Of(r.kind).Noun, r.typeName)
		at.body(block, r.body, grammar.Of(r.kind).Meta)
		for _, lifecycle := range r.body.Get(grammar.Lifecycle).List() {
			for _, ignored := range lifecycle.Get("ignore_changes").Strings() {
				name := ignored[:strings.IndexAny(ignored+".", ".[")]
				if ignored != "all" && block.Attributes[name] == nil && block.Blocks[name] == nil {
					at.refuse("has no argument %s in %s, which ignore_changes names", name, r.typeName)
				}
			}
		}
	case c.providers[r.provider] != nil:
		at.refuse("has no %s %s", grammar.Of(r.kind).Noun, r.typeName)
	}
	c.readerAt(r.path...).with("self", c.instance(r)).checkBlock(r.body)
}

// place is a position in the document, and in a provider's schema.
type place struct {
	*checker
	provider, label string
	path            []string
	lenient         bool // required arguments may come from the environment
}

func (p place) refuse(format string, args ...any) {
	p.tell(Finding{Provider: p.provider, Message: fmt.Sprintf(format, args...), Path: p.path})
}

func (p place) deprecated(is bool, format string, args ...any) {
	if is {
		p.tell(Finding{Provider: p.provider, Message: "deprecates " + fmt.Sprintf(format, args...), Path: p.path, Deprecated: true})
	}
}

// tell gives a finding once, however often the module is called.
func (m *module) tell(f Finding) {
	if key := fmt.Sprintf("%q %q", f.Message, f.Path); !m.told[key] {
		m.told[key] = true
		m.findings = append(m.findings, f)
	}
}

func (p place) at(keys ...string) place {
	p.path = slices.Concat(p.path, keys)
	return p
}

func (p place) inside(name string) place {
	p.label += "." + name
	return p
}

func (p place) body(block *Block, body *jsondoc.Node, meta []string) {
	dynamic := map[string][]*jsondoc.Node{}
	for key, value := range body.Members() {
		switch {
		case key == grammar.Comment || slices.Contains(meta, key):
		case key == grammar.Dynamic && block.Attributes[key] == nil:
			for _, group := range value.List() {
				for name, blocks := range group.Members() {
					dynamic[name] = append(dynamic[name], blocks.List()...)
				}
			}
		case block.Blocks[key] != nil:
			p.at(key).nested(key, block.Blocks[key], value)
		default:
			p.at(key).argument(key, block.Attributes[key], value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(dynamic)) {
		at := p.at(grammar.Dynamic, name)
		for _, generator := range dynamic[name] {
			for _, content := range generator.Get(grammar.Content).List() {
				if nested := block.Blocks[name]; nested != nil {
					at.deprecated(nested.Block.Deprecated, "the block %s in %s", name, p.label)
					at.inside(name).body(&nested.Block, content, nil)
				} else if block.Attributes[name] == nil {
					at.refuse("has no block %s in %s", name, p.label)
				}
			}
		}
	}
	if p.lenient {
		return
	}
	p.required(block.Attributes, body)
	for _, name := range slices.Sorted(maps.Keys(block.Blocks)) {
		if least := block.Blocks[name].MinItems; dynamic[name] == nil && len(body.Get(name).List()) < least {
			p.refuse("requires %d of the block %s in %s", least, name, p.label)
		}
	}
}

func (p place) required(attributes map[string]*Attribute, body *jsondoc.Node) {
	var missing []string
	for name, attribute := range attributes {
		if attribute.Required && (body.Get(name) == nil || body.Get(name).Is(jsondoc.Null)) {
			missing = append(missing, name)
		}
	}
	slices.Sort(missing)
	for _, name := range missing {
		p.refuse("requires the argument %s in %s", name, p.label)
	}
}

func (p place) nested(name string, nested *NestedBlock, value *jsondoc.Node) {
	bodies := value.List()
	if nested.Nesting == string(Map) {
		bodies = nil
		for _, labelled := range value.Members() {
			bodies = append(bodies, labelled.List()...)
		}
	}
	p.deprecated(nested.Block.Deprecated && len(bodies) > 0, "the block %s in %s", name, p.label)
	if most := nested.MaxItems; most > 0 && len(bodies) > most {
		p.refuse("allows at most %d of the block %s in %s", most, name, p.label)
	}
	for _, body := range bodies {
		if body.Kind != jsondoc.Object {
			p.refuse("takes %s in %s as a block, not as %s", name, p.label, body.Kind)
			return
		}
		p.inside(name).body(&nested.Block, body, nil)
	}
}

func (p place) argument(name string, attribute *Attribute, value *jsondoc.Node) {
	switch {
	case attribute == nil:
		p.refuse("has no argument %s in %s", name, p.label)
	case value.Kind == jsondoc.Null:
	case !attribute.Settable():
		p.refuse("computes %s in %s, so it cannot be set", name, p.label)
	default:
		p.deprecated(attribute.Deprecated, "the argument %s in %s", name, p.label)
		p.value(name, attribute.Type, value)
	}
}

// value checks the shape of a literal.
func (p place) value(name string, t Type, value *jsondoc.Node) {
	text := value.Text
	fits := true
	switch {
	case value.Kind == jsondoc.Null || t.Kind == Dynamic || t.Kind == Tuple || grammar.HasTemplate(value.Str()):
	case t.Kind == String:
		fits = value.Kind < jsondoc.Array
	case t.Kind == Number:
		_, err := strconv.ParseFloat(text, 64)
		fits = err == nil || errors.Is(err, strconv.ErrRange)
	case t.Kind == Bool:
		fits = text == "true" || text == "false" || value.Is(jsondoc.String) && (text == "1" || text == "0")
	case t.Kind == Object:
		fits = value.Is(jsondoc.Object)
		if fits {
			p.inside(name).required(t.Attributes, value)
		}
		for key, member := range value.Members() {
			// The engines drop an attribute that the type lacks, so what was meant would not happen. A null means nothing.
			if !grammar.HasTemplate(key) && !member.Is(jsondoc.Null) {
				p.inside(name).argument(key, t.Attributes[key], member)
			}
		}
	case t.Kind == Map:
		fits = value.Is(jsondoc.Object)
		for _, member := range value.Members() {
			p.value(name, t.element(), member)
		}
	default:
		fits = value.Is(jsondoc.Array)
		for _, item := range value.Items {
			p.value(name, t.element(), item)
		}
	}
	if !fits {
		p.refuse("wants a value of type %s for %s in %s, not %s", t.Kind, name, p.label, value.Kind)
	}
}
