package refcheck

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"strconv"
)

// tracer follows the values of one package, pass after pass until nothing grows.
type tracer struct {
	*flows
	program

	locals map[types.Object]origins
	// firsts has the value that a variable is declared with, and cleared those that are later given "".
	firsts   map[types.Object]ast.Expr
	cleared  map[types.Object]bool
	edgeAt   map[edge]token.Pos
	misuseAt map[string]token.Pos
	grew     bool
}

func parameterOf(function string, i int) string { return function + " parameter " + strconv.Itoa(i) }

func receiverOf(method string) string { return method + " receiver" }

func resultOf(function string, i int) string { return function + " result " + strconv.Itoa(i) }

// trace follows the statements at or below a node, which belong to a function.
func (t *tracer) trace(root ast.Node, function string) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			if n.Recv != nil {
				t.method(n.Name)
			}
			t.function(t.functionOf(n.Name), t.info.TypeOf(n.Name), n.Body)
			return false
		case *ast.SelectorExpr:
			t.passReceiver(n)
		case *ast.FuncLit:
			t.function(t.functionOf(n), t.info.TypeOf(n), n.Body)
			return false
		case *ast.AssignStmt:
			t.assignAll(n.Lhs, n.Rhs)
		case *ast.ValueSpec:
			names := make([]ast.Expr, len(n.Names))
			for i, name := range n.Names {
				names[i] = name
			}
			t.assignAll(names, n.Values)
		case *ast.RangeStmt:
			t.assign(n.Value, t.only(marked, n.X))
			if item, isName := n.Value.(*ast.Ident); isName {
				t.noteSource(item, &ast.IndexExpr{X: n.X})
			}
			if isSequence(t.info.TypeOf(n.X)) && n.Value == nil {
				t.assign(n.Key, t.only(marked, n.X))
			}
		case *ast.SendStmt:
			t.assign(n.Chan, t.only(marked, n.Value))
		case *ast.TypeSwitchStmt:
			t.narrow(n)
		case *ast.ReturnStmt:
			for i, values := range t.each(n.Results) {
				t.addResult(resultOf(function, i), values)
			}
			t.escapes(n.Results...)
			t.noteEmptyResult(function, n)
		case *ast.CompositeLit:
			t.escapes(n.Elts...)
			t.fillFields(n)
		case *ast.CallExpr:
			t.passArguments(n)
			if buffer, written := t.bufferOf(n); buffer != nil {
				t.assign(buffer, t.only(marked, written...))
			}
		}
		return true
	})
}

func (t *tracer) function(name string, of types.Type, body *ast.BlockStmt) {
	signature, ok := of.(*types.Signature)
	if !ok || body == nil {
		return
	}
	for i := range signature.Params().Len() {
		t.store(signature.Params().At(i), origins{parameterOf(name, i): marked | spread}, token.NoPos)
	}
	for i := range signature.Results().Len() {
		t.addResult(resultOf(name, i), t.locals[signature.Results().At(i)])
	}
	t.trace(body, name)
}

// method has its receiver be one more parameter, which an interface may fill too.
func (t *tracer) method(name *ast.Ident) {
	declared, isDeclared := t.info.Defs[name].(*types.Func)
	if !isDeclared {
		return
	}
	receiver := receiverOf(t.functionOf(name))
	t.store(declared.Signature().Recv(), origins{receiver: marked | spread}, token.NoPos)
	dynamic := dynamicCall(name.Name, declared.Type())
	t.join(dynamic, name)
	t.lead(origins{receiverOf(dynamic): marked | spread}, receiver, token.NoPos)
}

func (t *tracer) passReceiver(selector *ast.SelectorExpr) {
	if selection := t.info.Selections[selector]; selection != nil && selection.Kind() == types.MethodVal {
		method := t.target(&ast.CallExpr{Fun: selector})
		t.lead(t.origins(selector.X), receiverOf(method), selector.Pos())
	}
}

// narrow gives the variable of each clause of a type switch the value that is switched on.
func (t *tracer) narrow(n *ast.TypeSwitchStmt) {
	if assignment, binds := n.Assign.(*ast.AssignStmt); binds {
		for _, clause := range n.Body.List {
			t.store(t.info.Implicits[clause], t.origins(assignment.Rhs[0]), clause.Pos())
		}
	}
}

func (t *tracer) addResult(place string, values origins) {
	if t.Results[place] == nil {
		t.Results[place] = origins{}
		t.grew = true
	}
	t.grew = t.Results[place].add(values, marked|spread) || t.grew
}

