package typescript

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
)

// functionsFile has a class with a method for each of a provider's functions.
func (p Provider) functionsFile(functions []cdktf.Function) []byte {
	b := bytes.NewBufferString(Header)
	fmt.Fprintf(b, "import * as $ from %s;\nexport class %s {\n  constructor(private readonly providerLocalName: string) {}\n",
		p.importPath("../"+runtimeFile), p.model().FunctionsClass())
	for _, f := range functions {
		b.WriteString(method(f))
	}
	return append(b.Bytes(), "}\n"...)
}

// method has each parameter end in its position, so that it is neither a keyword nor another's.
func method(f cdktf.Function) string {
	var parameters, arguments []string
	for i, parameter := range f.Parameters {
		name := parameter.Name + strconv.Itoa(i+1)
		arguments = append(arguments, name)
		if parameter.Optional {
			name += "?"
		}
		parameters = append(parameters, name+": "+parameterType(parameter))
	}
	if f.Variadic != nil {
		rest := f.Variadic.Name + strconv.Itoa(len(f.Parameters)+1)
		parameters = append(parameters, rest+": Array<"+parameterType(*f.Variadic)+">")
		arguments = append(arguments, "..."+rest)
	}
	const invoke = "$.cdktf.TerraformProviderFunction.invoke(this.providerLocalName, %s, [%s])"
	call := fmt.Sprintf(invoke, quoted(f.Key), strings.Join(arguments, ", "))
	returns, conversion := resultOfFunction(f.Returns)
	if conversion != "" {
		call = "$.cdktf.Token.as" + conversion + "(" + call + ")"
	}
	return fmt.Sprintf("%s  %s(%s): %s { return %s; }\n",
		comment("  ", f.Description, f.Deprecated), property(f.Name), strings.Join(parameters, ", "), returns, call)
}

func parameterType(parameter cdktf.Parameter) string {
	typed := "any"
	switch v := parameter.Value; {
	case v.IsPrimitive() || v.Element != nil && v.Element.IsPrimitive():
		typed = inputType(v)
	case v.IsList():
		typed = "any[] | " + token
	}
	if parameter.Nullable {
		typed += " | " + token
	}
	return typed
}

func resultOfFunction(v *cdktf.Value) (typed, conversion string) {
	switch {
	case v.IsList() && v.Element.Kind == cdktf.String:
		return "string[]", "List"
	case isTextOrNumber(v), v.IsList() && v.Element.Kind == cdktf.Number, v.Kind == cdktf.Map && v.Element.IsPrimitive():
		return collectionType(v), cdktf.Capitalised(v.Name())
	case v.Kind == cdktf.Map && v.Element.Kind != cdktf.Any: // which stands for a value of no fixed type
		return "{ [key: string]: any }", "AnyMap"
	}
	return token, ""
}
