package typescript

import (
	"bytes"
	"fmt"
	"slices"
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
		file.importPath("../"+runtimeFile), file.model().FunctionsClass())
	for _, f := range file.functions {
		parameters, arguments := signature(f)
		returns, _ := resultOfFunction(f.Returns)
		fmt.Fprintf(b, "%s  %s(%s): %s { return %s; }\n",
			comment("  ", f.Description, f.Deprecated), property(f.Name), parameters, returns, call(f, arguments))
	}
	return append(b.Bytes(), "}\n"...)
}

func (file functionsFile) script() []byte {
	b := bytes.NewBufferString(Header)
	fmt.Fprintf(b, "const $ = require(%s);\nexports.%s = class {\n  constructor(name) { this.providerLocalName = name; }\n",
		quoted("../"+runtimeFile), file.model().FunctionsClass())
	for _, f := range file.functions {
		_, arguments := signature(f)
		fmt.Fprintf(b, "  %s(%s) { return %s; }\n", property(f.Name), arguments, call(f, arguments))
	}
	return append(b.Bytes(), "};\n"...)
}

func signature(f cdktf.Function) (withTypes, withoutTypes string) {
	var parameters, arguments []string
	free := func(name string) string {
		for slices.Contains(keywords, name) || slices.Contains(arguments, name) {
			name += "Value"
		}
		return name
	}
	for _, parameter := range f.Parameters {
		name := free(parameter.Name)
		arguments = append(arguments, name)
		if parameter.Optional {
			name += "?"
		}
		parameters = append(parameters, name+": "+parameterType(parameter))
	}
	if f.Variadic != nil {
		rest := free(f.Variadic.Name)
		parameters = append(parameters, rest+": Array<"+parameterType(*f.Variadic)+">")
		arguments = append(arguments, "..."+rest)
	}
	return strings.Join(parameters, ", "), strings.Join(arguments, ", ")
}

func call(f cdktf.Function, arguments string) string {
	invocation := fmt.Sprintf("$.cdktf.TerraformProviderFunction.invoke(this.providerLocalName, %s, [%s])", quoted(f.Key), arguments)
	if _, conversion := resultOfFunction(f.Returns); conversion != "" {
		return "$.cdktf.Token.as" + conversion + "(" + invocation + ")"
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
