package tf

// Variable declares an input, whose Terraform type follows from T.
func Variable[T Type](scope Scope, id string, options ...Option) T {
	el := &element{kind: kindVariable, body: object([]string{"type"}, fromString(typeName[T](nil)))}
	return wrap[T](add(scope, id, el, options).expression())
}

// Local names a value, so that Terraform works it out once.
func Local[T Type](scope Scope, id string, value T, options ...Option) T {
	el := &element{kind: kindLocal, body: object([]string{"value"}, orNull(encode(value)))}
	return wrap[T](add(scope, id, el, options).expression())
}

// Output declares an output.
func Output(scope Scope, id string, value any, options ...Option) {
	add(scope, id, &element{kind: kindOutput, body: object([]string{"value"}, orNull(encode(value)))}, options)
}

// Moved tells Terraform that what state holds at an old address, such as "aws_vpc.old", is now to.
// That is an element, an instance of one, or another address.
func Moved(scope Scope, from string, to any, options ...Option) {
	add(scope, "", &element{kind: kindMoved, body: object([]string{"from", "to"}, need(from), required(encode(to)))}, options)
}

// Import adopts an existing object as a resource, an instance of one, or an address.
func Import(scope Scope, to any, id string, options ...Option) {
	add(scope, "", importBlock(to, id), options)
}

// ImportEach is [Import] for each entry of a collection.
func ImportEach[K, V Type](scope Scope, over Collection[K, V], target func(key K, value V) (to any, id string), options ...Option) {
	l, key, value := iterate[K, V]("ImportEach")
	each := binding{loop: l, key: "each.key", value: "each.value"}
	add(scope, "", importBlock(given(target)(key, value)).repeat("for_each", encode(over), each), options)
}

func importBlock(to any, id string) *element {
	return &element{kind: kindImport, body: object([]string{"to", "id"}, required(encode(to)), optional(id))}
}

// Removed takes an address out of state. Destroy says whether the real object goes too.
func Removed(scope Scope, from string, destroy bool, options ...Option) {
	body := object([]string{"from", "lifecycle"}, need(from), object([]string{"destroy"}, encode(destroy)))
	add(scope, "", &element{kind: kindRemoved, body: body}, options)
}

func need(s string) *expr {
	if s == "" {
		return &expr{kind: exprMissing}
	}
	return fromString(s)
}

// CheckBlock is a check. As a scope it can hold one data source, which only its assertions see.
type CheckBlock struct{ *group }

// Check adds assertions that warn, but never stop a run.
func Check(scope Scope, id string, options ...Option) CheckBlock {
	el := add(scope, id, &element{kind: kindCheck, body: object([]string{"assert"}, &expr{kind: exprMissing})}, options)
	return CheckBlock{&group{app: el.scope.app, stack: el.stack(), parent: el.scope, id: escapeID(id), at: el.at, check: el}}
}

// Assert adds an assertion. A check needs at least one.
func (c CheckBlock) Assert(condition Bool, message string) {
	if el := groupOf(c).check; el != nil {
		Node{el}.Apply(appending("Assert", "assert", assertion(condition, message)))
	}
}
