package tf

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// renderer turns the values of one element, or one override, into Terraform JSON.
type renderer struct {
	out     *document
	element *element
	at      position
	subject string
	loops   []binding

	keys    []string // from the document's root, without indexes
	trail   []step   // from the element's body, for messages
	mode    grammar.Text
	guarded bool     // inside an expression that may tolerate null or an error
	peek    bool     // for Node.Get: nothing is reported, and strings stay as Go has them
	excuse  []string // arguments that an override supplies
}

type step struct {
	key   string
	index int
}

func (r *renderer) fail(format string, args ...any) {
	if r.peek {
		return
	}
	subject := r.subject
	if r.element != nil {
		subject = r.element.label()
	}
	if path := r.path(); path != "" {
		subject += ": " + path
	}
	r.out.run.problems.errorf(r.at, "%s: %s", subject, fmt.Sprintf(format, args...))
}

func (r *renderer) path() string {
	var path string
	for _, s := range r.trail {
		switch {
		case s.index >= 0:
			path += "[" + strconv.Itoa(s.index) + "]"
		case isIdentifier(s.key):
			path += "." + s.key
		case fromString(s.key).kind == exprText:
			path += "[" + strconv.Quote(s.key) + "]"
		default:
			path += "[...]"
		}
	}
	return strings.TrimPrefix(path, ".")
}

// reject reports a value that cannot stand where it is.
func (r *renderer) reject(e *expr) {
	switch e.kind {
	case exprInvalid:
		r.fail("%s", e.text)
	case exprMissing:
		if len(r.trail) == 0 || !slices.Contains(r.excuse, r.trail[0].key) {
			r.fail("this required argument is not set (an empty string is tf.Empty)")
		}
	case exprOnly:
		r.fail("tf.Only must be the whole value that the function of a for expression returns")
	case exprExpand:
		r.fail("tf.Expand must be the last argument of a function")
	case exprSpread:
		const message = "the result of Spread stands for a whole %s, " +
			"so it must stay in its slice or map; use At or package fn to take it apart"
		r.fail(message, e.text)
	}
}

// under renders a value that stands at a key.
func (r *renderer) under(key string, render func() *jsondoc.Node) *jsondoc.Node {
	outer := r.mode
	r.keys = append(r.keys, key)
	r.trail = append(r.trail, step{key, -1})
	if r.mode == grammar.Template {
		r.mode = grammar.TextAt(r.keys)
	}
	n := render()
	r.keys = r.keys[:len(r.keys)-1]
	r.trail = r.trail[:len(r.trail)-1]
	r.mode = outer
	return n
}

// value returns nil for what should be left out.
func (r *renderer) value(e *expr) *jsondoc.Node {
	switch {
	case e.kind == exprNull:
		return &jsondoc.Node{}
	case e.kind == exprBool:
		return &jsondoc.Node{Kind: jsondoc.Bool, Text: e.text}
	case e.kind == exprNumber:
		return &jsondoc.Node{Kind: jsondoc.Number, Text: e.text}
	case r.peek && e.kind == exprDynamic:
		return r.value(e.items[1])
	case e.kind == exprList && !e.has(exprSpread) && (r.peek || !e.has(exprDynamic)):
		return r.array(e)
	case e.kind == exprObject && !e.has(exprSpread):
		return r.object(e)
	case e.kind == exprMissing || e.kind == exprInvalid:
		r.reject(e)
		return nil
	case r.mode == grammar.Literal && e.kind == exprCall && e.text == "toset" && isLiteral(e.items[0]):
		return r.value(e.items[0]) // SetOf as a default
	case r.mode == grammar.Bare && r.keys[len(r.keys)-1] == grammar.DependsOn && e.kind != exprText && e.kind != exprRaw && !r.peek:
		return r.dependency(e)
	}
	return jsondoc.NewString(r.text(e))
}

