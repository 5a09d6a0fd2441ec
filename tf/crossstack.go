package tf

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
)

// imported returns how to read e from another stack's state, or "" if it is not such a value.
// The names are CDKTF's, so that a ported app plans no change.
func (r *renderer) imported(e *expr) string {
	if r.mode == grammar.Bare {
		return ""
	}
	var el *element
	switch e.kind {
	case exprElement, exprAttr, exprIndex:
		if root, static := e.root(); static {
			el = root
		}
	case exprFor, exprSplat:
		// Working a for expression out where its data is keeps whole resources from being exported.
		if found := (&elements{}); found.closed(e) && len(found.all) > 0 && !slices.ContainsFunc(found.all, func(other *element) bool {
			return other.stack() != found.all[0].stack() || other.kind == kindEphemeral
		}) {
			el = found.all[0]
		}
	}
	if el == nil || el.stack() == r.out.stack || el.kind == kindProvider {
		return ""
	}
	if !r.reaches(el) {
		return "null"
	}
	if el.kind == kindEphemeral || el.body.member("ephemeral") != nil && el.kind == kindVariable {
		r.fail("%s is ephemeral, so it cannot cross to another stack through state", el.label())
	}
	producer := r.out.run.documents[el.stack()]
	inProducer := &renderer{out: producer, at: r.at, subject: "a reference from stack " + r.out.stack.name}
	if _, known := r.out.reads[producer]; !known {
		r.out.reads[producer] = r.at
	}
	r.out.dependencies[producer.stack] = r.out.reads[producer]
	source := inProducer.source(e)
	outputs := "data.terraform_remote_state." + remoteStateName(producer.stack) + ".outputs."
	var remote string
	if r.guarded {
		// The value may be null, which state drops, or fail to evaluate. In a list, both reach the guard that expects them.
		remote = outputs + producer.export("try(["+source+"], [])") + "[0]"
	} else {
		remote = outputs + producer.export(source)
	}
	c := cargo{reader: r, seen: map[*element]bool{}}
	c.inspect(e)
	if c.secret {
		return "sensitive(" + remote + ")" // remote state forgets that
	}
	return remote
}

// cargo finds out what comes along with a value from another stack: assets to copy, and whether it is a secret.
type cargo struct {
	reader *renderer
	seen   map[*element]bool
	secret bool
}

func (c *cargo) inspect(e *expr) {
	if e == nil {
		return
	}
	was := c.secret
	for _, item := range e.items {
		c.inspect(item)
	}
	switch e.kind {
	case exprAsset:
		c.reader.useAsset(e.element)
	case exprCall:
		c.secret = e.text == "sensitive" || was || c.secret && e.text != "nonsensitive"
	case exprElement:
		if el := e.element; !c.seen[el] {
			c.seen[el] = true
			c.secret = c.secret || el.kind == kindVariable && el.body.member("sensitive") != nil
			if el.kind == kindLocal {
				c.inspect(el.body)
			}
		}
	case exprAttr:
		root, _ := e.root()
		for el := range c.seen {
			// With no root, it is the attribute of a loop's value.
			isOwn := (root == nil || root == el) && el.layout != nil
			c.secret = c.secret || isOwn && slices.Contains(strings.Fields(el.layout.meta.Get("sensitive")), e.text)
		}
	}
}

// elements collects what an expression refers to.
type elements struct {
	all  []*element
	open []*loop
}

// closed reports whether e means the same in any stack.
func (found *elements) closed(e *expr) bool {
	switch {
	case e == nil:
		return true
	case e.kind == exprRaw || e.kind == exprSelf || e.kind == exprAsset,
		e.kind == exprCall && !slices.Contains([]string{"toset", "tolist", "length"}, e.text):
		return false // a function may read a file, or need a provider, of the stack that calls it
	case e.kind == exprIterator:
		return slices.Contains(found.open, e.loop)
	case e.kind == exprElement:
		found.all = append(found.all, e.element)
	case e.loop != nil:
		found.open = append(found.open, e.loop)
	}
	return !slices.ContainsFunc(e.items, func(item *expr) bool { return !found.closed(item) }) &&
		!slices.ContainsFunc(e.keys, func(key string) bool { return !found.closed(fromString(key)) })
}

func remoteStateName(producer *Stack) string {
	return logicalID([]string{protocol.RemoteStatePrefix + producer.name})
}

// export returns the name of an output that holds an expression.
func (d *document) export(source string) string {
	id := protocol.OutputPrefix + source
	name := logicalID([]string{escapeID(id)})
	if other, taken := d.exports[name]; taken && other != source {
		name += "_" + pathHash([]string{id}) // a.bc and ab.c lose their dots
	}
	d.exports[name] = source
	return name
}

// remoteState is the data source through which other stacks read this one.
func (d *document) remoteState(reader *document) *jsondoc.Node {
	name := d.stack.name
	at := reader.reads[d]
	kind := "local"
	config := jsondoc.NewObject()
	settings := d.finalSettings()
	for backend, body := range settings.Get("backend").Members() {
		if kind == "local" {
			kind = backend
			config = body.Clone()
		}
	}
	body := jsondoc.NewObject()
	if cloud := settings.Get("cloud"); cloud != nil {
		kind = "remote"
		config = cloud.Clone()
		config.Get("workspaces").Delete("project")
		if config.Get("workspaces", "name") == nil {
			const message = "stack %s reads stack %s, whose cloud block names no single workspace; set Cloud.Workspace"
			d.run.problems.errorf(at, message, reader.stack.name, name)
		}
	}
	if config.Get("workspaces", "name") == nil {
		body.Add("workspace", jsondoc.NewString("${terraform.workspace}"))
	}
	if kind == "local" && config.Kind == jsondoc.Object {
		// The producer's relative paths start in its own folder.
		for key, fallback := range map[string]string{"path": "terraform.tfstate", "workspace_dir": "terraform.tfstate.d"} {
			if location := cmp.Or(config.Get(key).Str(), fallback); !filepath.IsAbs(location) {
				config.Set(key, jsondoc.NewString(path.Join("..", name, location)))
			}
		}
	}
	if d.stack.module {
		d.run.problems.errorf(at, "stack %s reads stack %s, which is a module and has no state", reader.stack.name, name)
	}
	config.EachString(func(n *jsondoc.Node) { n.Text = escape(n.Text) })
	return body.Add("backend", jsondoc.NewString(kind)).Add("config", config)
}
