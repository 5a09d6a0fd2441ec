package cdktf

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfsynth/tfsynth/internal/engine/schemacache"
)

// FunctionsFolder holds the class with a provider's functions.
const FunctionsFolder = "provider-functions"

// Function is one of a provider's. Key is its name in Terraform, and Name that of its method.
type Function struct {
	Key, Name, Description string
	Deprecated             bool
	Parameters             []Parameter
	// Variadic is nil unless it takes any number of further arguments.
	Variadic *Parameter
	Returns  *Value
}

// Result is the type that a call is given, or nil if that is a token's own.
func (f Function) Result() *Value {
	switch v := f.Returns; {
	case v.HidesToken(), v.Kind == Map && v.Element.IsPrimitive():
		return v
	case v.Kind == Map && v.Element.Kind != Any: // which stands for a value of no fixed type
		return &Value{Kind: Map, Element: &Value{Kind: Any}}
	}
	return nil
}

// Conversion is the method of the library's Token that gives a call its Result, or "".
func (f Function) Conversion() string {
	switch result := f.Result(); {
	case result == nil:
		return ""
	case result.IsList() && result.Element.Kind == String:
		return "asList"
	default:
		return "as" + capitalised(result.Name())
	}
}

// Parameter is a function's.
type Parameter struct {
	Name     string
	Value    *Value
	Nullable bool
	// Optional says that a call may end before it.
	Optional bool
}

// FunctionsClass is the name of the class that has them as methods.
func (p Provider) FunctionsClass() string { return pascal(p.Name) + "ProviderFunctions" }

// Functions returns those that the app's library can call.
func (p Provider) Functions(schema Schema) (functions []Function, err error) {
	if !p.HasNewerBlocks {
		return nil, nil
	}
	taken := map[string]bool{"constructor": true, "providerLocalName": true}
	for _, key := range schema.Names(schemacache.Function) {
		raw, err := schema.Raw(schemacache.Function, key)
		if err != nil {
			return nil, err
		}
		name := camel(key)
		if key == "length" {
			name = "lengthOf"
		}
		for taken[name] {
			name += "Function"
		}
		taken[name] = true
		functions = append(functions, readFunction(key, name, gjson.ParseBytes(raw)))
	}
	return functions, nil
}

func readFunction(key, name string, signature gjson.Result) Function {
	f := Function{
		Key:         key,
		Name:        name,
		Description: cmp.Or(signature.Get("description").Str, signature.Get("summary").Str),
		Deprecated:  signature.Get("deprecation_message").Str != "",
		Returns:     readType(signature.Get("return_type")),
	}
	for _, parameter := range signature.Get("parameters").Array() {
		f.Parameters = append(f.Parameters, readParameter(parameter, f.Parameters))
	}
	if variadic := signature.Get("variadic_parameter"); variadic.Exists() {
		f.Variadic = new(readParameter(variadic, f.Parameters))
		return f
	}
	for i, parameter := range slices.Backward(f.Parameters) {
		if !parameter.Nullable {
			break
		}
		f.Parameters[i].Optional = true
	}
	return f
}

// keywords are JavaScript's. They cannot name a parameter, and neither can the runtime's name.
var keywords = strings.Fields(`$ arguments await break case catch class const continue debugger default delete do else enum eval export
	extends false finally for function if implements import in instanceof interface let new null package private protected public
	return static super switch this throw true try typeof var void while with yield`)

func readParameter(parameter gjson.Result, earlier []Parameter) Parameter {
	name := asIdentifier(camel(parameter.Get("name").Str))
	for slices.Contains(keywords, name) || slices.ContainsFunc(earlier, func(p Parameter) bool { return p.Name == name }) {
		name += "Value"
	}
	return Parameter{Name: name, Value: readType(parameter.Get("type")), Nullable: parameter.Get("is_nullable").Bool()}
}

func readType(t gjson.Result) *Value {
	return (&reader{}).plainType(t, place{words: "parameter"}, &Member{}, nil)
}
