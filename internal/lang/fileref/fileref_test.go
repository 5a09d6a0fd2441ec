package fileref

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
)

func module(t *testing.T, text string) *trace.Module {
	t.Helper()
	blocks, err := config.NewReader(false, nil).File("main.tf", []byte(strings.ReplaceAll(text, ";", "\n")+"\n"))
	if err != nil {
		t.Fatal(err)
	}
	return &trace.Module{Blocks: blocks}
}

// found lists the paths of a use from the root's folder, with "?" for what is unknown, and "!" after those that may be missed silently.
func found(root *trace.Module, use Use) string {
	given := func(name string) []*expr.Node {
		return map[string][]*expr.Node{"env": {expr.String("prod")}}[name]
	}
	var paths []string
	for _, ref := range Find(trace.Root(root, trace.Inputs{Given: given}), nil) {
		name := strings.TrimPrefix(ref.From.Place+"/", "./") + strings.ReplaceAll(ref.Full(), trace.Unknown, "?")
		if ref.Silent {
			name += "!"
		}
		if ref.Use == use {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return strings.Join(slices.Compact(paths), " | ")
}

const declarations = `
variable "env" { default = "dev" }
variable "open" {}
variable "sites" {; type = map(object({ dir = optional(string, "www") })); default = { a = { dir = "blog" }, b = {} };}
locals {; dir = "${path.module}/keys"; loop = "a/${local.loop}"; deep = local.deep.more; both = { one = "1.txt", two = "2.txt" };}
resource "local_file" "made" { filename = "made.txt" }
module "inner" {; source = "./inner"; dir = "site";}
`

func TestWhatIsRead(t *testing.T) {
	for source, want := range map[string]string{
		`file("a b (1).txt")`:                                    "a b (1).txt",
		`core::filemd5("${path.root}/a")`:                        "a",
		`upper("a.txt")`:                                         "",
		`templatefile("t", { k = file("inner") })`:               "inner | t",
		`file("${local.dir}/id")`:                                "keys/id",
		`file("env/${var.env}.json")`:                            "env/dev.json | env/prod.json",
		`file(var.open ? "a" : "b")`:                             "a | b",
		`file(format("%s/%03d%%", local.dir, 1))`:                "keys/?%",
		`file(join("/", [abspath(path.module), "x", 1]))`:        "x/1",
		`file(pathexpand(var.open))`:                             "",
		`file("/etc/${var.open}")`:                               "",
		`fileset(path.module, "**/*.${var.open}")`:               "**/*.?!",
		`[file(local.loop), file(local.deep)]`:                   "? | a/?",
		`fileexists(upper(trimsuffix(var.env, "v")))`:            "DE! | PROD!",
		`fileexists(replace(var.env, "/d/", ""))`:                "?!",
		`try(file("first"), file("last"))`:                       "first! | last",
		`can(file(local.both.one))`:                              "1.txt!",
		`file(lookup(local.both, var.open, "3.txt"))`:            "1.txt | 2.txt | 3.txt",
		`[for name, _ in local.both : file(name)]`:               "one | two",
		`[for f in concat(values(local.both), ["x"]) : file(f)]`: "1.txt | 2.txt | x",
		`[for s in var.sites : fileset(s.dir, "*")]`:             "blog/*! | www/*!",
		`[for d in values(var.sites)[*].dir : fileexists(d)]`:    "blog! | www!",
		`[for f in fileset(".", "*.a") : fileexists("${f}.b")]`:  "*.a! | *.a.b!",
		`fileexists(local_file.made.filename)`:                   "made.txt!",
		`fileexists(local_file.made.id)`:                         "?!",
		`file("${path.cwd}/${module.inner.own}/x")`:              "inner/x",
	} {
		root := module(t, declarations+`output "o" { value = `+source+` }`)
		root.Calls = map[string]*trace.Module{"inner": module(t, `output "own" { value = path.module }`)}
		if got := found(root, Read); got != want {
			t.Errorf("%s reads %q, want %q", source, got, want)
		}
	}
}

func TestThroughModules(t *testing.T) {
	const reader = `variable "dir" {};output "o" { value = [fileset(var.dir, "*"), fileexists(data.a_b.c.d), file("${path.module}/../x")] }`
	for source, want := range map[string]string{
		`"./m"; dir = "site"`: "?! | m/../x | site/*!",
		`"./m"; for_each = { a = "one", b = "two" }; dir = "${path.module}/${each.value}"`: "?! | m/../x | one/*! | two/*!",
		`"acme/m/aws"; dir = "site"`:     "/../x | site/*!",
		`"acme/m/aws"; dir = data.a_b.c`: "/../x | ?/*!",
	} {
		root := module(t, `module "m" {; source = `+source+`;}`)
		root.Calls = map[string]*trace.Module{"m": module(t, reader)}
		if got := found(root, Read); got != want {
			t.Errorf("with %s it reads %q, want %q", source, got, want)
		}
	}
}

func TestWhatIsPassed(t *testing.T) {
	for body, want := range map[string]string{
		`filename = "a.zip"; source_dir = "src"; name = "b.zip"`:                   "a.zip | src/**",
		`path = "secret"; chart = "./chart"`:                                       "chart",
		`command = "sh ${path.module}/my run.sh&&x"`:                               "my | my run.sh | my run.sh& | my run.sh&&x",
		`command = "${path.module}/bin/run ${var.open}"`:                           "bin/run | bin/run ",
		`dynamic "part" {; for_each = ["a.sh"]; content { script = part.value };}`: "a.sh",
	} {
		if got := found(module(t, `resource "x_y" "a" {;`+body+`;}`), Passed); got != want {
			t.Errorf("%s passes %q, want %q", body, got, want)
		}
	}
}

func TestChoicesDoNotMultiplyWithoutEnd(t *testing.T) {
	text := `locals { l0 = var.on ? "a" : "b" };output "o" { value = file(local.l60) }`
	for i := 1; i <= 60; i++ {
		text += fmt.Sprintf(`;locals { l%d = "${local.l%d}${local.l%[2]d}" }`, i, i-1)
	}
	if got := strings.Split(found(module(t, text), Read), " | "); len(got) > 4096 || !strings.Contains(got[0], "?") {
		t.Errorf("got %d paths, the first %.40q", len(got), got[0])
	}
}
