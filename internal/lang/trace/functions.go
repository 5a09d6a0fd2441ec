package trace

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// FunctionOf returns the built-in function that a node calls, or "".
func FunctionOf(n *expr.Node) string {
	if !n.Is(expr.Call) {
		return ""
	}
	return strings.TrimPrefix(n.Text, "core::")
}

// passedThrough returns the sources of a call whose result is among its arguments, or is a collection of what they hold.
func (v Value) passedThrough() (values []Value, known bool) {
	name := FunctionOf(v.Node)
	arguments := v.Node.Items
	if len(arguments) == 0 {
		return nil, false
	}
	if v.Node.Flag {
		last := len(arguments) - 1
		arguments = append(slices.Clone(arguments[:last]), anyItemOf(arguments[last]))
	}
	first := arguments[0]
	switch name {
	case "try", "coalesce", "coalescelist", "merge", "tostring", "tomap", "sensitive", "nonsensitive":
		for _, argument := range arguments {
			values = append(values, v.under(argument))
		}
		return values, true
	case "one", "element":
		return []Value{v.under(first, AnyItem)}, true
	case "lookup":
		values = []Value{v.under(first, keyOf(arguments[min(1, len(arguments)-1)]))}
		if len(arguments) == 3 {
			values = append(values, v.under(arguments[2]))
		}
		return values, true
	}
	if len(v.Keys) == 0 {
		return nil, false
	}
	item := v.to(nil, v.Keys[1:]...)
	switch name {
	case "concat", "setunion":
		for _, argument := range arguments {
			values = append(values, item.under(argument, AnyItem))
		}
	case "toset", "tolist", "values", "distinct", "compact", "sort", "reverse", "slice", "setsubtract", "setintersection":
		values = []Value{item.under(first, AnyItem)}
	case "keys":
		values = []Value{item.under(first, AnyKey)}
	case "flatten":
		values = []Value{item.under(first, AnyItem), item.under(first, AnyItem, AnyItem), item.under(first, AnyItem, AnyItem, AnyItem)}
	}
	return values, values != nil
}

// called returns the texts of any other call.
func (v Value) called() []string {
	name := FunctionOf(v.Node)
	arguments := v.Node.Items
	switch {
	case len(arguments) == 0 || v.Node.Flag:
	case name == "fileset" && len(arguments) == 2 && len(v.Keys) == 1:
		return marked(isGlob, v.Scope.Texts(arguments[1]))
	case len(v.Keys) > 0:
	case name == "abspath":
		return v.Scope.Texts(arguments[0])
	case name == "pathexpand":
		return v.combined(arguments[:1], expanded)
	case name == "dirname":
		return v.combined(arguments[:1], parent)
	case name == "format":
		return v.combined(arguments, formatted)
	case name == "join" && len(arguments) == 2 && arguments[1].Is(expr.Tuple):
		join := func(parts []string) string { return strings.Join(parts[1:], parts[0]) }
		return v.combined(slices.Concat(arguments[:1], arguments[1].Items), join)
	default:
		if _, known := textFunctions[name]; known || name == "basename" {
			return v.combined(arguments, func(parts []string) string { return applied(name, parts) })
		}
	}
	return v.unknown()
}

// expanded takes an unknown path that is given to pathexpand for one in the home folder.
func expanded(parts []string) string {
	if strings.HasPrefix(withoutMarks(parts[0]), Unknown) {
		return isForeign + parts[0]
	}
	return parts[0]
}

func parent(parts []string) string {
	if strings.HasSuffix(parts[0], Unknown) {
		return parts[0]
	}
	return parts[0] + "/.."
}

var formatVerb = regexp.MustCompile(`%%|%[^a-zA-Z%]*[a-zA-Z]`)

func formatted(parts []string) string {
	used := 0
	return formatVerb.ReplaceAllStringFunc(parts[0], func(verb string) string {
		if verb == "%%" {
			return "%"
		}
		used++
		if used < len(parts) && slices.Contains([]string{"%s", "%v", "%d"}, verb) {
			return parts[used]
		}
		return Unknown
	})
}

// textFunctions are those that people build names with.
var textFunctions = map[string]function.Function{
	"chomp":      stdlib.ChompFunc,
	"lower":      stdlib.LowerFunc,
	"replace":    stdlib.ReplaceFunc,
	"substr":     stdlib.SubstrFunc,
	"title":      stdlib.TitleFunc,
	"trim":       stdlib.TrimFunc,
	"trimprefix": stdlib.TrimPrefixFunc,
	"trimspace":  stdlib.TrimSpaceFunc,
	"trimsuffix": stdlib.TrimSuffixFunc,
	"upper":      stdlib.UpperFunc,
}

// applied calls one of those, or basename, if all its arguments are known.
func applied(name string, parts []string) string {
	all := strings.Join(parts, "")
	marks := varies
	for _, mark := range []string{isGiven, isForeign} {
		if strings.Contains(all, mark) {
			marks += mark
		}
	}
	isRegexp := name == "replace" && len(parts) > 1 && len(withoutMarks(parts[1])) > 1 && withoutMarks(parts[1])[0] == '/'
	if isRegexp || strings.ContainsAny(all, Unknown+folderStart+isGlob) {
		return marks + Unknown
	}
	if name == "basename" {
		return marks + path.Base(withoutMarks(parts[0]))
	}
	f := textFunctions[name]
	var arguments []cty.Value
	for i, parameter := range f.Params()[:min(len(parts), len(f.Params()))] {
		argument, err := convert.Convert(cty.StringVal(withoutMarks(parts[i])), parameter.Type)
		if err != nil {
			return marks + Unknown
		}
		arguments = append(arguments, argument)
	}
	result, err := f.Call(arguments)
	if err != nil {
		return marks + Unknown
	}
	return marks + result.AsString()
}
