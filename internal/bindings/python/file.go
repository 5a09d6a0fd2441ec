package python

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
)

// The checkers are told of the members that hide one of the library's, since a provider is free to choose its names.
const preamble = unchecked + `# mypy: disable-error-code="override, assignment, no-any-return"
# pyright: reportIncompatibleMethodOverride=false, reportIncompatibleVariableOverride=false, reportPrivateUsage=false
from __future__ import annotations

import builtins as _builtins
import typing as _typing

import %s as _library
import constructs as _constructs

`

// file has the class of one block, with those of its arguments and of the objects in it.
type file struct {
	bytes.Buffer
	class *cdktf.Class
	table cdktf.Table
	// exported are the names of its classes so far.
	exported []string
}

func (f *file) printf(format string, args ...any) { fmt.Fprintf(&f.Buffer, format, args...) }

func (f *file) startClass(name, bases, description string) {
	f.exported = append(f.exported, identifier(name))
	f.printf("\n\nclass %s(%s):\n%s", identifier(name), bases, docstring("    ", description))
}

// metaArgument is an argument that the library gives a block, with its type.
type metaArgument struct{ name, typed string }

var (
	dependsOn = metaArgument{"depends_on", "_typing.Sequence[_library.ITerraformDependable]"}
	forEach   = metaArgument{"for_each", "_library.ITerraformIterator"}
	count     = metaArgument{"count", "_builtins.float | _library.TerraformCount"}
	provider  = metaArgument{"provider", "_library.TerraformProvider"}

	ofResources = []metaArgument{
		{"connection", "_runtime.Connection"}, count, dependsOn, forEach,
		{"lifecycle", "_library.TerraformResourceLifecycle | _runtime.Arguments"}, provider,
		{"provisioners", "_typing.Sequence[_runtime.Provisioner]"},
	}
	ofEphemerals = []metaArgument{
		count, dependsOn, forEach, {"lifecycle", "_library.TerraformEphemeralResourceLifecycle | _runtime.Arguments"}, provider,
	}
	ofModules = []metaArgument{
		dependsOn, forEach, {"providers", "_typing.Sequence[_runtime.ModuleProvider]"},
		{"skip_asset_creation_from_local_modules", "_builtins.bool"},
	}
)

// kinds has, for each kind of block, the runtime's class, the library's struct of meta-arguments, and those.
var kinds = map[string]struct {
	base, meta string
	arguments  []metaArgument
}{
	grammar.Resource:  {"_runtime.Resource", "_library.TerraformMetaArguments", ofResources},
	grammar.Data:      {"_runtime.DataSource", "_library.TerraformMetaArguments", ofResources},
	grammar.Ephemeral: {"_newer.Ephemeral", "_library.TerraformEphemeralMetaArguments", ofEphemerals},
	grammar.Module:    {"_runtime.Module", "_library.TerraformModuleUserConfig", ofModules},
	grammar.Provider:  {base: "_runtime.Provider"},
}

// keywordArguments are those of a constructor, in the order that the runtime goes by.
type keywordArguments struct {
	names
	members []*cdktf.Member
	spelt   []string
	meta    []metaArgument
}

func argumentsOf(members []*cdktf.Member, meta []metaArgument) keywordArguments {
	a := keywordArguments{names: names{"self": true}, meta: meta}
	for _, argument := range meta {
		a.claim(argument.name)
	}
	for _, m := range members {
		if m.Settable() {
			a.members = append(a.members, m)
			a.spelt = append(a.spelt, a.claim(snake(m.Name)))
		}
	}
	return a
}

// signature follows the positional parameters.
func (a keywordArguments) signature(t types) string {
	if len(a.members)+len(a.meta) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString(", *,\n")
	for i, m := range a.members {
		typed := t.wide().of(m.Value)
		if m.Optional {
			typed = optional(typed) + " = None"
		}
		b.WriteString("        " + a.spelt[i] + ": " + typed + ",\n")
	}
	for _, argument := range a.meta {
		b.WriteString("        " + argument.name + ": " + argument.typed + " | None = None,\n")
	}
	return b.String() + "    "
}

