package tf

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
)

// escape makes text stand for itself in a template.
func escape(s string) string {
	if !strings.ContainsAny(s, "{\r") {
		return s
	}
	// The engines misread what follows a lone carriage return, and a doubled sign after another sign.
	loneReturn := strings.Count(s, "\r") > strings.Count(s, "\r\n")
	isIn := func(signs string) bool { return strings.Contains(s, signs) }
	if loneReturn || slices.ContainsFunc([]string{"$${", "%%{", "$%{", "%${"}, isIn) {
		return `${"` + quoteInside(s) + `"}`
	}
	return grammar.Escape(s)
}

// quoteInside spells text for a string literal of the native syntax.
func quoteInside(s string) string {
	var b strings.Builder
	for i, r := range s {
		switch short := strings.IndexRune("\"\\\n\r\t", r); {
		case short >= 0:
			b.WriteString(`\` + `"\nrt`[short:short+1])
		case r < ' ' || (r == '$' || r == '%') && (i+1 == len(s) && r == '$' || strings.HasPrefix(strings.TrimLeft(s[i:], "$%"), "{")):
			// A sign that could start a template, here or with what follows, is spelled so that it cannot.
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isIdentifier(s string) bool {
	for i, r := range s {
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || !unicode.IsDigit(r) && r != '-') {
			return false
		}
	}
	return s != ""
}

// parts flattens a string into text and references, with no two texts side by side.
func (r *renderer) parts(e *expr, parts []*expr) []*expr {
	switch e.kind {
	case exprTemplate:
		for _, item := range e.items {
			parts = r.parts(item, parts)
		}
		return parts
	case exprAsset:
		r.useAsset(e.element)
	case exprText:
	default:
		return append(parts, e)
	}
	switch last := len(parts) - 1; {
	case e.text == "":
		return parts
	case last >= 0 && parts[last].kind == exprText:
		return append(parts[:last], text(parts[last].text+e.text))
	}
	return append(parts, text(e.text))
}

// template spells a string as the inside of a JSON string, or of a quoted one.
func (r *renderer) template(e *expr, quoted bool) string {
	parts := r.parts(e, nil)
	var b strings.Builder
	for i, part := range parts {
		switch {
		case part.kind == exprString && len(parts) > 1:
			b.WriteString("${" + r.formatted(part) + "}")
		case part.kind != exprText:
			b.WriteString("${" + r.source(part) + "}")
		case quoted:
			b.WriteString(quoteInside(part.text))
		case i+1 < len(parts) && (strings.HasSuffix(part.text, "$") || strings.HasSuffix(part.text, "%")):
			// A "$" before an interpolation would turn it into an escape.
			kept := strings.TrimRight(part.text, "$%")
			b.WriteString(escape(kept) + `${"` + part.text[len(kept):] + `"}`)
		default:
			b.WriteString(escape(part.text))
		}
	}
	return b.String()
}

// source spells an expression in the native syntax.
func (r *renderer) source(e *expr) string {
	if remote := r.imported(e); remote != "" {
		return remote
	}
	if e.isGuard() && !r.guarded {
		r.guarded = true
		defer func() { r.guarded = false }()
	}
	switch e.kind {
	case exprNull:
		return "null"
	case exprBool, exprNumber:
		return e.text
	case exprText, exprTemplate, exprAsset:
		return `"` + r.template(e, true) + `"`
	case exprList, exprObject:
		return r.collection(e)
	case exprRaw:
		var b strings.Builder
		for _, part := range e.items {
			if part.kind == exprText && part.text != "" {
				b.WriteString(part.text)
			} else {
				b.WriteString(r.operand(part))
			}
		}
		return b.String()
	case exprElement:
		return r.reference(e.element)
	case exprAttr:
		if !isIdentifier(e.text) {
			return r.operand(e.items[0]) + "[" + r.source(fromString(e.text)) + "]"
		}
		return r.operand(e.items[0]) + "." + e.text
	case exprIndex:
		return r.operand(e.items[0]) + "[" + r.source(e.items[1]) + "]"
	case exprCall:
		if len(e.keys) > 0 {
			r.out.requireProvider(r, e.keys[0], "")
		}
		return e.text + "(" + r.arguments(e.items) + ")"
	case exprString:
		return "tostring(" + r.formatted(e) + ")"
	case exprOperator:
		return r.operation(e)
	case exprFor:
		return r.forSource(e)
	case exprSplat:
		over := r.operand(e.items[0])
		defer r.enter(e.loop, "", "")()
		return over + "[*]" + r.source(e.items[1])
	case exprDirective:
		return `"` + r.directive(e) + `"`
	case exprDynamic:
		return r.forSource(e.asFor())
	case exprIterator:
		return r.iterator(e)
	case exprSelf:
		return r.self()
	}
	r.reject(e)
	return "null"
}

// operand is source in parentheses wherever they could matter.
func (r *renderer) operand(e *expr) string {
	s := r.source(e)
	if e.kind == exprOperator || e.kind == exprSplat || e.kind == exprNumber && s[0] == '-' ||
		e.kind == exprRaw && strings.ContainsFunc(s, func(c rune) bool { return !unicode.IsLetter(c) && c != '.' && c != '_' }) {
		return "(" + s + ")"
	}
	return s
}

func (r *renderer) operation(e *expr) string {
	switch first := r.operand(e.items[0]); len(e.items) {
	case 1:
		return e.text + first
	case 2:
		return first + " " + e.text + " " + r.operand(e.items[1])
	default:
		return first + " ? " + r.operand(e.items[1]) + " : " + r.operand(e.items[2])
	}
}

// arguments expands spread lists into the call.
func (r *renderer) arguments(args []*expr) string {
	if all := list(args...); all.has(exprSpread) {
		return r.collection(all) + "..."
	}
	sources := make([]string, len(args))
	for i, arg := range args {
		if arg.kind == exprExpand && i+1 == len(args) {
			sources[i] = r.operand(arg.items[0]) + " ..."
		} else {
			sources[i] = r.source(arg)
		}
	}
	return strings.Join(sources, ", ")
}

// collection spells a list or object, joining its spreads and its runs of own members.
func (r *renderer) collection(e *expr) string {
	var pieces, members []string
	flush := func() {
		if e.kind == exprList {
			pieces = append(pieces, "["+strings.Join(members, ", ")+"]")
		} else {
			slices.Sort(members)
			pieces = append(pieces, "{"+strings.Join(members, ", ")+"}")
		}
		members = nil
	}
	for i, item := range e.items {
		if item.kind == exprDynamic && e.kind == exprList {
			item = spread(item.asFor(), "list")
		}
		switch {
		case item.kind == exprSpread && (item.text == "map") == (e.kind == exprObject):
			if len(members) > 0 {
				flush()
			}
			pieces = append(pieces, r.operand(item.items[0]))
			if item.text == "set" && len(e.items) > 1 {
				pieces[len(pieces)-1] = "tolist(" + pieces[len(pieces)-1] + ")"
			}
		case e.kind == exprList:
			members = append(members, r.source(item))
		default:
			members = append(members, `"`+r.template(fromString(e.keys[i]), true)+`" = `+r.source(item))
		}
	}
	if len(members) > 0 || len(pieces) == 0 {
		flush()
	}
	switch {
	case len(pieces) == 1:
		return pieces[0]
	case e.kind == exprList:
		return "concat(" + strings.Join(pieces, ", ") + ")"
	}
	return "merge(" + strings.Join(pieces, ", ") + ")"
}

func (r *renderer) forSource(e *expr) string {
	collection := r.operand(e.items[0])
	value := e.items[1]
	key := e.items[2]
	condition := e.items[3]
	// Names come from depth, so they are the same in every run and never hide each other.
	depth := strconv.Itoa(len(r.loops))
	defer r.enter(e.loop, "k"+depth, "v"+depth)()
	s := "for k" + depth + ", v" + depth + " in " + collection + " : "
	if key != nil {
		s += r.operand(key) + " => "
	}
	s += r.operand(value)
	if e.text != "" {
		s += " " + e.text
	}
	if condition != nil {
		s += " if " + r.source(condition)
	}
	if key != nil {
		return "{" + s + "}"
	}
	return "[" + s + "]"
}

// formatted spells a value that stands in a string.
func (r *renderer) formatted(e *expr) string {
	if e.text != "" {
		const message = "a collection or an object is formatted into a string at %s, " +
			"which Terraform refuses; use tf.JSON, fn.Join or one of its members"
		r.fail(message, e.text)
	}
	return r.source(e.items[0])
}

func (r *renderer) directive(e *expr) string {
	body := func(text *expr) string {
		s := r.template(text, true)
		if rest, ends := strings.CutSuffix(s, "%"); ends {
			return rest + `\u0025` // or it would escape the directive that follows
		}
		return s
	}
	subject := r.source(e.items[0])
	if e.loop == nil {
		return "%{ if " + subject + " }" + body(e.items[1]) + "%{ else }" + body(e.items[2]) + "%{ endif }"
	}
	depth := strconv.Itoa(len(r.loops))
	defer r.enter(e.loop, "k"+depth, "v"+depth)()
	return "%{ for k" + depth + ", v" + depth + " in " + subject + " }" + body(e.items[1]) + "%{ endfor }"
}

// binding is a loop that is open, with what its key and value are called.
type binding struct {
	loop       *loop
	key, value string
}

func (r *renderer) enter(l *loop, key, value string) (leave func()) {
	r.loops = append(r.loops, binding{loop: l, key: key, value: value})
	return func() { r.loops = r.loops[:len(r.loops)-1] }
}

func (r *renderer) iterator(e *expr) string {
	for _, open := range r.loops {
		switch {
		case open.loop == e.loop && e.text == "key":
			return open.key
		case open.loop == e.loop:
			return open.value
		case e.loop == nil && (e.text == open.key || e.text == open.value):
			return e.text
		}
	}
	if e.loop == nil && e.text != "each.value" && r.element != nil && r.element.kind == kindRemoved {
		return e.text // its provisioners run for each instance that state holds
	}
	if e.loop == nil {
		r.fail("%s is used outside its loop: this element was not made by tf.ForEach or tf.Count", e.text)
	} else {
		r.fail("the %s of a %s is used outside its loop", e.text, e.loop.construct)
	}
	return "null"
}

func (r *renderer) self() string {
	if r.element != nil && r.element.kind == kindVariable {
		return r.element.address()
	}
	hasSelf := func(key string) bool { return key == "postcondition" || key == "provisioner" || key == "connection" }
	if !slices.ContainsFunc(r.keys, hasSelf) {
		r.fail("tf.Self works only in a postcondition, provisioner, connection or validation")
	}
	return "self"
}