// each returns the origins of some values, which may be the results of one call.
func (t *tracer) each(values []ast.Expr) (all []origins) {
	for _, value := range values {
		call, isCall := ast.Unparen(value).(*ast.CallExpr)
		if results, several := t.info.TypeOf(value).(*types.Tuple); isCall && several {
			for i := range results.Len() {
				all = append(all, t.result(call, i, results.At(i).Type()))
			}
		} else {
			all = append(all, t.origins(value))
		}
	}
	return all
}

func (t *tracer) assignAll(targets, values []ast.Expr) {
	for i, all := range t.each(values) {
		name, isName := targets[i].(*ast.Ident)
		literal, isFunction := values[min(i, len(values)-1)].(*ast.FuncLit)
		if isFunction && isName && t.closures[t.info.ObjectOf(name)] == nil {
			t.closures[t.info.ObjectOf(name)] = literal
			t.grew = true
		}
		if isName && len(targets) == len(values) {
			t.noteSource(name, values[i])
		}
		if len(targets) == len(values) && t.functionOf(targets[i]) != t.functionOf(values[i]) {
			t.escapes(values[i])
		}
		t.assign(targets[i], all)
	}
}

func (t *tracer) noteSource(name *ast.Ident, value ast.Expr) {
	if declared := t.info.Defs[name]; declared != nil {
		t.sources[declared], t.firsts[declared] = value, value
	} else {
		t.cleared[t.info.Uses[name]] = t.cleared[t.info.Uses[name]] || t.isEmptyConstant(value)
		delete(t.sources, t.info.Uses[name])
	}
}

func (t *tracer) assign(target ast.Expr, values origins) {
	switch target := ast.Unparen(target).(type) {
	case *ast.Ident:
		t.store(t.info.ObjectOf(target), values, target.Pos())
	case *ast.SelectorExpr:
		t.assign(target.Sel, values)
	case *ast.StarExpr:
		t.assign(target.X, values)
	case *ast.IndexExpr:
		held := origins{}
		held.add(values, marked)
		t.assign(target.X, held)
	}
}

func (t *tracer) store(object types.Object, values origins, pos token.Pos) {
	switch place := t.placeOf(object); {
	case object == nil || len(values) == 0:
	case place != "":
		t.lead(values, place, pos)
	case t.locals[object] == nil:
		t.locals[object] = maps.Clone(values)
		t.grew = true
	default:
		t.grew = t.locals[object].add(values, marked|spread) || t.grew
	}
}

func (t *tracer) lead(values origins, place string, pos token.Pos) {
	for origin, kinds := range values {
		e := edge{from: origin, to: place, kinds: kinds}
		t.Edges[e] = true
		t.edgeAt[e] = cmp.Or(t.edgeAt[e], pos)
	}
}

func (t *tracer) fillFields(literal *ast.CompositeLit) {
	fields, isStruct := under(t.info.TypeOf(literal)).(*types.Struct)
	for i, element := range literal.Elts {
		if pair, keyed := element.(*ast.KeyValueExpr); isStruct && keyed {
			t.assign(pair.Key, t.origins(pair.Value))
		} else if isStruct {
			t.store(fields.Field(i), t.origins(element), element.Pos())
		}
	}
}

func (t *tracer) passArguments(call *ast.CallExpr) {
	signature, isCall := under(t.info.TypeOf(call.Fun)).(*types.Signature)
	if !isCall || t.info.Types[call.Fun].IsType() || signature.Params().Len() == 0 {
		return
	}
	if !t.isLibrary(call) {
		for i, argument := range call.Args {
			t.escapes(argument)
			if function := t.target(call); function != "" {
				t.lead(t.argument(call, i), parameterOf(function, min(i, signature.Params().Len()-1)), argument.Pos())
			}
		}
		return
	}
	// The library calls each callback with references.
	for _, argument := range call.Args {
		if callback, ok := under(t.info.TypeOf(argument)).(*types.Signature); ok && t.functionOf(argument) != "" {
			for i := range callback.Params().Len() {
				if isText(callback.Params().At(i).Type()) {
					t.lead(origins{library: marked}, parameterOf(t.functionOf(argument), i), argument.Pos())
				}
			}
		}
	}
}

// argument counts a variadic one as an item of its slice.
func (t *tracer) argument(call *ast.CallExpr, i int) origins {
	signature, _ := under(t.info.TypeOf(call.Fun)).(*types.Signature)
	if signature != nil && signature.Variadic() && i >= signature.Params().Len()-1 && !call.Ellipsis.IsValid() {
		return t.only(marked, call.Args[i])
	}
	return t.origins(call.Args[i])
}
