package tf

import "reflect"

// Bool is true, false, or a condition that Terraform evaluates.
type Bool struct{ Expr }

// Number is a number, or a reference to one.
type Number struct{ Expr }

func (Bool) typeName([]reflect.Type) string   { return "bool" }
func (Number) typeName([]reflect.Type) string { return "number" }

// The literal booleans.
var (
	True  = BoolOf(true)
	False = BoolOf(false)
)

// BoolOf makes a literal boolean.
func BoolOf(b bool) Bool { return As[Bool](b) }

// Num makes a literal number.
func Num[N ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64](n N) Number {
	return Number{Expr{e: number(reflect.ValueOf(n))}}
}

func operator(op string, operands ...*expr) Expr {
	for i, operand := range operands {
		operands[i] = required(operand)
	}
	return Expr{e: &expr{kind: exprOperator, text: op, items: operands}}
}

// Add is n + m.
func (n Number) Add(m Number) Number { return Number{operator("+", n.e, m.e)} }

// Sub is n - m.
func (n Number) Sub(m Number) Number { return Number{operator("-", n.e, m.e)} }

// Mul is n * m.
func (n Number) Mul(m Number) Number { return Number{operator("*", n.e, m.e)} }

// Div is n / m, which is not rounded.
func (n Number) Div(m Number) Number { return Number{operator("/", n.e, m.e)} }

// Mod is n % m.
func (n Number) Mod(m Number) Number { return Number{operator("%", n.e, m.e)} }

// Neg is -n.
func (n Number) Neg() Number { return Number{operator("-", n.e)} }

// Gt is n > m.
func (n Number) Gt(m Number) Bool { return Bool{operator(">", n.e, m.e)} }

// Ge is n >= m.
func (n Number) Ge(m Number) Bool { return Bool{operator(">=", n.e, m.e)} }

// Lt is n < m.
func (n Number) Lt(m Number) Bool { return Bool{operator("<", n.e, m.e)} }

// Le is n <= m.
func (n Number) Le(m Number) Bool { return Bool{operator("<=", n.e, m.e)} }

// And is b && c.
func (b Bool) And(c Bool) Bool { return Bool{operator("&&", b.e, c.e)} }

// Or is b || c.
func (b Bool) Or(c Bool) Bool { return Bool{operator("||", b.e, c.e)} }

// Not is !b.
func (b Bool) Not() Bool { return Bool{operator("!", b.e)} }

// Eq is a == b. Either may be nil, for null. Collections are equal if their contents are.
func Eq(a, b any) Bool { return compare("==", a, b) }

// Ne is a != b, as for [Eq].
func Ne(a, b any) Bool { return compare("!=", a, b) }

func compare(op string, a, b any) Bool {
	left, right := orNull(encode(a)), orNull(encode(b))
	// To Terraform a list never equals a literal, which is a tuple, and a map never equals an object.
	if left != null && right != null && (isCollection(a, left) || isCollection(b, right)) {
		left = call("jsonencode", left)
		right = call("jsonencode", right)
	}
	return Bool{operator(op, left, right)}
}

func isCollection(value any, e *expr) bool {
	_, typed := value.(interface{ Len() Number })
	return typed || e.kind == exprList || e.kind == exprObject
}

// If is condition ? then : otherwise. An unset branch is null, and "" is the empty string.
func If[T Type](condition Bool, then, otherwise T) T {
	return wrap[T](operator("?", condition.e, orNull(encode(then)), orNull(encode(otherwise))).e)
}
