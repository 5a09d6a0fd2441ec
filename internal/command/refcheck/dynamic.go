package refcheck

import (
	"go/ast"
	"go/token"
	"go/types"
)

// dynamicCall stands for whichever function a call reaches through an interface's method of some name, or through a value of some type.
func dynamicCall(method string, signature types.Type) string {
	s, ok := under(signature).(*types.Signature)
	if !ok {
		return ""
	}
	name := "any " + method
	for _, tuple := range []*types.Tuple{s.Params(), s.Results()} {
		name += ";"
		for v := range tuple.Variables() {
			name += " " + v.Type().String()
		}
	}
	return name
}

// join has a function be among those that a dynamic call may reach.
func (t *tracer) join(dynamic string, function ast.Expr) {
	name := t.functionOf(function)
	signature, ok := under(t.info.TypeOf(function)).(*types.Signature)
	if name == "" || !ok {
		return
	}
	for i := range signature.Params().Len() {
		t.lead(origins{parameterOf(dynamic, i): marked | spread}, parameterOf(name, i), token.NoPos)
	}
	for i := range signature.Results().Len() {
		t.lead(t.Results[resultOf(name, i)], resultOf(dynamic, i), token.NoPos)
	}
}

// escapes notes a function that becomes a value, which anything may call.
func (t *tracer) escapes(values ...ast.Expr) {
	for _, value := range values {
		if pair, isPair := value.(*ast.KeyValueExpr); isPair {
			value = pair.Value
		}
		t.join(dynamicCall("", t.info.TypeOf(value)), value)
	}
}
