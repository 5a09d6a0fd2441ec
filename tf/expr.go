package tf

import "slices"

type exprKind uint8

const (
	exprNull     exprKind = iota
	exprBool              // text
	exprNumber            // text
	exprText              // text, which is never a template
	exprTemplate          // items: text and references in turn
	exprList              // items, which may be spreads or dynamic blocks
	exprObject            // keys, which may hold markers, and items
	exprRaw               // items: source text and references in turn
	exprElement           // element
	exprAsset             // element, with text as the path
	exprAttr              // items[0].text
	exprIndex             // items[0][items[1]]
	exprCall              // text(items...), where keys may name a provider and its source
	exprOperator          // text applied to one, two or three items
	exprFor               // loop over items[0], giving value items[1], with key items[2] and condition items[3] or nil
	exprDynamic           // loop over items[0], giving the block items[1]
	exprIterator          // the key or value, as text says, of loop; with no loop, of the element itself
	exprSelf
	exprSpread  // the members of items[0], in a list or map; text is "set" for a set
	exprString  // items[0] as a string; if that has members, text is where it was formatted
	exprMissing // a required argument that was not set
	exprInvalid // text says what is wrong; it is reported where the value is used

	exprSplat     // loop over items[0], giving items[1], which starts at its value
	exprOnly      // items[0] if items[1], as the value of a for expression
	exprExpand    // the items of items[0], as a function's last arguments
	exprDirective // %{if} over three items, or with a loop %{for} over items[0], giving items[1]
	exprBlocks    // items, each a dynamic block
)

// expr is a value or expression. It never changes once made, apart from being given a marker.
type expr struct {
	kind    exprKind
	marker  int32
	text    string
	items   []*expr
	keys    []string
	element *element
	loop    *loop
}

// loop is the identity of an iteration, which its key and value refer to.
type loop struct{ construct string }

var null = &expr{kind: exprNull}

func text(s string) *expr { return &expr{kind: exprText, text: s} }

func invalid(message string) *expr { return &expr{kind: exprInvalid, text: message} }

func list(items ...*expr) *expr { return &expr{kind: exprList, items: items} }

func call(name string, args ...*expr) *expr { return &expr{kind: exprCall, text: name, items: args} }

// object makes an object of the members that are set.
func object(keys []string, items ...*expr) *expr {
	o := &expr{kind: exprObject}
	for i, item := range items {
		if item != nil {
			o.add(keys[i], item)
		}
	}
	return o
}

// add gives a member to an object that is still being made.
func (e *expr) add(key string, item *expr) {
	e.keys = append(e.keys, key)
	e.items = append(e.items, item)
}

func orNull(e *expr) *expr {
	if e == nil {
		return null
	}
	return e
}

// required stands in for an unset value where one is needed.
func required(e *expr) *expr {
	if e == nil {
		return invalid("an unset value is used in an expression")
	}
	return e
}

func (e *expr) member(key string) *expr {
	if e != nil && e.kind == exprObject {
		if i := slices.Index(e.keys, key); i >= 0 {
			return e.items[i]
		}
	}
	return nil
}

// with returns a copy of an object that has a value at path.
func (e *expr) with(value *expr, path ...string) *expr {
	if len(path) == 0 {
		return value
	}
	changed := object(nil)
	if e != nil && e.kind == exprObject {
		changed.keys = slices.Clone(e.keys)
		changed.items = slices.Clone(e.items)
	}
	value = e.member(path[0]).with(value, path[1:]...)
	if i := slices.Index(changed.keys, path[0]); i >= 0 {
		changed.items[i] = value
	} else {
		changed.add(path[0], value)
	}
	return changed
}

func (e *expr) has(kind exprKind) bool {
	return (e.kind == exprList || e.kind == exprObject) && slices.ContainsFunc(e.items, func(item *expr) bool { return item.kind == kind })
}

// root returns the element that a chain of attributes and indexes starts from, or nil.
// Static says that the chain has only literal indexes.
func (e *expr) root() (el *element, static bool) {
	static = true
	for e != nil && (e.kind == exprAttr || e.kind == exprIndex) {
		if e.kind == exprIndex && e.items[1].kind != exprText && e.items[1].kind != exprNumber {
			static = false
		}
		e = e.items[0]
	}
	if e == nil || e.kind != exprElement {
		return nil, false
	}
	return e.element, static
}

// isGuard reports whether an operand that is null, or that cannot be evaluated, may leave e with a value.
func (e *expr) isGuard() bool {
	if e.kind == exprCall {
		return e.text == "try" || e.text == "can" || e.text == "coalesce"
	}
	if e.kind == exprDirective {
		return e.loop == nil
	}
	return e.kind == exprOperator && (e.text == "?" || e.text == "&&" || e.text == "||" || slices.Contains(e.items, null))
}

// asFor turns dynamic blocks into the for expression that means the same in a value.
func (e *expr) asFor() *expr {
	return &expr{kind: exprFor, loop: e.loop, items: []*expr{e.items[0], e.items[1], nil, nil}}
}
