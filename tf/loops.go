package tf

import (
	"maps"
	"reflect"
)

// The callbacks here run once, with references that stand for each key and value in turn.

func iterate[K, V Type](construct string) (*loop, K, V) {
	l := &loop{construct}
	return l, wrap[K](&expr{kind: exprIterator, text: "key", loop: l}), wrap[V](&expr{kind: exprIterator, text: "value", loop: l})
}

func (l *loop) forExpr(collection Reference, value any, key, condition *expr) *expr {
	item := orNull(encode(value))
	if item.kind == exprOnly && condition == nil {
		condition = item.items[1]
		item = item.items[0]
	}
	return &expr{kind: exprFor, loop: l, items: []*expr{required(encode(collection)), item, key, condition}}
}

// For is a for expression that makes a list.
func For[K, V, R Type](collection Collection[K, V], item func(key K, value V) R) List[R] {
	l, key, value := iterate[K, V]("For")
	return wrap[List[R]](l.forExpr(collection, given(item)(key, value), nil, nil))
}

// Collect is [For] without the key, so that it takes a method such as aws_subnet.Resource.ID.
func Collect[K, V, R Type](collection Collection[K, V], item func(value V) R) List[R] {
	item = given(item)
	return For(collection, func(_ K, value V) R { return item(value) })
}

// ForMap is a for expression that makes a map. The keys must differ.
func ForMap[K, V, R Type](collection Collection[K, V], entry func(key K, value V) (string, R)) Map[R] {
	l, key, value := iterate[K, V]("ForMap")
	newKey, newValue := given(entry)(key, value)
	return wrap[Map[R]](l.forExpr(collection, newValue, fromString(newKey), nil))
}

// GroupBy is [ForMap] that gathers the values of equal keys.
func GroupBy[K, V, R Type](collection Collection[K, V], entry func(key K, value V) (string, R)) Map[List[R]] {
	grouped := ForMap(collection, entry).e
	grouped.text = "..."
	return wrap[Map[List[R]]](grouped)
}

// Block is a nested block or object: a [Body], or a struct that embeds [NestedArgs].
type Block interface{ origin() *expr }

// NestedArgs is embedded in the generated struct of each nested block or object, for [Dynamic] and [From] to use.
type NestedArgs struct{ e *expr }

func (n NestedArgs) origin() *expr      { return n.e }
func (n *NestedArgs) setOrigin(e *expr) { n.e = e }

// originKey holds, in a Body, what NestedArgs holds in a struct.
const originKey = markerOpen

func (b Body) origin() *expr {
	x, _ := b[originKey].(Expr)
	return x.e
}

func withOrigin[B Block](block B, e *expr) B {
	if v := reflect.ValueOf(&block).Elem(); v.Kind() == reflect.Pointer {
		fresh := reflect.New(v.Type().Elem())
		if !v.IsNil() {
			fresh.Elem().Set(v.Elem())
		}
		v.Set(fresh)
		if p, ok := any(block).(interface{ setOrigin(*expr) }); ok {
			p.setOrigin(e)
		}
	}
	switch p := any(&block).(type) {
	case *Body:
		fresh := Body{}
		maps.Copy(fresh, *p)
		fresh[originKey] = Expr{e: e}
		*p = fresh
	case interface{ setOrigin(*expr) }:
		p.setOrigin(e)
	}
	return block
}

// Dynamic stands for one nested block for each entry of a collection. Put it in a slice of blocks,
// beside fixed ones if you like, or use it as an optional single block with a collection of zero or one.
func Dynamic[K, V Type, B Block](collection Collection[K, V], block func(key K, value V) B) B {
	l, key, value := iterate[K, V]("Dynamic")
	// The block's own fields are its content. They are encoded later, with the arguments that hold them.
	content := given(block)(key, value)
	dynamic := &expr{kind: exprDynamic, loop: l, items: []*expr{required(encode(collection)), nil}}
	if !isNil(content) {
		dynamic.items[1] = content.origin()
	}
	return withOrigin(content, dynamic)
}

// Blocks lets several blocks stand as one, where the provider takes one at most and conditions choose among them.
// It also makes real blocks of an argument that is a list of objects, so that with none of them that is unset, not empty.
func Blocks[B Block](blocks ...B) B {
	all := &expr{kind: exprBlocks}
	for _, block := range blocks {
		switch e := encode(block); {
		case e == nil:
		case e.kind == exprList:
			all.items = append(all.items, e.items...)
		case e.kind == exprDynamic:
			all.items = append(all.items, e)
		default:
			all.items = append(all.items, once(e))
		}
	}
	var zero B
	return withOrigin(zero, all)
}

// once is a fixed block as a dynamic one, which keeps its place among others.
func once(block *expr) *expr {
	return &expr{kind: exprDynamic, loop: &loop{}, items: []*expr{list(encode(0)), block}}
}

// From lets a reference to an object stand where the generated struct of an object argument is wanted.
// Nested blocks cannot be set so; Terraform wants [Dynamic] for those.
func From[B Block](object Reference) B {
	var zero B
	return withOrigin(zero, required(encode(object)))
}

// FromList is [From] for a whole list or set of objects.
func FromList[B Block](objects Reference) []B {
	return []B{From[B](Expr{e: spread(encode(objects), "list")})}
}

// FromMap is [From] for a whole map of objects.
func FromMap[B Block](objects Reference) map[string]B {
	var zero B
	return map[string]B{toString(spread(encode(objects), "map")): zero}
}

// EachKey is each.key, for the options of an element made by [ForEach].
func EachKey() string { return toString(&expr{kind: exprIterator, text: "each.key"}) }

// EachValue is each.value, for the options of an element made by [ForEach].
func EachValue[T Type]() T { return wrap[T](&expr{kind: exprIterator, text: "each.value"}) }

// CountIndex is count.index, for the options of an element made by [Count].
func CountIndex() Number { return wrap[Number](&expr{kind: exprIterator, text: "count.index"}) }

// Self is the element itself, in its own postconditions, provisioners, connection or validations.
func Self[T Type]() T { return wrap[T](&expr{kind: exprSelf}) }
