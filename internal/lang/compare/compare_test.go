package compare

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/lang/config"
)

func read(t *testing.T, text string) []*config.Block {
	name := "a.tf"
	if strings.HasPrefix(text, "{") {
		name += ".json"
	}
	blocks, err := config.NewReader(false, nil).File(name, []byte(text+"\n"))
	if err != nil {
		t.Fatal(err)
	}
	return blocks
}

func TestExpressions(t *testing.T) {
	for pair, same := range map[[2]string]bool{
		{`"${a}"`, `(a)`}: true, {`"x${"y${a}"}"`, `"xy${a}"`}: true, {`1.0`, `1`}: true, {`a.b.0`, `a["b"][0]`}: true,
		{`a.*.b`, `a[*].b`}:                      true,
		{`{a = 1, b = 2}`, `{"b" = 2, "a" = 1}`}: true, {`[for v in l : v]`, `[for k0, v0 in l : v0]`}: true,
		{`"%{if c}a%{endif}"`, `c ? "a" : ""`}: true, {"<<-E\n  a\n  E", `"a\n"`}: true,

		{`"${a}"`, `"${a}${""}"`}: false, {`1`, `"1"`}: false, {`a - (b - c)`, `a - b - c`}: false,
		{`a < b`, `a <= b`}: false, {`f(a...)`, `f(a)`}: false,
		{`a.*.b[0]`, `a[*].b[0]`}: false, {`"$${a}"`, `"${a}"`}: false,
		{`"\\n"`, `"\n"`}: false, {`{a = 1}`, `{(a) = 1}`}: false, {`[1, 2]`, `[2, 1]`}: false,
		{`{a = 1, a = 2}`, `{a = 2, a = 1}`}: false, {`{a = null}`, `{}`}: false, {`[for k, v in l : v]`, `[for v, k in l : v]`}: false,
		{`[for v in l : v]`, `[for w in l : v]`}: false, {`[for v in l : v]`, `[for v in l : v if c]`}: false,
		{`{for v in l : v => v}`, `{for v in l : v => v...}`}: false, {`12345678901234567890123`, `12345678901234567890124`}: false,
	} {
		r := Configurations(read(t, "locals {\na = "+pair[0]+"\n}"), read(t, "locals {\na = "+pair[1]+"\n}"))
		if (len(r.Differences) == 0) != same || (r.Equal == 1) != same {
			t.Errorf("%s and %s: %+v", pair[0], pair[1], r)
		}
	}
}

func TestBlocks(t *testing.T) {
	resource := func(lines ...string) string { return "resource \"a_b\" \"c\" {\n" + strings.Join(lines, "\n") + "\n}" }
	dynamic := func(iterator, value string) string {
		return "dynamic \"d\" {\nfor_each = l\niterator = " + iterator + "\ncontent { x = " + value + " }\n}"
	}
	for _, c := range [][3]string{
		{resource("depends_on = [a_b.d]"), `{"resource": {"a_b": {"c": {"depends_on": ["a_b.d"], "//": "x"}}}}`, ""},
		{`variable "v" { default = "$${a}" }`, `{"variable": {"v": {"default": "${a}"}}}`, ""},
		{resource("x {}", "y {}"), resource("y {}", "x {}"), ""},
		{resource(dynamic("i", "i.key")), resource(dynamic("j", "j.key")), ""},
		{resource(dynamic("i", "i.key")), resource(dynamic("j", "i.key")), "a.tf:5 ~a_b.c.d[0].content[0].x"},
		{resource("x { a = 1 }", "x { a = 2 }"), resource("x { a = 1 }"), "a.tf:2 ~a_b.c.x"},
		{resource("count = 1"), resource(), "a.tf:2 -a_b.c.count"},
		{resource("a = [", "1,", "2]"), resource("a = [1, 3]"), "a.tf:4 ~a_b.c.a"},
		{`module "m" { a = null }`, `module "m" {}`, "a.tf:1 -module.m.a"},
		{`variable "v" {}`, `variable "v" { default = null }`, "a.tf:1 +var.v.default"},
		{`provider "p" { alias = "a" }`, `provider "p" {}`, "a.tf:1 -provider.p.a, a.tf:1 +provider.p"},
		{"moved {\nfrom = a.b\nto = a.c\n}", `{"moved": {"from": "a.b", "to": "a.d"}}`, "a.tf:3 ~moved a.b.to"},
	} {
		var got []string
		for _, d := range Configurations(read(t, c[0]), read(t, c[1])).Differences {
			got = append(got, fmt.Sprint(d.Position, " ", string(d.Kind), d.Place))
		}
		if strings.Join(got, ", ") != c[2] {
			t.Errorf("%s\nand %s\ngot %q, want %q", c[0], c[1], got, c[2])
		}
	}
}
