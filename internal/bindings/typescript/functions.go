package typescript

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
)

// functionsFile has a class with a method for each of a provider's functions.
type functionsFile struct {
	Provider
	functions []cdktf.Function
}

func (file functionsFile) source() []byte {
	b := bytes.NewBufferString(Header)
	fmt.Fprintf(b, "import * as $ from %s;\nexport class %s {\n  constructor(private readonly providerLocalName: string) {}\n",
		file.importPath("../"+runtimeFile), file.Model().FunctionsClass())
	for _, f := range file.functions {
		parameters, arguments := signature(f)
		fmt.Fprintf(b, "%s  %s(%s): %s { return %s; }\n",
			comment("  ", f.Description, f.Deprecated), property(f.Name), parameters, resultOf(f), call(f, arguments))
	}
	return append(b.Bytes(), "}\n"...)
}

func (file functionsFile) script() []byte {
	b := bytes.NewBufferString(Header)
	fmt.Fprintf(b, "const $ = require(%s);\nexports.%s = class {\n  constructor(name) { this.providerLocalName = name; }\n",
		quoted("../"+runtimeFile), file.Model().FunctionsClass())
	for _, f := range file.functions {
		_, arguments := signature(f)
		fmt.Fprintf(b, "  %s(%s) { return %s; }\n", property(f.Name), arguments, call(f, arguments))
	}
	return append(b.Bytes(), "};\n"...)
}

func signature(f cdktf.Function) (withTypes, withoutTypes string) {
	var parameters, arguments []string
	for _, parameter := range f.Parameters {
		name := parameter.Name
		arguments = append(arguments, name)
		if parameter.Optional {
			name += "?"
		}
		parameters = append(parameters, name+": "+parameterType(parameter))
	}
	if f.Variadic != nil {
		parameters = append(parameters, f.Variadic.Name+": Array<"+parameterType(*f.Variadic)+">")
		arguments = append(arguments, "..."+f.Variadic.Name)
	}
	return strings.Join(parameters, ", "), strings.Join(arguments, ", ")
}

func call(f cdktf.Function, arguments string) string {
	invocation := fmt.Sprintf("$.cdktf.TerraformProviderFunction.invoke(this.providerLocalName, %s, [%s])", quoted(f.Key), arguments)
	if conversion := f.Conversion(); conversion != "" {
		return "$.cdktf.Token." + conversion + "(" + invocation + ")"
	}
	return invocation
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

func resultOf(f cdktf.Function) string {
	if result := f.Result(); result != nil {
		return collectionType(result)
	}
	return token
}