func (a keywordArguments) docstring() string {
	var lines []string
	for i, m := range a.members {
		if text := described(m.Description, m.Deprecated); text != "" {
			lines = append(lines, ":param "+a.spelt[i]+": "+strings.ReplaceAll(text, "\n", "\n    "))
		}
	}
	return docstring("        ", strings.Join(lines, "\n"))
}

// given is an expression for all of them.
func (a keywordArguments) given() string { return a.builtin("locals") + "()" }

// constructor writes that of the block's class. A positional parameter gives way to an argument of its name.
func (f *file) constructor(t types) {
	a := argumentsOf(f.class.Members, kinds[f.class.Kind].arguments)
	scope := a.claim("scope")
	id := a.claim("id")
	f.printf("    def __init__(self, %s: _constructs.Construct, %s: %s%s) -> None:\n", scope, id, t.builtin("str"), a.signature(t))
	f.printf("%s        _table.create(self, %s, %s, %s)\n", a.docstring(), scope, id, a.given())
}

func (f *file) config(lackTokens bool) {
	kind := kinds[f.class.Kind]
	f.structure(f.class.Config, kind.meta, argumentsOf(f.class.Members, kind.arguments), lackTokens)
}

// structure writes a struct, which may extend one of the library's.
func (f *file) structure(name, extends string, a keywordArguments, lackTokens bool) {
	if extends != "" {
		extends = ", " + extends
	}
	t := types{names: a.names, lackTokens: lackTokens}
	f.startClass(name, "_runtime.Struct"+extends, "")
	f.printf("    def __init__(self%s) -> None:\n%s        _runtime.fill(self, %s%s)\n", a.signature(t), a.docstring(), a.given(), extends)
	for i, m := range a.members {
		typed := t.of(m.Value)
		if m.Optional {
			typed = optional(typed)
		}
		f.property(t, a.spelt[i], typed, "", "_runtime.member(self, "+quoted(a.spelt[i])+")")
	}
}

func (f *file) property(t types, name, typed, description, value string) {
	f.printf("    @%s\n    def %s(self) -> %s:", t.builtin("property"), name, typed)
	if description != "" {
		f.printf("\n%s       ", docstring("        ", description))
	}
	f.printf(" return %s\n", value)
}

// getter writes a property that JavaScript has under some key.
func (f *file) getter(t types, name, typed, description, key, code string) {
	f.property(t, name, typed, description, fmt.Sprintf("_table.get(self, %s, %q)", quoted(key), code))
}

// accessor writes a getter and its setter.
func (f *file) accessor(t types, name, typed, key, code string, mayBeNone bool) {
	mark := ""
	if mayBeNone {
		typed = optional(typed)
		mark = "?"
	}
	f.getter(t, name, typed, "", key, code)
	f.printf("    @%s.setter\n", name)
	f.printf("    def %s(self, value: %s) -> None: _table.set(self, %s, %q, value)\n", name, typed, quoted(key), mark+code)
}

// end declares the classes to the runtime.
func (f *file) end() []byte {
	c := f.class
	f.printf("\n\n_table = _runtime.Table(\n    %s, %s,\n    '%s',\n", identifier(c.Name), c.Config, escaped(f.table.String(), '\'', false))
	for _, o := range c.Objects {
		classes := []string{identifier(o.Name)}
		for _, v := range c.References(o) {
			classes = append(classes, v.ReferenceClass())
		}
		f.printf("    [%s],\n", strings.Join(classes, ", "))
	}
	f.printf(")\n\n__all__ = %s\n", listOf(f.exported))
	return f.Bytes()
}

func listOf(names []string) string {
	var b strings.Builder
	for _, name := range names {
		b.WriteString("    " + quoted(name) + ",\n")
	}
	return "[\n" + b.String() + "]"
}
