package evaluate

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// functions are those that the engines take unchanged from their libraries, and those of their own that modules cannot do without.
var functions = map[string]function.Function{
	"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "max": stdlib.MaxFunc, "min": stdlib.MinFunc,
	"signum": stdlib.SignumFunc,

	"chomp": stdlib.ChompFunc, "format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc, "join": stdlib.JoinFunc,
	"lower": stdlib.LowerFunc, "regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "split": stdlib.SplitFunc,
	"substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc, "trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc,
	"trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc, "upper": stdlib.UpperFunc,
	"jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc,

	"coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc,
	"distinct": stdlib.DistinctFunc, "element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc,
	"merge": stdlib.MergeFunc, "range": stdlib.RangeFunc, "setunion": stdlib.SetUnionFunc, "slice": stdlib.SliceFunc,
	"sort": stdlib.SortFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
	"setintersection": stdlib.SetIntersectionFunc, "setsubtract": stdlib.SetSubtractFunc,

	"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),
	"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "tomap": stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)), "can": tryfunc.CanFunc, "try": tryfunc.TryFunc,

	"coalesce": untyped(coalesce), "length": untyped(length), "lookup": untyped(lookup),
	"alltrue": folding(cty.True, cty.Value.And), "anytrue": folding(cty.False, cty.Value.Or), "sum": folding(cty.Zero, cty.Value.Add),
}

var unknownFunction = untyped(func([]cty.Value) (cty.Value, error) { return cty.DynamicVal, nil })

// functionsIn makes each other function unknown. As an error it would have try go on to the wrong value.
func functionsIn(expr hclsyntax.Expression) (called map[string]function.Function, hasAll bool) {
	called = map[string]function.Function{}
	hasAll = true
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, isCall := node.(*hclsyntax.FunctionCallExpr); isCall {
			f, exists := functions[call.Name]
			if !exists {
				f = unknownFunction
				hasAll = false
			}
			called[call.Name] = f
		}
		return nil
	})
	return called, hasAll
}

// untyped makes a function of any arguments. It is unknown if one of them is, and a panic in it is its error.
func untyped(call func(args []cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return call(args) },
	})
}

// folding makes a function that joins the items of a collection.
func folding(start cty.Value, join func(a, b cty.Value) cty.Value) function.Function {
	return untyped(func(args []cty.Value) (cty.Value, error) {
		result := start
		for _, item := range args[0].Elements() {
			converted, err := convert.Convert(item, start.Type())
			if err != nil {
				return cty.NilVal, err
			}
			result = join(result, converted)
		}
		return result, nil
	})
}

func coalesce(args []cty.Value) (cty.Value, error) {
	for _, arg := range args {
		if !arg.IsNull() && !arg.RawEquals(cty.StringVal("")) {
			return arg, nil
		}
	}
	return cty.NilVal, errors.New("every argument is null or empty")
}

func length(args []cty.Value) (cty.Value, error) {
	if args[0].Type() == cty.String {
		return stdlib.Strlen(args[0])
	}
	return args[0].Length(), nil
}

func lookup(args []cty.Value) (cty.Value, error) {
	found, problems := hcl.Index(args[0], args[1], nil)
	switch {
	case !problems.HasErrors():
		return found, nil
	case len(args) == 3 && !args[0].IsNull():
		return args[2], nil
	}
	return cty.NilVal, problems
}
