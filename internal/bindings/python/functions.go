package python

import (
	"fmt"
	"strings"

	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
)

// functionsSource has a class with a method for each of a provider's functions.
func (p Provider) functionsSource(functions []cdktf.Function) []byte {
	f := &file{}
	t := types{names: names{}}
	var methods []string
	for _, function := range functions {
		methods = append(methods, t.claim(snake(function.Name)))
	}
	f.printf(preamble+"from .. import _runtime\n", p.Package)
	f.startClass(p.Model().FunctionsClass(), "", "")
	f.printf("    def __init__(self, provider_local_name: %s) -> None: self._provider = provider_local_name\n", t.builtin("str"))
	for i, function := range functions {
		f.function(t, methods[i], function)
	}
	f.printf("\n\n__all__ = %s\n", listOf(f.exported))
	return f.Bytes()
}

func (f *file) function(t types, name string, function cdktf.Function) {
	taken := names{"self": true}
	parameters := []string{"self"}
	var arguments []string
	for _, parameter := range function.Parameters {
		spelt := taken.claim(snake(parameter.Name))
		typed, code := parameterType(t, parameter)
		if parameter.Optional {
			typed = optional(typed) + " = None"
		}
		parameters = append(parameters, spelt+": "+typed)
		arguments = append(arguments, checked(spelt, code))
	}
	if function.Variadic != nil {
		spelt := taken.claim(snake(function.Variadic.Name))
		typed, code := parameterType(t, *function.Variadic)
		parameters = append(parameters, spelt+": _typing.Sequence["+typed+"]")
		arguments = append(arguments, "*"+checked(spelt, string(cdktf.List)+code))
	}
	returns := token
	call := fmt.Sprintf("_library.TerraformProviderFunction.invoke(self._provider, %s, [%s])",
		quoted(function.Key), strings.Join(arguments, ", "))
	if result := function.Result(); result != nil {
		returns = types{names: t.names, lackTokens: true}.of(result)
		call = "_library.Token." + snake(function.Conversion()) + "(" + call + ")"
	}
	description := docstring("        ", described(function.Description, function.Deprecated))
	f.printf("    def %s(%s) -> %s:\n%s        return %s\n", name, strings.Join(parameters, ", "), returns, description, call)
}

func checked(parameter, code string) string {
	return fmt.Sprintf("_runtime.argument(%s, %q, %s)", quoted(parameter), code, parameter)
}

// parameterType also returns the code that the runtime checks it by.
func parameterType(t types, parameter cdktf.Parameter) (typed, code string) {
	v := parameter.Value
	isSimple := v.IsPrimitive() || v.Element != nil && v.Element.IsPrimitive()
	switch {
	case isSimple && !parameter.Nullable:
		return t.wide().of(v), cdktf.Table{}.Code(v)
	case isSimple:
		return t.orToken(t.wide().of(v)), string(cdktf.Any)
	case v.IsList():
		return t.orToken("_typing.Sequence[" + anyType + "]"), string(cdktf.Any)
	}
	return anyType, string(cdktf.Any)
}
