package refcheck

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

var unset = &fault{
	Message: `"" leaves this argument unset, so its default is used`,
	Fix:     "write tf.Empty for the empty string, or leave the argument out",
}

// argument notes the empty string in a field of a struct, if that is then left out without a word.
func (f finder) argument(owner types.Type, name string, value ast.Expr) {
	fields, isStruct := under(owner).(*types.Struct)
	if !isStruct || !f.isEmptyString(value) {
		return
	}
	for i := range fields.NumFields() {
		tag, isTagged := reflect.StructTag(fields.Tag(i)).Lookup("tf")
		isString := fields.Field(i).Name() == name && isText(fields.Field(i).Type())
		if isString && isTagged && !slices.Contains(strings.Split(tag, ",")[1:], "required") {
			f.note(value, unset, marked, value, origins{library: marked})
		}
	}
}

// isEmptyString also holds for a constant, a function's result, an entry of a table, and a variable that is set to it
// or never has another value. One that only starts so is the usual way to leave an argument unset.
func (f finder) isEmptyString(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.CallExpr:
		if f.Results[resultOf(f.functionOf(e.Fun), 0)][library]&emptied != 0 {
			return true
		}
	case *ast.IndexExpr:
		return f.holdsEmptyString(e.X)
	case *ast.Ident:
		if variable, isVariable := f.info.Uses[e].(*types.Var); isVariable {
			return f.isEmptied(variable)
		}
	}
	return f.isEmptyConstant(e)
}

func (f finder) isEmptied(variable *types.Var) bool {
	if f.placeOf(variable) != "" || f.addressed[variable] {
		return false
	}
	source := f.sources[variable]
	return f.cleared[variable] || source != nil && !f.tested[variable] && f.isEmptyString(source)
}

func (f finder) holdsEmptyString(table ast.Expr) bool {
	if name, isName := ast.Unparen(table).(*ast.Ident); isName {
		table = f.firsts[f.info.Uses[name]]
	}
	literal, isLiteral := ast.Unparen(table).(*ast.CompositeLit)
	return isLiteral && slices.ContainsFunc(literal.Elts, func(entry ast.Expr) bool {
		if pair, keyed := entry.(*ast.KeyValueExpr); keyed {
			entry = pair.Value
		}
		return f.isEmptyConstant(entry) && !f.isAllowed(entry.Pos())
	})
}

// noteEmptyResult passes over one of several results, which goes with an error or a false.
func (t *tracer) noteEmptyResult(function string, statement *ast.ReturnStmt) {
	if len(statement.Results) == 1 && t.isEmptyConstant(statement.Results[0]) && !t.isAllowed(statement.Pos()) {
		t.Results[resultOf(function, 0)][library] |= emptied
	}
}
