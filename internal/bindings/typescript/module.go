package typescript

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/bindings/cdktf"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
)

// Module returns the files of a module's class, by their names in the bindings folder.
func (l Library) Module(m cdktf.Module, config *summary.Module) map[string][]byte {
	file := l.moduleFile(m, config)
	files := map[string][]byte{m.Path + ".ts": file.source()}
	if l.WithScripts {
		files[m.Path+".js"] = file.script()
		files[path.Join(path.Dir(m.Path), scopeFile)] = []byte(Scope)
	}
	return files
}

// ModuleScript is a module's class in CommonJS.
func (l Library) ModuleScript(m cdktf.Module, config *summary.Module) string {
	return string(l.moduleFile(m, config).script())
}

func (l Library) moduleFile(m cdktf.Module, config *summary.Module) moduleFile {
	file := moduleFile{Library: l, Module: m}
	file.inputs, file.outputs = cdktf.ModuleMembers(config)
	return file
}

type moduleFile struct {
	Library
	cdktf.Module
	inputs, outputs []cdktf.ModuleMember
}

func (f moduleFile) source() []byte {
	var arguments, accessors strings.Builder
	mayBeLeftOut := " = {}"
	for _, m := range f.inputs {
		typed := collectionType(m.Value)
		mark, held := "?", " | undefined"
		if m.Required {
			mark, held = "", ""
			mayBeLeftOut = ""
		}
		fmt.Fprintf(&arguments, "%s  readonly %s%s: %s;\n",
			comment("  ", m.Description, m.Deprecated), property(m.Name), mark, f.accepted(m))
		fmt.Fprintf(&accessors, "  get %s(): %s { return this.$inputs[%s]; }\n  set %[1]s(value: %[2]s) { this.$inputs[%[3]s] = value; }\n",
			property(m.Accessor), typed+held, quoted(m.Key))
	}
	for _, m := range f.outputs {
		fmt.Fprintf(&accessors, "%s  get %s(): string { return this.getString(%s); }\n",
			comment("  ", m.Description, false), property(m.Accessor), quoted(m.Key))
	}
	name := f.Class()
	declaration := "export class " + name
	export := ""
	if slices.Contains(globals, name) {
		declaration = "class $" + name
		export = fmt.Sprintf("export { $%s as %[1]s };\n", name)
	}
	nothing := "never"
	if f.ForJSII {
		nothing = "{ [name: string]: any }"
	}
	return fmt.Appendf(nil, moduleSource, Header, quoted(f.Package), name, &arguments, mayBeLeftOut, f.constructor(), &accessors,
		declaration, export, nothing)
}

func (f moduleFile) script() []byte {
	var accessors strings.Builder
	for _, m := range f.inputs {
		fmt.Fprintf(&accessors, "  get %s() { return this.$inputs[%s]; }\n  set %[1]s(value) { this.$inputs[%[2]s] = value; }\n",
			property(m.Accessor), quoted(m.Key))
	}
	for _, m := range f.outputs {
		fmt.Fprintf(&accessors, "  get %s() { return this.getString(%s); }\n", property(m.Accessor), quoted(m.Key))
	}
	return fmt.Appendf(nil, moduleScript, Header, quoted(f.Package), f.Class(), f.constructor(), &accessors)
}

// accepted is an input's type in the config. One that leaves out an inherited name still has that method.
func (f moduleFile) accepted(m cdktf.ModuleMember) string {
	switch {
	case !m.Inherited:
		return collectionType(m.Value)
	case f.ForJSII:
		return "any"
	}
	return collectionType(m.Value) + " | Function"
}

// constructor is the body of the class's.
func (f moduleFile) constructor() string {
	location := "source: " + quoted(f.Source)
	if f.Constraint != "" {
		location += ", version: " + quoted(f.Constraint)
	}
	var body strings.Builder
	fmt.Fprintf(&body, "    super(scope, id, { ...config, %s });\n", location)
	for _, m := range f.inputs {
		given := "config[" + quoted(m.Name) + "]"
		if m.Inherited {
			given = fmt.Sprintf(`typeof %s === "function" ? undefined : %[1]s`, given)
		}
		fmt.Fprintf(&body, "    this.$inputs[%s] = %s;\n", quoted(m.Key), given)
	}
	return body.String()
}

const noHCL = `throw new Error("tfsynth's bindings write JSON only");`

const moduleSource = `%[1]simport * as cdktf from %[2]s;
import type * as constructs from "constructs";
export interface %[3]sConfig extends cdktf.TerraformModuleUserConfig {
%[4]s}
%[8]s extends cdktf.TerraformModule {
  private readonly $inputs: { [name: string]: any } = {};
  constructor(scope: constructs.Construct, id: string, config: %[3]sConfig%[5]s) {
%[6]s  }
%[7]s  protected override synthesizeAttributes(): { [name: string]: any } { return this.$inputs; }
  protected override synthesizeHclAttributes(): %[10]s { ` + noHCL + ` }
}
%[9]s`

const moduleScript = `%[1]sexports.%[3]s = class extends require(%[2]s).TerraformModule {
  $inputs = {};
  constructor(scope, id, config = {}) {
%[4]s  }
%[5]s  synthesizeAttributes() { return this.$inputs; }
  synthesizeHclAttributes() { ` + noHCL + ` }
};
`
