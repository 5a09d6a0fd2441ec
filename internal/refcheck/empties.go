package refcheck

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

var unset = &fault{
	message: `"" leaves this argument unset, so its default is used`,
	fix:     "write tf.Empty for the empty string, or leave the argument out",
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
			f.note(value, unset, marked, value, from("", marked))
		}
	}
}

// isEmptyString also holds for a constant, and for a variable that is set to it, or never has another value.
// One that only starts so is the usual way to leave an argument unset.
func (f finder) isEmptyString(e ast.Expr) bool {
	name, _ := ast.Unparen(e).(*ast.Ident)
	variable, isVariable := f.info.Uses[name].(*types.Var)
	switch {
	case !isVariable:
		return f.isEmptyConstant(e)
	case f.placeOf(variable) != "" || f.addressed[variable]:
		return false
	}
	return f.cleared[variable] || f.sources[variable] != nil && f.isEmptyString(f.sources[variable])
}

func (t *tracer) isEmptyConstant(e ast.Expr) bool {
	value := t.info.Types[e].Value
	return value != nil && value.ExactString() == `""`
}