func (r *renderer) text(e *expr) string {
	switch {
	case r.peek && e.kind == exprText:
		return e.text
	case r.peek:
		return toString(e)
	case r.mode == grammar.Template && e.kind == exprText:
		return escape(e.text)
	case r.mode == grammar.Template:
		return r.template(e, false)
	}
	var b strings.Builder
	for _, part := range r.parts(e, nil) {
		switch {
		case part.kind == exprText:
			b.WriteString(part.text)
		case r.mode == grammar.Bare:
			b.WriteString(r.source(part))
		case part.kind == exprInvalid:
			r.reject(part)
		default:
			r.fail("Terraform takes only a literal here, not a reference or expression")
		}
	}
	return b.String()
}

func (r *renderer) array(e *expr) *jsondoc.Node {
	array := &jsondoc.Node{Kind: jsondoc.Array, Items: make([]*jsondoc.Node, 0, len(e.items))}
	for i, item := range e.items {
		r.trail = append(r.trail, step{index: i})
		if n := r.value(item); n != nil {
			array.Items = append(array.Items, n)
		}
		r.trail = r.trail[:len(r.trail)-1]
	}
	return array
}

func (r *renderer) object(e *expr) *jsondoc.Node {
	o := &jsondoc.Node{Kind: jsondoc.Object, Fields: make([]jsondoc.Field, 0, len(e.items))}
	for i, item := range e.items {
		key := e.keys[i]
		if !isIdentifier(key) {
			key = r.text(fromString(key))
		}
		if (item.kind == exprDynamic || item.kind == exprList && item.has(exprDynamic)) && r.takesBlocks() {
			o.Ensure("dynamic").Set(key, r.under(key, func() *jsondoc.Node { return r.dynamic(item) }))
		} else if n := r.under(key, func() *jsondoc.Node { return r.value(item) }); n != nil {
			o.Add(key, n)
		}
	}
	return o
}

// takesBlocks reports whether this is within a body that may have nested blocks.
func (r *renderer) takesBlocks() bool {
	return !r.peek && len(r.keys) > 0 && grammar.Of(r.keys[0]).Nests
}

// dynamic renders blocks of which some are dynamic. The fixed ones become dynamic too, which keeps their order.
func (r *renderer) dynamic(e *expr) *jsondoc.Node {
	blocks := []*expr{e}
	array := jsondoc.NewArray()
	if e.kind == exprList {
		blocks = e.items
	}
	for _, block := range blocks {
		if block.kind != exprDynamic {
			block = once(block)
		}
		name := "it" + strconv.Itoa(len(r.loops))
		over := jsondoc.NewString("${" + r.source(block.items[0]) + "}")
		n := jsondoc.NewObject().Add("for_each", over).Add("iterator", jsondoc.NewString(name))
		leave := r.enter(block.loop, name+".key", name+".value")
		if content := block.items[1]; content.kind == exprObject {
			array.Items = append(array.Items, n.Add("content", r.object(content)))
		} else {
			r.fail("a nested block must be written out; only an object argument can come from tf.From")
		}
		leave()
	}
	return array
}

// dependency renders an item of depends_on, which names a whole element. One in another stack orders the stacks instead.
func (r *renderer) dependency(e *expr) *jsondoc.Node {
	el, _ := e.root()
	switch {
	case el == nil:
		r.fail("only a resource, data source or module can be depended on")
	case el.stack() == r.out.stack || !r.reaches(el):
		return jsondoc.NewString(el.address())
	default:
		r.out.dependencies[el.stack()] = r.at
	}
	return nil
}

// reference spells an element of this stack.
func (r *renderer) reference(el *element) string {
	switch {
	case el.stack() != r.out.stack && r.reaches(el):
		r.fail("%s is in stack %s, and this place takes only an element of its own stack", el.label(), el.stack().name)
	case el.kind == kindProvider && r.mode != grammar.Bare:
		r.fail("a provider is not a value; pass it with tf.UseProvider")
	}
	return el.address()
}

// reaches reports whether an element is in some stack of this app, and fails if not.
func (r *renderer) reaches(el *element) bool {
	if el.scope.app != r.out.stack.app {
		r.fail("refers to %s, made at %s, which belongs to another app", el.label(), el.at)
		return false
	}
	return el.stack() != nil
}
