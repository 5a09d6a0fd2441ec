package gocode

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	_ "github.com/tfsynth/tfsynth" // the library's source, which has the functions' types
	"github.com/tfsynth/tfsynth/internal/lang/config"
)

const variables = `
variable "name" { type = string }
variable "size" { type = number }
variable "on" { type = bool }
variable "zones" { type = list(string) }
variable "tags" { type = map(string) }
variable "disk" { type = object({ size_gb = number }) }
`

func write(t *testing.T, texts map[string]string) Program {
	t.Helper()
	in := Input{Texts: map[string][]byte{}, Stack: "main"}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		in.Texts[name] = []byte(texts[name])
		blocks, err := config.NewReader(false, nil).File(name, in.Texts[name])
		if err != nil {
			t.Fatal(err)
		}
		in.Blocks = append(in.Blocks, blocks...)
	}
	program, err := Write(in)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestExpressions(t *testing.T) {
	for source, want := range map[string]string{
		`"web-${var.name}"`:               `"web-"+name`,
		`"$${not} \"a\" %%{template}"`:    "`${not} \"a\" %{template}`",
		`var.size + 1`:                    `size.Add(tf.Num(1))`,
		`var.on ? var.name : "none"`:      `tf.If(on, name, "none")`,
		`upper(var.name)`:                 `fn.Upper(name)`,
		`var.zones[0]`:                    `zones.At(0)`,
		`var.tags["team"]`:                `tags.At("team")`,
		`var.disk.size_gb`:                `disk.Get().SizeGb`,
		`length(var.zones) > 0`:           `zones.Len().Gt(tf.Num(0))`,
		`[for z in var.zones : upper(z)]`: `tf.Collect(zones, func(z string) string { return fn.Upper(z) })`,
		`path.module`:                     `tf.PathModule()`,
	} {
		program := write(t, map[string]string{"variables.tf": variables, "outputs.tf": "output \"o\" {\n value = " + source + "\n}\n"})
		if code := string(program.Files["outputs.go"]); !strings.Contains(code, `"o", `+want+")") || program.Raws+program.Overrides > 0 {
			t.Errorf("%s should be %s:\n%s", source, want, code)
		}
	}
}

func TestCommentsAreKeptAndStayComments(t *testing.T) {
	const commented = "# above\nvariable \"v\" {\n /* one\n panic(1) */\n default = 1 // beside\n}\n# last\n"
	code := string(write(t, map[string]string{"a.tf": commented}).Files["a.go"])
	for _, word := range []string{"above", "one", "panic(1)", "beside", "last"} {
		if !regexp.MustCompile(`//\s+` + regexp.QuoteMeta(word)).MatchString(code) {
			t.Errorf("%q is no comment in\n%s", word, code)
		}
	}
}

func TestADeclarationComesBeforeItsUse(t *testing.T) {
	code := string(write(t, map[string]string{"a.tf": "locals {\n first = local.second\n second = 1\n}\n"}).Files["a.go"])
	if declared := strings.Index(code, `"second"`); declared < 0 || declared > strings.Index(code, `"first"`) {
		t.Error(code)
	}
}

func TestALongFileBecomesSeveralFunctions(t *testing.T) {
	var text strings.Builder
	for i := range 200 {
		fmt.Fprintf(&text, "output \"o%d\" { value = %[1]d }\n", i)
	}
	functions := strings.Split(string(write(t, map[string]string{"a.tf": text.String()}).Files["a.go"]), "func add")[1:]
	if len(functions) < 2 || slices.ContainsFunc(functions, func(code string) bool { return height(code) > tallest+5 }) {
		t.Errorf("got %d functions:\n%s", len(functions), functions)
	}
}

func TestEveryFileNameIsBuiltEverywhere(t *testing.T) {
	taken := map[string]bool{}
	for _, c := range [][2]string{
		{"main", "main.go"}, {"iam-roles", "iam_roles.go"}, {"iam_roles", "iam_roles_tf.go"}, {"_locals", "locals.go"},
		{"smoke_test", "smoke_test_tf.go"}, {"ami_linux", "ami_linux_tf.go"}, {"nodes_arm64", "nodes_arm64_tf.go"}, {"aux", "aux_tf.go"},
	} {
		if got := goFileName(c[0], taken); got != c[1] {
			t.Errorf("%s gives %s, want %s", c[0], got, c[1])
		}
	}
}

func TestNamesHideNothing(t *testing.T) {
	n := newNames()
	for _, c := range [][2]string{
		{"vpc vpcVar", "vpc"},
		{"vpc vpcVar", "vpcVar"},
		{"vpc vpcVar", "vpcVar2"},
		{"tf", "tf2"},
		{"type typeVar", "typeVar"},
		{"len", "len2"},
	} {
		if got := n.claim(strings.Fields(c[0])...); got != c[1] {
			t.Errorf("%s gives %s, want %s", c[0], got, c[1])
		}
	}
}

func TestValuesPassThroughParametersAndResults(t *testing.T) {
	program := write(t, map[string]string{
		"variables.tf": variables,
		"names.tf":     "locals {\n label = \"${var.name}-${var.size}\"\n}\n",
		"outputs.tf":   "output \"o\" {\n value = [local.label, var.on, var.zones]\n}\n",
	})
	for file, want := range map[string]string{
		"main.go":      "variables := addVariables(stack)\n\tlabel := addNames(stack, variables)\n\taddOutputs(stack, label, variables)",
		"names.go":     "func addNames(stack *tf.Stack, variables variablesResult) string {",
		"variables.go": "return variablesResult{name: name, size: size, on: on, zones: zones}",
	} {
		if code := string(program.Files[file]); !strings.Contains(code, want) {
			t.Errorf("%s lacks %s:\n%s", file, want, code)
		}
	}
}

func TestAFunctionIsNamedForAllThatItMakes(t *testing.T) {
	block := func(name string) string { return "resource \"x_thing\" \"" + name + "\" {}\n" }
	for text, want := range map[string]string{
		block("db"):                  "DbThing",
		block("db") + block("queue"): "DbThingAndQueueThing",
		block("db") + "resource \"x_disk\" \"db\" {}\n":                "Db",
		"locals { name = 1 }\n" + block("a") + block("b") + block("c"): "MainPart2",
		"locals { name = 1 }\n":                                        "MainLocals",
		"locals { name = 1 }\nvariable \"v\" {}\n":                     "MainPart2",
	} {
		blocks, err := config.NewReader(false, nil).File("main.tf", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		s := &section{source: "main.tf", units: unitsOf(blocks)}
		for _, u := range s.units {
			u.word = choicesFor(u.block)[0]
		}
		if got := s.subject(2, 3); !strings.EqualFold(got, want) {
			t.Errorf("%sis called %s, want %s", text, got, want)
		}
	}
}
