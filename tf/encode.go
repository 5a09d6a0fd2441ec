package tf

import (
	"cmp"
	"encoding"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

const maxDepth = 150

// encode takes a snapshot of a Go value. It returns nil for an unset one.
func encode(value any) *expr {
	switch v := value.(type) {
	case nil:
		return null
	case string:
		return fromString(v)
	}
	// By itself, a nil slice or map is an empty one, as it is to Go's own functions.
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Slice && v.IsNil():
		return list()
	case v.Kind() == reflect.Map && v.IsNil():
		return object(nil)
	default:
		return encoder{}.value(v)
	}
}

// encoder is the one encoder that all bindings share.
type encoder struct {
	// inAttribute is set inside an argument's value, as opposed to a nested block.
	inAttribute bool
	ancestors   []uintptr
	depth       int
}

func (en encoder) value(v reflect.Value) *expr {
	en.depth++
	if en.depth > maxDepth {
		return invalid(fmt.Sprintf("a value nests deeper than the limit of %d levels", maxDepth))
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Map, reflect.Slice, reflect.Interface:
		if v.IsNil() {
			return nil
		}
	}
	if v.Kind() == reflect.Pointer || v.Kind() == reflect.Map {
		// A struct and its first field share an address, so one repeat of a pointer is not yet a cycle.
		first := slices.Index(en.ancestors, v.Pointer())
		if first >= 0 && (v.Kind() == reflect.Map || slices.Contains(en.ancestors[first+1:], v.Pointer())) {
			return invalid("a value contains itself")
		}
		en.ancestors = append(slices.Clip(en.ancestors), v.Pointer())
	}
	if v.Kind() == reflect.Interface {
		return en.value(v.Elem())
	}
	if v.Type().NumMethod() > 0 || v.Kind() == reflect.Struct || v.Kind() == reflect.Map {
		if e, handled := en.special(v); handled {
			return e
		}
	}
	return en.plain(v)
}

func (en encoder) special(v reflect.Value) (e *expr, handled bool) {
	if !v.CanInterface() {
		return nil, false
	}
	switch x := v.Interface().(type) {
	case Reference:
		for t := reflect.Indirect(v).Type(); t != reflect.TypeFor[Expr](); t = t.Field(0).Type {
			if t.Kind() != reflect.Struct || t.NumField() != 1 {
				const message = "%s embeds a Terraform value beside other fields, or by pointer; give that field a name"
				return invalid(fmt.Sprintf(message, v.Type())), true
			}
		}
		return x.expression(), true
	case Block:
		origin := x.origin()
		if origin == nil {
			return nil, false
		}
		if origin.kind == exprBlocks {
			return list(origin.items...), true
		}
		content := en.plain(reflect.Indirect(v))
		if origin.kind != exprDynamic {
			return amend(origin, content), true
		}
		if inner := origin.items[1]; inner != nil && inner.kind == exprDynamic {
			content = invalid("tf.Dynamic cannot give another Dynamic; flatten the collection instead")
		} else if inner != nil {
			content = amend(inner, content)
		}
		dynamic := &expr{kind: exprDynamic, loop: origin.loop, items: []*expr{origin.items[0], content}}
		if en.inAttribute {
			return spread(dynamic.asFor(), "list"), true
		}
		return dynamic, true
	case json.Number:
		return fromJSON([]byte(x), nil), true
	case json.Marshaler:
		return fromJSON(x.MarshalJSON()), true
	case encoding.TextMarshaler:
		data, err := x.MarshalText()
		if err != nil {
			return invalid(err.Error()), true
		}
		return fromString(string(data)), true
	}
	return nil, false
}

// amend lays the fields that were set after From over the object that it refers to.
func amend(reference, fields *expr) *expr {
	merged := object([]string{""}, spread(reference, "map"))
	for i, item := range fields.items {
		if item != null && item.kind != exprMissing {
			merged.add(fields.keys[i], item)
		}
	}
	if len(merged.items) == 1 {
		return reference
	}
	return merged
}

func (en encoder) plain(v reflect.Value) *expr {
	switch v.Kind() {
	case reflect.String:
		return fromString(v.String())
	case reflect.Bool:
		return &expr{kind: exprBool, text: strconv.FormatBool(v.Bool())}
	case reflect.Pointer:
		return en.value(v.Elem())
	case reflect.Struct:
		return en.fields(v)
	case reflect.Map:
		return en.entries(v)
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8 {
			return text(base64.StdEncoding.EncodeToString(v.Bytes()))
		}
		items := make([]*expr, 0, v.Len())
		for i := range v.Len() {
			if item := orNull(en.value(v.Index(i))); item.kind == exprList && isBlock(v.Index(i)) {
				items = append(items, item.items...) // from Blocks
			} else {
				items = append(items, item)
			}
		}
		return list(items...)
	}
	return number(v)
}

func isBlock(v reflect.Value) bool {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	return v.Type().Implements(reflect.TypeFor[Block]())
}

func number(v reflect.Value) *expr {
	e := &expr{kind: exprNumber}
	switch {
	case v.CanInt():
		e.text = strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		e.text = strconv.FormatUint(v.Uint(), 10)
	case !v.CanFloat():
		return invalid(fmt.Sprintf("a Go %s cannot be a Terraform value", v.Type()))
	case math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0):
		return invalid(fmt.Sprintf("%v is not a Terraform number", v.Float()))
	default:
		e.text = strconv.FormatFloat(v.Float(), 'f', -1, v.Type().Bits())
	}
	return e
}

func (en encoder) entries(v reflect.Value) *expr {
	type entry struct {
		key   string
		value *expr
		order int // spreads come first, in the order in which they were made
	}
	entries := make([]entry, 0, v.Len())
	for iter := v.MapRange(); iter.Next(); {
		k := iter.Key()
		value := iter.Value()
		key := k.String()
		if k.CanInt() || k.CanUint() {
			key = number(k).text
		} else if k.Kind() != reflect.String {
			return invalid(fmt.Sprintf("a map with %s keys cannot be a Terraform value", k.Type()))
		}
		if key == originKey {
			continue
		}
		if strings.HasPrefix(key, markerOpen) {
			if e := fromString(key); e.kind == exprSpread {
				entries = append(entries, entry{key: key, value: e, order: int(e.marker) - math.MaxInt32})
				continue
			}
		}
		if e := en.value(value); e != nil || v.Type() != reflect.TypeFor[Body]() || value.IsZero() {
			entries = append(entries, entry{key: key, value: orNull(e)})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.order, b.order), strings.Compare(a.key, b.key)) })
	o := object(nil)
	for _, e := range entries {
		o.add(e.key, e.value)
	}
	return o
}

func fromJSON(data []byte, err error) *expr {
	if err != nil {
		return invalid(err.Error())
	}
	if !json.Valid(data) {
		return invalid("a value's own JSON encoding is not valid JSON")
	}
	return fromNode(jsondoc.FromValid(data))
}

func fromNode(n *jsondoc.Node) *expr {
	e := &expr{text: n.Text}
	switch n.Kind {
	case jsondoc.String:
		return fromString(n.Text)
	case jsondoc.Bool:
		e.kind = exprBool
	case jsondoc.Number:
		e.kind = exprNumber
	case jsondoc.Array:
		e.kind = exprList
	case jsondoc.Object:
		e.kind = exprObject
	}
	for _, item := range n.Items {
		e.items = append(e.items, fromNode(item))
	}
	for key, value := range n.Members() {
		e.add(key, fromNode(value))
	}
	return e
}
