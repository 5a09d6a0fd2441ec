package expr

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func TestTypedGivesTheValueBack(t *testing.T) {
	unknownOf := func(result cty.Type) function.Function {
		return function.New(&function.Spec{
			VarParam: &function.Parameter{Type: cty.String},
			Type:     function.StaticReturnType(result),
			Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return cty.UnknownVal(result), nil },
		})
	}
	inAPlan := &hcl.EvalContext{Functions: map[string]function.Function{
		"timestamp":  unknownOf(cty.String),
		"length":     unknownOf(cty.Number),
		"jsondecode": stdlib.JSONDecodeFunc,
		"tolist":     stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
		"toset":      stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
		"tomap":      stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	}}
	object := cty.Object(map[string]cty.Type{"a b": cty.Set(cty.Number), "for": cty.Tuple([]cty.Type{cty.Bool})})
	values := []cty.Value{
		cty.StringVal("${a} %{b} \"\n\\"), cty.NumberFloatVal(-1.5), cty.MustParseNumberVal("123456789012345678901234567890"), cty.True,
		cty.DynamicVal, cty.NullVal(cty.DynamicPseudoType), cty.EmptyObjectVal, cty.EmptyTupleVal,
		cty.SetVal([]cty.Value{cty.StringVal("a"), cty.UnknownVal(cty.String)}),
	}
	for _, of := range []cty.Type{cty.String, object, cty.Map(cty.List(cty.String))} {
		values = append(values, cty.NullVal(of), cty.UnknownVal(of), cty.ListValEmpty(of), cty.SetValEmpty(of), cty.MapValEmpty(of),
			cty.ListVal([]cty.Value{cty.UnknownVal(of), cty.NullVal(of)}), cty.MapVal(map[string]cty.Value{"${k}": cty.UnknownVal(of)}))
	}
	for _, want := range append(values, cty.TupleVal(values)) {
		source := Typed(want).Source()
		if got, err := Value(Syntax(source), inAPlan); err != nil || !got.RawEquals(want) {
			t.Errorf("%s is %#v, want %#v: %v", source, got, want, err)
		}
	}
}

func TestSubstitution(t *testing.T) {
	s := Substitution{
		References: map[string]string{"data.a.b": "local.b", "path.cwd": `"/x"`},
		Calls:      map[string][2]string{"f": {"g(", ")"}},
	}
	for text, want := range map[string]string{
		"a = f(f(data.a.b[0].c), data.a.bc) # data.a.b\n": "a = g(f(g(f(local.b[0].c)), data.a.bc)) # data.a.b\n",
		"a = <<E\npath.cwd ${path.cwd}\nE\n":              "a = <<E\npath.cwd ${\"/x\"}\nE\n",
		"a = { (data.a.b.c) = 1 }":                        "a = { (local.b.c) = 1 }",
		"a = (":                                           "a = (",
	} {
		if got := string(s.InNative([]byte(text))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	const text = `{"${data.a.b.c}": ["data.a.b", "$${path.cwd} ${path.cwd}"]}`
	const want = `{"${local.b.c}": ["data.a.b", "$${path.cwd} ${\"/x\"}"]}`
	if got := string(s.InJSON([]byte(text))); got != want {
		t.Errorf("got %s", got)
	}
}
