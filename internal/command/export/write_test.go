package export

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"golang.org/x/tools/txtar"

	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/schema"
)

func TestHardCases(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/hard.txtar")
	if err != nil {
		t.Fatal(err)
	}
	schemas, err := schema.Parse(archive.Files[0].Data)
	if err != nil {
		t.Fatal(err)
	}
	reader := config.NewReader(false, func(name string) (schema.Provider, error) { return schemas[name], nil })
	blocks, err := reader.File(archive.Files[1].Name, archive.Files[1].Data)
	if err != nil {
		t.Fatal(err)
	}
	files, err := Write(blocks, reader, true)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range archive.Files[2:] {
		if string(files[want.Name]) != string(want.Data) {
			t.Error(owned.Diff(want.Name, want.Data, files[want.Name]))
		}
		archive.Files[2+i].Data = files[want.Name]
	}
	if os.Getenv("UPDATE") != "" {
		_ = os.WriteFile("testdata/hard.txtar", txtar.Format(archive), 0o666)
	}
}

func noSchemas() *config.Reader {
	return config.NewReader(false, nil)
}

func TestWriteRefusesTextThatMeansSomethingElse(t *testing.T) {
	for _, name := range []string{"1 + 2", "a b"} { // no parser would give such a name
		b := &config.Block{
			Type:      "output",
			Labels:    []string{"o"},
			Arguments: []config.Argument{{Name: "value", Value: expr.Of(expr.Name, name)}},
		}
		if _, err := Write([]*config.Block{b}, noSchemas(), true); err == nil || !strings.Contains(err.Error(), "output.o") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

var scope = &hcl.EvalContext{
	Variables: map[string]cty.Value{
		"s": cty.StringVal("text"), "n": cty.NumberIntVal(7), "b": cty.True,
		"l": cty.ListVal([]cty.Value{
			cty.ObjectVal(map[string]cty.Value{"a": cty.ListVal([]cty.Value{cty.NumberIntVal(1), cty.NumberIntVal(2)})}),
		}),
	},
	Functions: map[string]function.Function{
		"jsonencode": stdlib.JSONEncodeFunc,
		"max":        stdlib.MaxFunc,
		"concat":     stdlib.ConcatFunc,
		"length":     stdlib.LengthFunc,
	},
}

// checkExport has HCL's own evaluator say what a JSON value means, before and after. It reports whether it has a value at all.
func checkExport(t *testing.T, value string) bool {
	document := []byte(`{"locals": {"a": ` + value + `}}`)
	blocks, err := noSchemas().File("a.tf.json", document)
	if err != nil || !json.Valid([]byte(value)) {
		return false
	}
	files, err := Write(blocks, noSchemas(), true)
	if err != nil {
		t.Fatalf("%s: %v", value, err)
	}
	text := files[mainFile]
	if string(hclwrite.Format(text)) != string(text) {
		t.Fatalf("formatting changes\n%s", text)
	}
	original, problems := hcljson.ParseExpression([]byte(value), "")
	if problems.HasErrors() {
		return false
	}
	want, problems := original.Value(scope)
	if problems.HasErrors() {
		return false
	}
	file, _ := hclsyntax.ParseConfig(text, "", hcl.InitialPos)
	got, problems := file.Body.(*hclsyntax.Body).Blocks[0].Body.Attributes["a"].Expr.Value(scope)
	if problems.HasErrors() || !got.RawEquals(want) {
		t.Fatalf("%s is %#v, but\n%s\nis %#v %v", value, want, text, got, problems)
	}
	return true
}

func FuzzExport(f *testing.F) {
	for _, seed := range []string{
		`"a\nb\n"`,
		`"C:\\temp\\new"`,
		`"$${a} %%{b} ${\"$\"}${s}"`,
		`{"${s}": [1.50, -0, 1e3, null], "for": "%{ if b }x%{ else }${n}%{ endif }"}`,
		`"${l[*].a[0]}"`,
		`"${l.*.a[0]}"`,
		`"${{for k, v in l : k => v.a... if !b}}"`,
		`"%{ for v in l ~}\n ${v.a[0]}\n%{ endfor }\n"`,
		`"${-(n - 1) * 2 > 3 == b ? max([1]...) : 2}"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) { checkExport(t, value) })
}

// generator makes expressions that mostly have a value. A capital letter stands for any form of one type.
type generator struct{ *rand.Rand }

var forms = map[byte][]string{
	'N': {"n", "1", "-2", "0.5", "N - N", "N * N", "(N + N)", "-N", "(B ? N : N)", "max(N, N)", "max(L...)", "length(L)", "l[0].a.1"},
	'B': {"b", "false", "!B", "(B || B)", "B && B", "N < N", "(S == S)", "(B == B)"},
	'L': {"l[0].a", "[N, N, N]", "l[*].a[0]", "l.*.a[0]", "(l[*].a)[0]", "[for i, v in L : v + i + N if B || i == 0]", "concat(L, L)"},
	'S': {
		"s",
		`"T"`,
		`"TT${N}T"`,
		`"${S}T"`,
		`"%{ if B }T%{ else }T${S}%{ endif }"`,
		`"T%{ for v in L ~} ${v}T%{ endfor }"`,
		`"T\nT\nT\n"`,
		`"T\n${S}\n"`,
		"jsonencode(O)",
	},
	'O': {"{}", "{ a = S, for = N }", "{ (S) = O }", `{ "x${N}" = L, b = [O, O] }`, "{ for v in L : S => N... }"},
	'T': {
		"", " ", "  a", "$${",
		"%%{", `\u0024`, `\u0025`, "{",
		`\\`, `\"`, `\r`, `\t`,
		`\n`, "é", `\u0301`, `\u0045\u004f\u0054`,
		`\u00a0`, "#", "~",
	},
}

func (g generator) make(kind byte, depth int) string {
	choices := forms[kind]
	if depth == 0 && kind != 'T' {
		choices = choices[:1]
	}
	var b strings.Builder
	for _, c := range []byte(choices[g.IntN(len(choices))]) {
		if forms[c] == nil {
			b.WriteByte(c)
		} else {
			b.WriteString(g.make(c, depth-1))
		}
	}
	return b.String()
}

func TestRandomExpressionsKeepTheirValue(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(16, 16))}
	valued := 0
	const tries = 3000
	for i := range tries {
		source := g.make(slices.Concat([]byte("NBLO"), []byte("SSSS"))[i%8], 1+i%5)
		value, _ := json.Marshal(fmt.Sprintf("${%s}", source))
		if checkExport(t, string(value)) {
			valued++
		}
	}
	if valued < tries/2 {
		t.Errorf("only %d of %d had a value", valued, tries)
	}
}
